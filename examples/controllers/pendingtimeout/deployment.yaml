# Generated from ../deploy/template.yaml by .ci/generate.
apiVersion: v1
kind: ServiceAccount
metadata: {name: pendingtimeout, namespace: jobverdict}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: pendingtimeout}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pendingtimeout}
subjects: [{kind: ServiceAccount, name: pendingtimeout, namespace: jobverdict}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: pendingtimeout-lease, namespace: jobverdict}
rules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: pendingtimeout-lease, namespace: jobverdict}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: pendingtimeout-lease}
subjects: [{kind: ServiceAccount, name: pendingtimeout, namespace: jobverdict}]
---
# This lets the controller ask the API server who wants its metrics, and whether they may have them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: pendingtimeout-auth-delegator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}
subjects: [{kind: ServiceAccount, name: pendingtimeout, namespace: jobverdict}]
---
# Bind this role to the service account of your Prometheus.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: pendingtimeout-metrics-reader}
rules: [{nonResourceURLs: [/metrics], verbs: [get]}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: pendingtimeout, namespace: jobverdict}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: pendingtimeout}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pendingtimeout}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080", prometheus.io/scheme: https}
    spec:
      serviceAccountName: pendingtimeout
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: controller
        image: pendingtimeout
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
