---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: training
rules:
- apiGroups:
  - ""
  resources:
  - events
  - nodes
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - ""
  resources:
  - pods/log
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - create
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - jobverdict.example.com
  resources:
  - trainings
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - jobverdict.example.com
  resources:
  - trainings/finalizers
  - trainings/status
  verbs:
  - update
