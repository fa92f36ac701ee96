resources: [role.yaml, deployment.yaml]
# Set this to where you have pushed the image.
images: [{name: managedjob, newName: example.com/jobverdict/managedjob, newTag: dev}]
