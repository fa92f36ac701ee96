# The last state of the lab's recording volume-secret-missing, from a real node, in the form of:
# kubectl get jobs,pods,events,nodes -o yaml
apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      node.alpha.kubernetes.io/ttl: "0"
      volumes.kubernetes.io/controller-managed-attach-detach: "true"
    creationTimestamp: "2026-12-25T20:45:31Z"
    labels:
      beta.kubernetes.io/arch: amd64
      beta.kubernetes.io/os: linux
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: node-1
      kubernetes.io/os: linux
    name: node-1
    uid: 8560cd3f-cc3c-4afc-a63b-d4507ac135d7
  spec: {}
  status:
    allocatable:
      cpu: "2"
      ephemeral-storage: "3729309690"
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 2645536Ki
      pods: "110"
    capacity:
      cpu: "2"
      ephemeral-storage: 4046560Ki
      hugepages-1Gi: "0"
      hugepages-2Mi: "0"
      memory: 3055136Ki
      pods: "110"
    conditions:
    - lastTransitionTime: "2026-12-25T20:45:30Z"
      message: kubelet has sufficient memory available
      reason: KubeletHasSufficientMemory
      status: "False"
      type: MemoryPressure
    - lastTransitionTime: "2026-12-25T20:45:30Z"
      message: kubelet has no disk pressure
      reason: KubeletHasNoDiskPressure
      status: "False"
      type: DiskPressure
    - lastTransitionTime: "2026-12-25T20:45:30Z"
      message: kubelet has sufficient PID available
      reason: KubeletHasSufficientPID
      status: "False"
      type: PIDPressure
    - lastTransitionTime: "2026-12-25T20:45:31Z"
      message: kubelet is posting ready status
      reason: KubeletReady
      status: "True"
      type: Ready
    daemonEndpoints:
      kubeletEndpoint:
        Port: 10250
    nodeInfo:
      architecture: amd64
      containerRuntimeVersion: containerd://1.6.20
      kernelVersion: 6.1.0-50-cloud-amd64
      kubeProxyVersion: ""
      kubeletVersion: v1.34.3
      operatingSystem: linux
      osImage: Debian GNU/Linux 12 (bookworm)
- apiVersion: batch/v1
  kind: Job
  metadata:
    creationTimestamp: "2026-12-25T20:54:26Z"
    generation: 1
    labels:
      batch.kubernetes.io/controller-uid: ff0b52d4-f725-40d9-9e21-3b31f9fc68c7
      batch.kubernetes.io/job-name: job
      controller-uid: ff0b52d4-f725-40d9-9e21-3b31f9fc68c7
      job-name: job
    name: job
    namespace: volume-secret-missing
    uid: ff0b52d4-f725-40d9-9e21-3b31f9fc68c7
  spec:
    backoffLimit: 0
    completionMode: NonIndexed
    completions: 1
    manualSelector: false
    parallelism: 1
    podReplacementPolicy: TerminatingOrFailed
    selector:
      matchLabels:
        batch.kubernetes.io/controller-uid: ff0b52d4-f725-40d9-9e21-3b31f9fc68c7
    suspend: false
    template:
      metadata:
        labels:
          batch.kubernetes.io/controller-uid: ff0b52d4-f725-40d9-9e21-3b31f9fc68c7
          batch.kubernetes.io/job-name: job
          controller-uid: ff0b52d4-f725-40d9-9e21-3b31f9fc68c7
          job-name: job
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - sh
          - -c
          - "true"
          image: registry.test:5000/app:1
          imagePullPolicy: IfNotPresent
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
          volumeMounts:
          - mountPath: /v
            name: v
        dnsPolicy: ClusterFirst
        enableServiceLinks: false
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
        volumes:
        - name: v
          secret:
            defaultMode: 420
            secretName: creds
  status:
    active: 1
    ready: 0
    startTime: "2026-12-25T20:54:26Z"
    terminating: 0
    uncountedTerminatedPods: {}
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-25T20:54:26Z"
    finalizers:
    - batch.kubernetes.io/job-tracking
    generateName: job-
    generation: 1
    labels:
      batch.kubernetes.io/controller-uid: ff0b52d4-f725-40d9-9e21-3b31f9fc68c7
      batch.kubernetes.io/job-name: job
      controller-uid: ff0b52d4-f725-40d9-9e21-3b31f9fc68c7
      job-name: job
    name: job-fsk8c
    namespace: volume-secret-missing
    ownerReferences:
    - apiVersion: batch/v1
      blockOwnerDeletion: true
      controller: true
      kind: Job
      name: job
      uid: ff0b52d4-f725-40d9-9e21-3b31f9fc68c7
    uid: 701c9d3d-5384-4c31-86ac-dcddedb6f88d
  spec:
    automountServiceAccountToken: false
    containers:
    - command:
      - sh
      - -c
      - "true"
      image: registry.test:5000/app:1
      imagePullPolicy: IfNotPresent
      name: main
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /v
        name: v
    dnsPolicy: ClusterFirst
    enableServiceLinks: false
    nodeName: node-1
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: v
      secret:
        defaultMode: 420
        secretName: creds
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T20:54:26Z"
      observedGeneration: 1
      status: "False"
      type: PodReadyToStartContainers
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T20:54:26Z"
      observedGeneration: 1
      status: "True"
      type: Initialized
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T20:54:26Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: Ready
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T20:54:26Z"
      message: 'containers with unready status: [main]'
      observedGeneration: 1
      reason: ContainersNotReady
      status: "False"
      type: ContainersReady
    - lastProbeTime: null
      lastTransitionTime: "2026-12-25T20:54:26Z"
      observedGeneration: 1
      status: "True"
      type: PodScheduled
    containerStatuses:
    - image: registry.test:5000/app:1
      imageID: ""
      lastState: {}
      name: main
      ready: false
      restartCount: 0
      started: false
      state:
        waiting:
          reason: ContainerCreating
      volumeMounts:
      - mountPath: /v
        name: v
    observedGeneration: 1
    phase: Pending
    qosClass: BestEffort
    startTime: "2026-12-25T20:54:26Z"
- apiVersion: v1
  count: 1
  eventTime: null
  firstTimestamp: "2026-12-25T20:54:26Z"
  involvedObject:
    apiVersion: batch/v1
    kind: Job
    name: job
    namespace: volume-secret-missing
    uid: ff0b52d4-f725-40d9-9e21-3b31f9fc68c7
  kind: Event
  lastTimestamp: "2026-12-25T20:54:26Z"
  message: 'Created pod: job-fsk8c'
  metadata:
    creationTimestamp: "2026-12-25T20:54:26Z"
    name: job.18f49a898ac316a5
    namespace: volume-secret-missing
    uid: edd2ad09-f4e2-45a6-a3a8-0104b155ed44
  reason: SuccessfulCreate
  reportingComponent: job-controller
  reportingInstance: ""
  source:
    component: job-controller
  type: Normal
- action: Binding
  apiVersion: v1
  eventTime: "2026-12-25T20:54:26.759598Z"
  firstTimestamp: null
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: job-fsk8c
    namespace: volume-secret-missing
    uid: 701c9d3d-5384-4c31-86ac-dcddedb6f88d
  kind: Event
  lastTimestamp: null
  message: Successfully assigned volume-secret-missing/job-fsk8c to node-1
  metadata:
    creationTimestamp: "2026-12-25T20:54:26Z"
    name: job-fsk8c.18f49a898aec3627
    namespace: volume-secret-missing
    uid: 7fda360a-7ea5-4405-b600-8a97b4524d79
  reason: Scheduled
  reportingComponent: default-scheduler
  reportingInstance: default-scheduler-vm
  source: {}
  type: Normal
- apiVersion: v1
  count: 6
  eventTime: null
  firstTimestamp: "2026-12-25T20:54:26Z"
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: job-fsk8c
    namespace: volume-secret-missing
    uid: 701c9d3d-5384-4c31-86ac-dcddedb6f88d
  kind: Event
  lastTimestamp: "2026-12-25T20:54:42Z"
  message: 'MountVolume.SetUp failed for volume "v" : secret "creds" not found'
  metadata:
    creationTimestamp: "2026-12-25T20:54:27Z"
    name: job-fsk8c.18f49a8987137adc
    namespace: volume-secret-missing
    uid: de8821e7-e0cb-41fd-83ca-41235f2ca26b
  reason: FailedMount
  reportingComponent: kubelet
  reportingInstance: node-1
  source:
    component: kubelet
    host: node-1
  type: Warning
kind: List
