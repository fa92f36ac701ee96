# The controllers share this namespace, so it is in none of their folders.
apiVersion: v1
kind: Namespace
metadata:
  name: jobverdict
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
