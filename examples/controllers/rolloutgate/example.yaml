apiVersion: jobverdict.example.com/v1alpha1
kind: RolloutGate
metadata:
  name: web # the Deployment's name
