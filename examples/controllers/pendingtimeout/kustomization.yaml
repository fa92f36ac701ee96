resources: [../crds, role.yaml, deployment.yaml]
# Set this to where you have pushed the image.
images: [{name: pendingtimeout, newName: example.com/jobverdict/pendingtimeout, newTag: dev}]
# The other controllers' CRDs are left out.
patches:
- target: {kind: CustomResourceDefinition, name: (ledgers|rolloutgates).jobverdict.example.com}
  patch: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: any}
    $patch: delete
