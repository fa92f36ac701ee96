messages:
- name: license-server
  causes: [ExitCode]
  messageRegex: license server .* is down
  blame: Infrastructure
  scope: Shared
nodes:
- {name: fabric-down, conditionType: FabricHealthy, status: "False", resource: rdma/ib}
- {name: bad-dimm, eventReason: DimmFailed, withinSeconds: 30}
- {name: in-repair, taintKey: example.com/repair}
