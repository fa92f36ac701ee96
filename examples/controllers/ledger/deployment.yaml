# Generated from ../deploy/template.yaml by .ci/generate.
apiVersion: v1
kind: ServiceAccount
metadata: {name: ledger, namespace: jobverdict}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: ledger}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ledger}
subjects: [{kind: ServiceAccount, name: ledger, namespace: jobverdict}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: ledger-lease, namespace: jobverdict}
rules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: ledger-lease, namespace: jobverdict}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ledger-lease}
subjects: [{kind: ServiceAccount, name: ledger, namespace: jobverdict}]
---
# This lets the controller ask the API server who wants its metrics, and whether they may have them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: ledger-auth-delegator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}
subjects: [{kind: ServiceAccount, name: ledger, namespace: jobverdict}]
---
# Bind this role to the service account of your Prometheus.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: ledger-metrics-reader}
rules: [{nonResourceURLs: [/metrics], verbs: [get]}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ledger, namespace: jobverdict}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: ledger}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ledger}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080", prometheus.io/scheme: https}
    spec:
      serviceAccountName: ledger
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: controller
        image: ledger
        args: [-leader-election-namespace=jobverdict, "-health-probe-bind-address=:8081", "-metrics-bind-address=:8080", -metrics-secure]
        ports: [{name: probes, containerPort: 8081}, {name: metrics, containerPort: 8080}]
        livenessProbe:
          httpGet: {path: /healthz, port: probes}
          initialDelaySeconds: 15
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
        # Memory grows with the number of Pods in the cluster, so there is no limit that suits all.
        resources:
          requests: {cpu: 50m, memory: 128Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
