resources: [jobverdict.example.com_trainings.yaml, role.yaml, deployment.yaml]
# Set this to where you have pushed the image.
images: [{name: training, newName: example.com/jobverdict/training, newTag: dev}]
