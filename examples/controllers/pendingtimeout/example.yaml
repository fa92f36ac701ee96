apiVersion: jobverdict.example.com/v1alpha1
kind: PendingPolicy
metadata:
  name: batch
spec:
  dryRun: true
  jobSelector:
    matchLabels: {pending-timeout: enabled}
  pending:
  - {name: bad-image, causes: [InvalidImageName], afterSeconds: 60, condition: ConfigIssue}
  - {name: no-room, causes: [Unschedulable], afterSeconds: 7200}
