# A made-up dump, shortened, in the form of: kubectl get job,pods -o yaml
apiVersion: v1
items:
- apiVersion: batch/v1
  kind: Job
  metadata:
    creationTimestamp: "2026-01-10T10:00:00Z"
    name: report
    namespace: ml
    uid: b83d7e14-5a62-4c9f-8e07-2d1f6a4c9b55
  spec:
    completions: 1
    parallelism: 1
    template:
      spec:
        containers:
        - image: example.com/report:1.4
          name: main
        restartPolicy: Never
  status:
    active: 1
    startTime: "2026-01-10T10:00:00Z"
- apiVersion: batch/v1
  kind: Job
  metadata:
    creationTimestamp: "2026-01-10T10:00:00Z"
    name: train
    namespace: ml
    uid: 6f1c2a9e-0b57-4d38-9a41-7c2e5d8b1f03
  spec:
    completions: 2
    parallelism: 2
    podFailurePolicy:
      rules:
      - action: Ignore
        onPodConditions:
        - status: "True"
          type: DisruptionTarget
      - action: FailJob
        onExitCodes:
          operator: In
          values:
          - 42
    template:
      spec:
        containers:
        - image: example.com/train:1.4
          name: main
        restartPolicy: Never
  status:
    active: 2
    startTime: "2026-01-10T10:00:00Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-01-10T10:00:00Z"
    finalizers:
    - batch.kubernetes.io/job-tracking
    name: report-x9k2p
    namespace: ml
    ownerReferences:
    - apiVersion: batch/v1
      controller: true
      kind: Job
      name: report
      uid: b83d7e14-5a62-4c9f-8e07-2d1f6a4c9b55
    uid: 0c4e8a71-93d2-4b6e-a5f8-1e7b3d9c2a60
  spec:
    containers:
    - image: example.com/report:1.4
      name: main
    nodeName: node-a
    restartPolicy: Never
  status:
    containerStatuses:
    - name: main
      state:
        waiting:
          message: 'Back-off pulling image "example.com/report:1.4": ErrImagePull: manifest unknown'
          reason: ImagePullBackOff
    phase: Pending
    startTime: "2026-01-10T10:00:01Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-01-10T10:00:00Z"
    deletionGracePeriodSeconds: 0
    deletionTimestamp: "2026-01-10T10:29:20Z"
    finalizers:
    - batch.kubernetes.io/job-tracking
    name: train-4fz7q
    namespace: ml
    ownerReferences:
    - apiVersion: batch/v1
      controller: true
      kind: Job
      name: train
      uid: 6f1c2a9e-0b57-4d38-9a41-7c2e5d8b1f03
    uid: d2a95f30-6c18-47eb-b3c4-8f0a1e5d7b29
  spec:
    containers:
    - image: example.com/train:1.4
      name: main
    nodeName: node-a
    restartPolicy: Never
  status:
    conditions:
    - lastTransitionTime: "2026-01-10T10:29:20Z"
      message: 'default-scheduler: preempting to accommodate a higher priority pod'
      reason: PreemptionByScheduler
      status: "True"
      type: DisruptionTarget
    containerStatuses:
    - name: main
      state:
        terminated:
          exitCode: 137
          finishedAt: "2026-01-10T10:29:50Z"
          reason: Error
          startedAt: "2026-01-10T10:00:05Z"
    phase: Failed
    startTime: "2026-01-10T10:00:01Z"
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-01-10T10:00:00Z"
    finalizers:
    - batch.kubernetes.io/job-tracking
    name: train-m8w5d
    namespace: ml
    ownerReferences:
    - apiVersion: batch/v1
      controller: true
      kind: Job
      name: train
      uid: 6f1c2a9e-0b57-4d38-9a41-7c2e5d8b1f03
    uid: 7e3b0c86-f4a1-4259-9d7e-5b6c8a2f0e14
  spec:
    containers:
    - image: example.com/train:1.4
      name: main
    nodeName: node-a
    restartPolicy: Never
  status:
    containerStatuses:
    - name: main
      state:
        terminated:
          exitCode: 42
          finishedAt: "2026-01-10T10:29:58Z"
          reason: Error
          startedAt: "2026-01-10T10:00:05Z"
    phase: Failed
    startTime: "2026-01-10T10:00:01Z"
kind: List
