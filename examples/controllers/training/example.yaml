apiVersion: jobverdict.example.com/v1alpha1
kind: Training
metadata: {name: demo}
spec:
  size: 4
  template:
    spec:
      containers:
      - name: main
        image: busybox
        command: [sh, -c, 'echo "rank $RANK of $WORLD_SIZE"; sleep 60']
        terminationMessagePolicy: FallbackToLogsOnError
