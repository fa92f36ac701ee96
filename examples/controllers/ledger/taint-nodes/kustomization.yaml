apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [role.yaml]
patches:
- target: {kind: Deployment}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: -taint-nodes}
