resources: [../crds, role.yaml, viewer.yaml, deployment.yaml]
# Set this to where you have pushed the image.
images: [{name: ledger, newName: example.com/jobverdict/ledger, newTag: dev}]
# Add the next line to let the controller taint the nodes that are at fault.
# components: [taint-nodes]
# The other controllers' CRDs are left out.
patches:
- target: {kind: CustomResourceDefinition, name: (pendingpolicies|rolloutgates).jobverdict.example.com}
  patch: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: any}
    $patch: delete
