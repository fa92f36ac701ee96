# The conditions that the first release set on a Pod that it gave up on. Never change this file.
- type: PendingTimeout
  status: "True"
  reason: ImagePull
  message: 'Blame: Workload. ImagePull in main lasted 5m0s, the limit of rule pending[1] missing-image: manifest unknown'
  lastTransitionTime: "2026-01-10T12:00:00Z"
- type: ConfigIssue
  status: "True"
  reason: ImagePull
  message: 'Blame: Workload. ImagePull in main lasted 5m0s, the limit of rule pending[1] missing-image: manifest unknown'
  lastTransitionTime: "2026-01-10T12:00:00Z"
