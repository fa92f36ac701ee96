# Whoever has the role view, edit or admin in a namespace may read its Ledgers.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ledger-viewer
  labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
rules: [{apiGroups: [jobverdict.example.com], resources: [ledgers], verbs: [get, list, watch]}]
