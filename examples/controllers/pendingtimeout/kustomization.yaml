resources: [../crds, role.yaml, deployment.yaml]
# Set this to where you have pushed the image.
images: [{name: pendingtimeout, newName: example.com/jobverdict/pendingtimeout, newTag: dev}]
# The other controller's CRD is left out.
patches:
- patch: |
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: rolloutgates.jobverdict.example.com}
    $patch: delete
