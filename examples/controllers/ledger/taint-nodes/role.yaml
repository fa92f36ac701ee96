# The right to change Nodes is a role of its own, because the ledger works without it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: ledger-taint-nodes}
rules: [{apiGroups: [""], resources: [nodes], verbs: [patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: ledger-taint-nodes}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ledger-taint-nodes}
subjects: [{kind: ServiceAccount, name: ledger, namespace: jobverdict}]
