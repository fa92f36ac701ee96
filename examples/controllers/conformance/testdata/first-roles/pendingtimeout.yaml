# The role of the first release. Never change this file: installations still have it.
metadata: {name: first-pendingtimeout}
rules:
- {apiGroups: [''], resources: [pods], verbs: [delete, get, list, watch]}
- {apiGroups: [''], resources: [pods/status], verbs: [patch]}
- {apiGroups: ['', events.k8s.io], resources: [events], verbs: [create, patch]}
- {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch]}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, get, update]}
- {apiGroups: [jobverdict.example.com], resources: [pendingpolicies], verbs: [get, list, watch]}
- {apiGroups: [jobverdict.example.com], resources: [pendingpolicies/status], verbs: [update]}
