# This component makes a controller serve its metrics with the certificate in the Secret metrics-certificate.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target: {kind: Deployment}
  patch: |
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: -metrics-cert-dir=/certificate}
    - op: add
      path: /spec/template/spec/containers/0/volumeMounts
      value: [{name: certificate, mountPath: /certificate, readOnly: true}]
    - op: add
      path: /spec/template/spec/volumes
      value: [{name: certificate, secret: {secretName: metrics-certificate}}]
