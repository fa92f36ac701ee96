# The role of the first release. Never change this file: installations still have it.
metadata: {name: first-rolloutgate}
rules:
- {apiGroups: [''], resources: [pods], verbs: [get, list, watch]}
- {apiGroups: ['', events.k8s.io], resources: [events], verbs: [create, patch]}
- {apiGroups: [apps], resources: [deployments, replicasets], verbs: [get, list, watch]}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, get, update]}
- {apiGroups: [jobverdict.example.com], resources: [rolloutgates], verbs: [get, list, watch]}
- {apiGroups: [jobverdict.example.com], resources: [rolloutgates/status], verbs: [update]}
