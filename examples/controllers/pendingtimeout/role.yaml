---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pendingtimeout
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
  - delete
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods/status
  verbs:
  - patch
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - jobset.x-k8s.io
  - kubeflow.org
  - trainer.kubeflow.org
  resources:
  - jobsets
  - mpijobs
  - pytorchjobs
  - trainjobs
  verbs:
  - get
- apiGroups:
  - jobverdict.example.com
  resources:
  - pendingpolicies
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - jobverdict.example.com
  resources:
  - pendingpolicies/status
  verbs:
  - update
