# The role of the first release. Never change this file: installations still have it.
metadata: {name: first-managedjob}
rules:
- {apiGroups: [''], resources: [pods], verbs: [create, delete, get, list, patch, watch]}
- {apiGroups: [''], resources: [pods/status], verbs: [patch]}
- {apiGroups: ['', events.k8s.io], resources: [events], verbs: [create, patch]}
- {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch]}
- {apiGroups: [batch], resources: [jobs/finalizers, jobs/status], verbs: [update]}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, get, update]}
