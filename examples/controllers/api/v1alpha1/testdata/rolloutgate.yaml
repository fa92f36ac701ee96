# Every field that the first release had. Never change this file: clusters have stored objects like it.
apiVersion: jobverdict.example.com/v1alpha1
kind: RolloutGate
metadata: {name: stored}
status:
  deploymentGeneration: 3
  conditions:
  - type: Progressing
    status: "False"
    reason: RolloutComplete
    message: ReplicaSet stored-5d8f is rolled out and no older Pod is left
    observedGeneration: 1
    lastTransitionTime: "2026-01-10T12:00:00Z"
