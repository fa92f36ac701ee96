# Every field that the first release had. Never change this file: clusters have stored objects like it.
apiVersion: jobverdict.example.com/v1alpha1
kind: PendingPolicy
metadata: {name: stored}
spec:
  dryRun: true
  jobSelector:
    matchLabels: {team: ml}
    matchExpressions: [{key: tier, operator: In, values: [batch]}]
  pending:
  - {name: bad-image, causes: [InvalidImageName, ImagePull], blame: [Workload], containers: [main], afterSeconds: 60, condition: ConfigIssue}
  - {causes: [Unschedulable], afterSeconds: 2147483647}
status:
  conditions:
  - {type: Accepted, status: "True", reason: Valid, message: "", observedGeneration: 1, lastTransitionTime: "2026-01-10T12:00:00Z"}
