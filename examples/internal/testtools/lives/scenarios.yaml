# The scenarios that the lab plays on a real node. scenario.go describes the keys, and lives_test.go the answers.
# The faults and the answers are model-labelled, from what each scenario does on purpose.

exit-code:
  what: The program exits 42.
  fault: Workload
  want: [{cause: ExitCode, blame: Workload, container: main}]
  withEvidence: [{cause: ExitCode, blame: Workload, reason: Error}]
  pod: {containers: [{command: [sh, -c, sleep 3; exit 42]}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 8}]

oom:
  what: The program outgrows its 48Mi limit.
  fault: Workload
  want: [{cause: OutOfMemory, blame: Workload, container: main}]
  withEvidence: [{cause: OutOfMemory, blame: Workload, reason: OOMKilled}]
  pod: {containers: [{resources: {limits: {memory: 48Mi}}, command: [sh, -c, sleep 5; exec tail /dev/zero]}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 8}]

oom-in-init:
  what: An init container outgrows its limit.
  fault: Workload
  want: [{cause: OutOfMemory, blame: Workload, container: fetch}]
  withEvidence: [{cause: OutOfMemory, blame: Workload}]
  pod: {initContainers: [{name: fetch, resources: {limits: {memory: 48Mi}}, command: [sh, -c, sleep 5; exec tail /dev/zero]}], containers: [{command: [sh, -c, 'true']}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 8}]

oom-before-start:
  what: The memory limit is too small for the container even to start.
  fault: Workload
  want: [{cause: SandboxNotReady, blame: Unknown}]
  withEvidence:
  - {cause: SandboxNotReady, blame: Workload, reason: FailedCreatePodSandBox, message: .*OOM-killed.*, limit: 5m, timeouts: MarkPendingFailed}
  pod: {containers: [{resources: {limits: {memory: 1Mi}}, command: [sh, -c, sleep 1000]}]}
  steps: [{until: '"type":"Warning"|"exitCode"'}, {sleep: 45}]

command-not-found:
  what: The command is not in the image.
  fault: Workload
  want: [{cause: StartError, blame: Workload, container: main}]
  withEvidence: [{cause: StartError, blame: Workload}]
  pod: {containers: [{command: [python3]}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 8}]

no-command:
  what: Neither the image nor the Pod names a command.
  fault: Workload
  want: [{cause: RuntimeError, blame: Workload}]
  withEvidence: [{cause: RuntimeError, blame: Workload, limit: 5m|15m}]
  pod: {containers: [{}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

sidecar-slow-to-end:
  what: The main container exits 1; its sidecar takes 12 seconds to answer SIGTERM.
  fault: Workload
  want: [{cause: ExitCode, blame: Workload, container: main}]
  withEvidence: [{cause: ExitCode, blame: Workload}]
  pod: {initContainers: [{name: proxy, restartPolicy: Always, command: [sh, -c, 'trap "sleep 12; exit 143" TERM; while :; do sleep 1; done']}], containers: [{command: [sh, -c, sleep 3; exit 1]}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 8}]

sidecar-never-starts:
  what: 'A sidecar with a startup probe crashes again and again, so the main container never starts.'
  fault: Workload
  want: [{cause: CrashLoop|Starting, container: proxy}]
  withEvidence: [{cause: CrashLoop|Starting, timeouts: MarkPendingFailed}]
  pod: {initContainers: [{name: proxy, restartPolicy: Always, startupProbe: {tcpSocket: {port: 9}, failureThreshold: 100}, command: [sh, -c, sleep 1; exit 2]}], containers: [{command: [sh, -c, 'true']}]}
  steps: [{until: '"restartCount":2'}, {sleep: 30}]

legacy-sidecar-never-exits:
  what: 'The main container exits 1; a second ordinary container runs on for ever, so the Pod stays Running.'
  fault: Workload
  want: [{cause: ExitCode, blame: Workload, container: main, action: None}]
  withEvidence: [{cause: ExitCode, timeouts: Stop}]
  pod: {containers: [{command: [sh, -c, sleep 3; exit 1]}, {name: proxy, command: [sh, -c, exec sleep 9999]}]}
  steps: [{until: '"exitCode":1'}, {sleep: 30}]

liveness-kill:
  what: 'The liveness probe fails, and the kubelet kills the container.'
  fault: Workload
  want: [{cause: ExitCode, blame: Unknown, container: main}]
  withEvidence: [{cause: ProbeFailed, blame: Workload, container: main, message: .*Liveness.*}]
  pod: {terminationGracePeriodSeconds: 3, containers: [{livenessProbe: {tcpSocket: {port: 9}, periodSeconds: 2}, command: [sh, -c, exec sleep 9999]}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 8}]

post-start-hook-fails:
  what: 'The postStart hook exits 1, and the kubelet kills the container.'
  fault: Workload
  want: [{cause: ExitCode, blame: Unknown, container: main}]
  withEvidence: [{cause: HookFailed, blame: Workload, container: main}]
  pod: {terminationGracePeriodSeconds: 3, containers: [{lifecycle: {postStart: {exec: {command: ['false']}}}, command: [sh, -c, exec sleep 9999]}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 8}]

crash-loop:
  what: Under OnFailure the program exits 1 every time.
  fault: Workload
  want: [{job: Failed, reason: BackoffLimitExceeded}]
  job: {backoffLimit: 3}
  pod: {restartPolicy: OnFailure, containers: [{command: [sh, -c, sleep 2; exit 1]}]}
  steps: [{until: BackoffLimitExceeded}, {sleep: 20}]

output-in-the-status:
  what: Under FallbackToLogsOnError the program prints more than a termination message holds, and then writes to a full disk.
  fault: Either
  withEvidence: [{cause: ExitCode, blame: Unknown, symptom: DiskFull, excerpt: 'dd: .*No space left on device', message: '.*step 299 .*'}]
  pod:
    containers:
    - terminationMessagePolicy: FallbackToLogsOnError
      command: [sh, -c, 'i=0; while [ $i -lt 300 ]; do echo "step $i loss 0.25 and some more words"; i=$((i+1)); done; sleep 2; exec dd if=/dev/zero of=/dev/full']
  steps: [{until: '"phase":"Failed"'}, {sleep: 8}]

output-of-a-crash-loop:
  what: Under OnFailure and FallbackToLogsOnError the program lacks a command every time.
  fault: Workload
  withEvidence: [{cause: CrashLoop, blame: Workload, symptom: MissingFile, excerpt: 'sh: train: not found'}]
  printed: 'Its output says: sh: train: not found.* node-1 \w+ As of'
  job: {backoffLimit: 20}
  pod: {restartPolicy: OnFailure, containers: [{terminationMessagePolicy: FallbackToLogsOnError, command: [sh, -c, sleep 2; train]}]}
  steps: [{until: '"restartCount":3.*CrashLoopBackOff'}, {shell: kubectl verdict job/job -n $NAMESPACE}]

output-in-the-logs:
  what: Rank 1 prints an error and is slow to exit. The others print that they have lost it. Then its log is removed.
  fault: Either
  withEvidence: [{cause: ExitCode, symptom: ''}]
  printed: >-
    Pod job-1-\w+ failed .* Its output says: torch.OutOfMemoryError: CUDA out of memory.* only followers.*
    terminationMessagePolicy.* The log of Pod job-1-\w+ could not be read: the kubelet no longer has it
  job: {completionMode: Indexed, completions: 3, parallelism: 3, backoffLimit: null, backoffLimitPerIndex: 0}
  pod:
    containers:
    - command:
      - sh
      - -c
      - |
        echo "step 1200 loss 0.25"; sleep 15
        [ $JOB_COMPLETION_INDEX = 1 ] || { echo "RuntimeError: gloo: Connection closed by peer"; exit 1; }
        echo "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB."; sleep 9; exit 1
  steps:
  - {until: '"type":"Failed"'}
  - {shell: kubectl verdict job/job -n $NAMESPACE}
  - {shell: kubectl verdict job/job -n $NAMESPACE --logs=false}
  - {guest: 'rm -r /var/log/pods/output-in-the-logs_job-1-*'}
  - {shell: kubectl verdict job/job -n $NAMESPACE}

oom-loop:
  what: Under OnFailure the program outgrows its limit every time.
  fault: Workload
  want: [{cause: CrashLoop|OutOfMemory, blame: Workload}]
  withEvidence: [{cause: CrashLoop|OutOfMemory, timeouts: None}]
  job: {backoffLimit: 6}
  pod: {restartPolicy: OnFailure, containers: [{resources: {limits: {memory: 48Mi}}, command: [sh, -c, sleep 3; exec tail /dev/zero]}]}
  steps: [{until: '"restartCount":2'}, {sleep: 30}]

storage-limit:
  what: The program writes past its ephemeral-storage limit.
  fault: Workload
  want: [{cause: StorageLimit, blame: Workload}]
  withEvidence: [{cause: StorageLimit, reason: Evicted}]
  pod: {terminationGracePeriodSeconds: 3, containers: [{resources: {limits: {ephemeral-storage: 5Mi}}, command: [sh, -c, dd if=/dev/zero of=/f bs=1M count=20; exec sleep 9999]}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 8}]

image-name-invalid:
  what: The image name has a capital letter.
  fault: Workload
  want: [{cause: InvalidImageName, blame: Workload}]
  withEvidence: [{cause: InvalidImageName, blame: Workload, limit: 1m, reason: InvalidImageName}]
  pod: {containers: [{image: 'registry.test:5000/App:1', command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

image-absent:
  what: The registry answers 404.
  fault: Workload
  want: [{cause: ImagePull, blame: Workload}]
  withEvidence: [{cause: ImagePull, blame: Workload, limit: 5m, reason: ErrImagePull|ImagePullBackOff}]
  pod: {containers: [{image: 'registry.test:5000/absent:1', command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

image-private:
  what: 'The registry answers 401, and the Pod has no pull secret.'
  fault: Workload
  want: [{cause: ImagePull, blame: Workload}]
  withEvidence: [{cause: ImagePull, blame: Workload, limit: 5m}]
  pod: {containers: [{image: 'registry.test:5000/private:1', command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

image-throttled:
  what: The registry answers 429.
  fault: Infrastructure
  want: [{cause: ImagePull, blame: Infrastructure}]
  withEvidence: [{cause: ImagePull, blame: Infrastructure, limit: 15m}]
  pod: {containers: [{image: 'registry.test:5000/throttled:1', command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

image-download-cut-short:
  what: The registry ends every download half way.
  fault: Infrastructure
  want: [{cause: ImagePull, blame: Infrastructure}]
  withEvidence: [{cause: ImagePull, blame: Infrastructure, limit: 15m}]
  pod: {containers: [{image: 'registry.test:5000/truncated:1', command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

image-registry-down:
  what: Nothing listens on the registry's port.
  fault: Infrastructure
  want: [{cause: ImagePull, blame: Infrastructure}]
  withEvidence: [{cause: ImagePull, blame: Infrastructure, limit: 15m}]
  pod: {containers: [{image: 'registry.test:5001/app:1', command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

image-certificate-untrusted:
  what: The node does not trust the registry's certificate.
  fault: Infrastructure
  want: [{cause: ImagePull, blame: Infrastructure}]
  withEvidence: [{cause: ImagePull, blame: Infrastructure, limit: 15m}]
  pod: {containers: [{image: 'tls.test:5443/app:1', command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

image-other-platform:
  what: The image exists for arm64 only.
  fault: Workload
  want: [{cause: ImagePull, blame: Workload}]
  withEvidence: [{cause: ImagePull, blame: Workload, limit: 5m}]
  pod: {containers: [{image: 'registry.test:5000/arm-only:1', command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

image-slow:
  what: 'A healthy pull takes 100 seconds, and the Pod succeeds.'
  fault: Nobody
  want: [{cause: '', job: Succeeded}]
  withEvidence:
  - {before: Successfully.pulled, cause: SandboxNotReady|Starting, blame: Unknown, reason: Pulling, limit: ''}
  - {cause: '', limit: '', timeouts: None}
  pod: {containers: [{image: 'registry.test:5000/slow:1', command: [sh, -c, 'true']}]}
  steps: [{until: '"phase":"Succeeded"'}, {sleep: 5}]

image-outage-passes:
  what: The registry answers 503 for 40 seconds; then the Pod succeeds.
  fault: Infrastructure
  want: [{cause: '', job: Succeeded}]
  withEvidence: [{cause: '', limit: '', timeouts: None}]
  pod: {containers: [{image: 'registry.test:5000/flaky:1', command: [sh, -c, 'true']}]}
  steps: [{until: '"phase":"Succeeded"'}, {sleep: 5}]

env-secret-missing:
  what: A variable refers to a Secret that does not exist.
  fault: Workload
  want: [{cause: ConfigError, blame: Workload}]
  withEvidence: [{cause: ConfigError, blame: Workload, limit: 5m}]
  pod: {containers: [{env: [{name: A, valueFrom: {secretKeyRef: {name: creds, key: token}}}], command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

env-secret-comes-late:
  what: 'The Secret is created 20 seconds after the first error, and the Pod succeeds.'
  fault: Workload
  want: [{cause: '', job: Succeeded}]
  withEvidence: [{cause: '', limit: '', timeouts: None}]
  pod: {containers: [{env: [{name: A, valueFrom: {secretKeyRef: {name: creds, key: token}}}], command: [sh, -c, 'true']}]}
  steps:
  - {until: ConfigError}
  - {sleep: 20}
  - {kubectl: create secret generic creds --from-literal=token=1}
  - {until: '"phase":"Succeeded"'}
  - {sleep: 5}

run-as-non-root:
  what: runAsNonRoot is set and the image runs as root.
  fault: Workload
  want: [{cause: ConfigError, blame: Workload}]
  withEvidence: [{cause: ConfigError, blame: Workload, limit: 5m}]
  pod: {securityContext: {runAsNonRoot: true}, containers: [{command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

volume-secret-missing:
  what: A volume refers to a Secret that does not exist.
  fault: Workload
  want: [{cause: SandboxNotReady, blame: Unknown}]
  withEvidence: [{cause: SandboxNotReady, blame: Workload, reason: FailedMount, message: .*creds.*, limit: 5m, timeouts: MarkPendingFailed}]
  pod: {volumes: [{name: v, secret: {secretName: creds}}], containers: [{volumeMounts: [{name: v, mountPath: /v}], command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

volume-key-missing:
  what: A volume asks for a key that the ConfigMap lacks.
  fault: Workload
  want: [{cause: SandboxNotReady, blame: Unknown}]
  withEvidence:
  - {cause: SandboxNotReady, blame: Workload, reason: FailedMount, message: .*non-existent.*, limit: 5m, timeouts: MarkPendingFailed}
  before: [{kubectl: create configmap settings --from-literal=other=1}]
  pod: {volumes: [{name: v, configMap: {name: settings, items: [{key: a, path: a}]}}], containers: [{volumeMounts: [{name: v, mountPath: /v}], command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

volume-host-path-missing:
  what: A hostPath of type Directory is not on the node.
  fault: Either
  want: [{cause: SandboxNotReady, blame: Unknown}]
  withEvidence:
  - {cause: SandboxNotReady, blame: Workload|Infrastructure|Unknown, reason: FailedMount, message: .*hostPath.*, limit: 5m|15m|, timeouts: MarkPendingFailed}
  pod: {volumes: [{name: v, hostPath: {path: /data, type: Directory}}], containers: [{volumeMounts: [{name: v, mountPath: /v}], command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

volume-claim-missing:
  what: The PersistentVolumeClaim does not exist.
  fault: Workload
  want: [{cause: Unschedulable, blame: Workload}]
  withEvidence: [{cause: Unschedulable, blame: Workload, message: .*data.*, limit: 5m}]
  pod: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}], containers: [{volumeMounts: [{name: v, mountPath: /v}], command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

runtime-handler-missing:
  what: The RuntimeClass names a handler that the node's runtime lacks.
  fault: Either
  want: [{cause: SandboxNotReady, blame: Unknown}]
  withEvidence:
  - {cause: SandboxNotReady, blame: Workload|Infrastructure|Unknown, reason: FailedCreatePodSandBox, message: .*gpu.*, limit: 5m|15m|, timeouts: MarkPendingFailed}
  before: [{create: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: gpu}, handler: gpu}}]
  pod: {runtimeClassName: gpu, containers: [{command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 30}]

sysctl-forbidden:
  what: The Pod sets a sysctl that the kubelet does not allow.
  fault: Workload
  want: [{cause: AdmissionRejected, blame: Workload}]
  withEvidence: [{cause: AdmissionRejected, blame: Workload}]
  pod: {securityContext: {sysctls: [{name: kernel.msgmax, value: '1'}]}, containers: [{command: [sh, -c, 'true']}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 8}]

unschedulable:
  what: The Pod asks for 64 CPUs.
  fault: Either
  want: [{cause: Unschedulable, blame: Unknown}]
  withEvidence: [{cause: Unschedulable, blame: Unknown, limit: '', timeouts: None}]
  pod: {containers: [{resources: {requests: {cpu: 64}}, command: [sh, -c, 'true']}]}
  steps: [{until: FailedScheduling}, {sleep: 20}]

rejected-out-of-cpu:
  what: The Pod names a node, and asks for more CPUs than that node has at all.
  fault: Workload
  want: [{cause: AdmissionRejected, blame: Workload}]
  withEvidence: [{cause: AdmissionRejected, reason: OutOfcpu}]
  pod: {nodeName: node-1, containers: [{resources: {requests: {cpu: 64}}, command: [sh, -c, 'true']}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 8}]

create-over-quota:
  what: 'A ResourceQuota refuses the Pod, so none is ever created.'
  fault: Either
  withEvidence: [{jobCause: CreateRefused, jobBlame: Unknown, jobMessage: .*quota.*}]
  before: [{kubectl: create quota none --hard=pods=0}, {sleep: 5}]
  pod: {containers: [{command: [sh, -c, 'true']}]}
  steps: [{until: FailedCreate}, {sleep: 40}]

create-pod-security:
  what: Pod Security admission refuses the Pod.
  fault: Workload
  withEvidence: [{jobCause: CreateRefused, jobBlame: Workload, jobMessage: .*PodSecurity.*}]
  labels: {pod-security.kubernetes.io/enforce: restricted}
  pod: {containers: [{command: [sh, -c, 'true']}]}
  steps: [{until: FailedCreate}, {sleep: 40}]

deleted:
  what: Someone deletes the running Pod; the program exits 143.
  fault: Nobody
  want: [{cause: Deleted, blame: Unknown}]
  withEvidence: [{cause: Deleted, blame: Unknown}]
  job: {podReplacementPolicy: Failed}
  pod: {containers: [{command: [sh, -c, 'trap "exit 143" TERM; while :; do sleep 1; done']}]}
  steps: [{until: '"phase":"Running"'}, {sleep: 3}, {kubectl: delete pods --all --wait=false}, {until: '"phase":"Failed"'}, {sleep: 8}]

drained:
  what: The Pod is evicted through the API; the program ignores SIGTERM.
  fault: Infrastructure
  want: [{cause: Drained, blame: Infrastructure}]
  withEvidence: [{cause: Drained, reason: EvictionByEvictionAPI}]
  job: {podReplacementPolicy: Failed}
  pod: {terminationGracePeriodSeconds: 5, containers: [{command: [sh, -c, exec sleep 9999]}]}
  steps: [{until: '"phase":"Running"'}, {pods: evict}, {until: '"phase":"Failed"'}, {sleep: 8}]

drained-exits-zero:
  what: The Pod is evicted through the API half way through its work; the program answers SIGTERM with exit 0.
  fault: Infrastructure
  want: [{job: Succeeded}]
  job: {podReplacementPolicy: Failed}
  pod: {containers: [{command: [sh, -c, 'trap "exit 0" TERM; while :; do sleep 1; done']}]}
  steps: [{until: '"phase":"Running"'}, {sleep: 3}, {pods: evict}, {until: '"phase":"Succeeded"'}, {sleep: 8}]

gang-one-rank-oom:
  what: Rank 2 of 3 outgrows its limit; the others lose it and exit 1 a few seconds later.
  fault: Workload
  want: [{job: Failed, reason: FailedIndexes}]
  withEvidence: [{first: .*job-2-.*, firstCause: OutOfMemory}]
  job: {completionMode: Indexed, completions: 3, parallelism: 3, backoffLimit: null, backoffLimitPerIndex: 0}
  pod: {volumes: [{name: v, hostPath: {path: /tmp/gang, type: DirectoryOrCreate}}], containers: [{volumeMounts: [{name: v, mountPath: /v}], resources: {limits: {memory: 48Mi}}, command: [sh, -c, 'true >/v/$JOB_COMPLETION_INDEX; until [ -e /v/0 -a -e /v/1 -a -e /v/2 ]; do sleep 1; done; [ $JOB_COMPLETION_INDEX = 2 ] && exec tail /dev/zero; sleep 10; exit 1']}]}
  steps: [{until: '"reason":"FailedIndexes"'}, {sleep: 5}]

network-out-of-addresses:
  what: The network plugin has no address left.
  fault: Infrastructure
  want: [{cause: '', job: Succeeded}]
  withEvidence:
  - {before: '"reason":"Pulled"', cause: SandboxNotReady, blame: Infrastructure, reason: FailedCreatePodSandBox, message: .*addresses.*, limit: 15m}
  - {cause: '', limit: '', timeouts: None}
  alone: true
  before:
  # It takes the addresses in use too, because an earlier scenario's Pod may still give its own back.
  - {guest: 'mkdir -p /var/lib/cni/networks/lab; for i in $(seq 2 254); do echo taken >/var/lib/cni/networks/lab/10.244.0.$i; done'}
  pod: {containers: [{command: [sh, -c, 'true']}]}
  steps:
  - {until: FailedCreatePodSandBox}
  - {sleep: 40}
  - {guest: grep -l taken /var/lib/cni/networks/lab/10.* | xargs rm}
  - {until: '"phase":"Succeeded"'}

node-memory-pressure:
  what: 'Something else fills the node''s memory, and the kubelet evicts the Pod.'
  fault: Infrastructure
  want: [{cause: NodePressure, blame: Infrastructure}]
  withEvidence: [{cause: NodePressure, blame: Infrastructure}]
  alone: true
  pod: {containers: [{command: [sh, -c, 'trap "exit 143" TERM; while :; do sleep 1; done']}]}
  steps:
  - {until: '"phase":"Running"'}
  - {guest: 'mkdir -p /filler; mount -t tmpfs -o size=3G none /filler; fallocate -l $(( $(awk "/MemAvailable/ {print \$2}" /proc/meminfo) - 180000 ))K /filler/f'}
  - {until: '"phase":"Failed"'}
  - {sleep: 8}
  - {guest: umount /filler; rmdir /filler}
  - {sleep: 50}

node-reboots:
  what: 'The node is shut down in good order, and comes back.'
  fault: Infrastructure
  want: [{cause: NodeShutdown, blame: Infrastructure}]
  withEvidence: [{cause: NodeShutdown, blame: Infrastructure}]
  alone: true
  pod: {containers: [{command: [sh, -c, 'trap "exit 143" TERM; while :; do sleep 1; done']}]}
  steps:
  - {until: '"phase":"Running"'}
  - {guest: systemd-run --on-active=2 busctl call org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager Reboot b false}
  - {until: '"phase":"Failed"'}
  - {sleep: 10}
  after: [{sleep: 30}]

node-loses-power:
  what: 'The node is reset without warning, and is back before its Pods are evicted.'
  fault: Infrastructure
  want: [{cause: NodeLost, blame: Infrastructure}]
  withEvidence: [{cause: NodeLost, blame: Infrastructure}]
  alone: true
  pod: {containers: [{command: [sh, -c, 'trap "exit 143" TERM; while :; do sleep 1; done']}]}
  steps: [{until: '"phase":"Running"'}, {sleep: 5}, {guest: sync}, {qemu: system_reset}, {until: '"phase":"Failed"'}, {sleep: 15}]

node-dies:
  what: 'The node stops for good. The Pod is evicted after 10 seconds of toleration, and terminates for ever; at last the Node is deleted.'
  fault: Infrastructure
  want: [{cause: NodeLost|TaintEviction, blame: Infrastructure}]
  withEvidence:
  - {before: DisruptionTarget, cause: NodeLost, blame: Infrastructure, timeouts: None}
  - {before: ^gone.*kubeletVersion, timeouts: ForceFail}
  alone: true
  job: {podReplacementPolicy: Failed}
  pod: {tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 10}], terminationGracePeriodSeconds: 5, containers: [{command: [sh, -c, 'trap "exit 143" TERM; while :; do sleep 1; done']}]}
  steps:
  - {until: '"phase":"Running"'}
  - {qemu: stop}
  - {until: deletionTimestamp}
  - {sleep: 20}
  - {kubectl: delete node node-1}
  - {until: '"phase":"Failed"'}
  - {sleep: 8}
  after: [{qemu: system_reset}, {qemu: cont}, {sleep: 20}]

given-up-image-absent:
  what: 'The registry answers 404. pendingtimeout gives up after 30 seconds, and the Job''s policy fails the Job on ConfigIssue.'
  fault: Workload
  want: [{cause: ImagePull, blame: Workload, container: main, job: Failed, reason: PodFailurePolicy}]
  before:
  - {create: {apiVersion: jobverdict.example.com/v1alpha1, kind: PendingPolicy, metadata: {name: all}, spec: {jobSelector: {}, pending: [{causes: [ImagePull, ConfigError, Unschedulable], afterSeconds: 30, condition: ConfigIssue}]}}}
  job: {backoffLimit: 6, podFailurePolicy: {rules: [{action: FailJob, onPodConditions: [{type: ConfigIssue, status: 'True'}]}]}}
  pod: {containers: [{image: 'registry.test:5000/absent:1', command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Failed"'}, {sleep: 8}]

given-up-second-init:
  what: 'The second init container''s Secret is missing, and pendingtimeout gives up. The Job''s policy fails the Job on exit 137 of that container.'
  fault: Workload
  want: [{cause: ConfigError, blame: Workload, container: two, job: Failed, reason: BackoffLimitExceeded}]
  before:
  - {create: {apiVersion: jobverdict.example.com/v1alpha1, kind: PendingPolicy, metadata: {name: all}, spec: {jobSelector: {}, pending: [{causes: [ImagePull, ConfigError, Unschedulable], afterSeconds: 30, condition: ConfigIssue}]}}}
  job: {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {containerName: two, operator: In, values: [137]}}]}}
  pod: {initContainers: [{name: one, command: [sh, -c, 'true']}, {name: two, env: [{name: A, valueFrom: {secretKeyRef: {name: creds, key: token}}}], command: [sh, -c, 'true']}], containers: [{command: [sh, -c, 'true']}]}
  steps: [{until: '"type":"Failed"'}, {sleep: 8}]

fails-then-deleted:
  what: 'The program exits 42. Ten seconds later someone deletes the Pod, which a finalizer holds.'
  fault: Workload
  want: [{cause: ExitCode, blame: Workload, container: main}]
  withEvidence: [{cause: ExitCode, blame: Workload}]
  pod: {containers: [{command: [sh, -c, sleep 8; exit 42]}]}
  steps:
  - {until: '"phase":"Running"'}
  - {pods: hold}
  - {until: '"phase":"Failed"'}
  - {sleep: 10}
  - {kubectl: delete pods --all --wait=false}
  - {sleep: 15}

fails-then-drained:
  what: 'The program exits 42. Ten seconds later a drain evicts the Pod, which a finalizer holds.'
  fault: Workload
  want: [{cause: ExitCode, blame: Workload, container: main}]
  withEvidence: [{cause: ExitCode, blame: Workload}]
  pod: {containers: [{command: [sh, -c, sleep 8; exit 42]}]}
  steps: [{until: '"phase":"Running"'}, {pods: hold}, {until: '"phase":"Failed"'}, {sleep: 10}, {pods: evict}, {sleep: 15}]

deleted-exits-one:
  what: 'Someone deletes the running Pod, which a finalizer holds; the program answers SIGTERM with exit 1.'
  fault: Nobody
  want: [{cause: Deleted, blame: Unknown}]
  withEvidence: [{cause: Deleted, blame: Unknown}]
  job: {podReplacementPolicy: Failed}
  pod: {containers: [{command: [sh, -c, 'trap "sleep 2; exit 1" TERM; while :; do sleep 1; done']}]}
  steps:
  - {until: '"phase":"Running"'}
  - {pods: hold}
  - {sleep: 3}
  - {kubectl: delete pods --all --wait=false}
  - {until: '"phase":"Failed"'}
  - {sleep: 15}

main-exits-then-sidecar-oom:
  what: 'The main container exits 7 by itself. While the Pod is being stopped, its sidecar outgrows its limit.'
  fault: Workload
  want: [{cause: ExitCode, blame: Workload, container: main}]
  withEvidence: [{cause: ExitCode, blame: Workload}]
  pod: {initContainers: [{name: proxy, restartPolicy: Always, resources: {limits: {memory: 48Mi}}, command: [sh, -c, 'trap "sleep 3; exec tail /dev/zero" TERM; while :; do sleep 1; done']}], containers: [{command: [sh, -c, sleep 3; exit 7]}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 8}]

doomed-then-deleted:
  what: 'The main container exits 5 and a helper runs on. A minute later the Pod is deleted, and the helper exits 143.'
  fault: Workload
  want: [{cause: ExitCode, blame: Workload, container: main}]
  withEvidence: [{cause: ExitCode, blame: Workload}]
  job: {podReplacementPolicy: Failed}
  pod: {containers: [{command: [sh, -c, sleep 3; exit 5]}, {name: helper, command: [sh, -c, 'trap "exit 143" TERM; while :; do sleep 1; done']}]}
  steps:
  - {until: '"exitCode":5'}
  - {pods: hold}
  - {sleep: 60}
  - {kubectl: delete pods --all --wait=false}
  - {until: '"phase":"Failed"'}
  - {sleep: 15}

doomed-then-deleted-soon:
  what: The main container exits 5, and the Pod is deleted 20 seconds later. Its helper is never ready, so the Killing Event may be the only proof of the order.
  fault: Workload
  keepsCauseOnlyWithEvidence: true
  want: [{cause: Deleted|ExitCode}]
  withEvidence: [{cause: ExitCode, blame: Workload, container: main}]
  job: {podReplacementPolicy: Failed}
  pod:
    containers:
    - {command: [sh, -c, sleep 3; exit 5]}
    - {name: helper, readinessProbe: {tcpSocket: {port: 9}}, command: [sh, -c, 'trap "exit 143" TERM; while :; do sleep 1; done']}
  steps:
  - {until: '"exitCode":5'}
  - {pods: hold}
  - {sleep: 20}
  - {kubectl: delete pods --all --wait=false}
  - {until: '"deletionGracePeriodSeconds":0'}
  - {sleep: 5}

rollout-deployment:
  what: A rolling update whose old Pod takes 25 seconds to stop.
  fault: Nobody
  want: [{done: 'true'}]
  before:
  - {create: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}, annotations: {version: '1'}}, spec: {terminationGracePeriodSeconds: 25, automountServiceAccountToken: false, containers: [{name: main, image: 'registry.test:5000/app:1', command: [sleep, '9999'], readinessProbe: {exec: {command: ['true']}, initialDelaySeconds: 5}}]}}}}}
  steps:
  - {kubectl: rollout status deployment/web --timeout=300s}
  - {kubectl: 'patch deployment web -p {"spec":{"template":{"metadata":{"annotations":{"version":"2"}}}}}'}
  - {kubectl: rollout status deployment/web --timeout=300s}
  - {until: '"exitCode":137'}
  - {sleep: 10}

rollout-deployment-undo-redo:
  what: 'A Recreate Deployment goes to version 2, back to 1 and at once to 2 again.'
  fault: Nobody
  want: [{done: 'true'}]
  before:
  - {create: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {strategy: {type: Recreate}, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}, annotations: {version: '1'}}, spec: {terminationGracePeriodSeconds: 25, automountServiceAccountToken: false, containers: [{name: main, image: 'registry.test:5000/app:1', command: [sleep, '9999'], readinessProbe: {exec: {command: ['true']}, initialDelaySeconds: 5}}]}}}}}
  steps:
  - {kubectl: rollout status deployment/web --timeout=300s}
  - {kubectl: 'patch deployment web -p {"spec":{"template":{"metadata":{"annotations":{"version":"2"}}}}}'}
  - {kubectl: rollout status deployment/web --timeout=300s}
  - {kubectl: 'patch deployment web -p {"spec":{"template":{"metadata":{"annotations":{"version":"1"}}}}}'}
  - {sleep: 5}
  - {kubectl: 'patch deployment web -p {"spec":{"template":{"metadata":{"annotations":{"version":"2"}}}}}'}
  - {until: '"availableReplicas":1,.*"observedGeneration":4'}
  - {sleep: 5}

rollout-deployment-broken:
  what: 'The new version''s image does not exist, so the rollout never ends.'
  fault: Workload
  want: [{done: 'false'}]
  before:
  - {create: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}, annotations: {version: '1'}}, spec: {terminationGracePeriodSeconds: 25, automountServiceAccountToken: false, containers: [{name: main, image: 'registry.test:5000/app:1', command: [sleep, '9999'], readinessProbe: {exec: {command: ['true']}, initialDelaySeconds: 5}}]}}}}}
  steps:
  - {kubectl: rollout status deployment/web --timeout=300s}
  - {kubectl: 'patch deployment web -p {"spec":{"template":{"metadata":{"annotations":{"version":"2"}},"spec":{"containers":[{"name":"main","image":"registry.test:5000/absent:2"}]}}}}'}
  - {sleep: 50}

rollout-stateful-set:
  what: A StatefulSet of two is updated in order.
  fault: Nobody
  before:
  - {create: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}, annotations: {version: '1'}}, spec: {terminationGracePeriodSeconds: 25, automountServiceAccountToken: false, containers: [{name: main, image: 'registry.test:5000/app:1', command: [sleep, '9999'], readinessProbe: {exec: {command: ['true']}, initialDelaySeconds: 5}}]}}}}}
  steps:
  - {kubectl: rollout status statefulset/web --timeout=300s}
  - {kubectl: 'patch statefulset web -p {"spec":{"template":{"metadata":{"annotations":{"version":"2"}}}}}'}
  - {kubectl: rollout status statefulset/web --timeout=300s}
  - {sleep: 10}
  want: [{done: 'true'}]

rollout-stateful-set-on-delete:
  what: An OnDelete StatefulSet gets a new template; its Pod is deleted 20 seconds later.
  fault: Nobody
  before:
  - {create: {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web}, spec: {updateStrategy: {type: OnDelete}, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}, annotations: {version: '1'}}, spec: {terminationGracePeriodSeconds: 25, automountServiceAccountToken: false, containers: [{name: main, image: 'registry.test:5000/app:1', command: [sleep, '9999'], readinessProbe: {exec: {command: ['true']}, initialDelaySeconds: 5}}]}}}}}
  steps:
  - {until: '"readyReplicas":1'}
  - {kubectl: 'patch statefulset web -p {"spec":{"template":{"metadata":{"annotations":{"version":"2"}}}}}'}
  - {sleep: 20}
  - {kubectl: delete pod web-0}
  - {until: '"availableReplicas":1,.*"observedGeneration":2,.*"updatedReplicas":1'}
  - {sleep: 3}
  want: [{done: 'true'}]

rollout-daemon-set-surge:
  what: 'A DaemonSet is updated with maxSurge, and its old Pod takes 25 seconds to stop.'
  fault: Nobody
  before:
  - {create: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: web}, spec: {updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}, annotations: {version: '1'}}, spec: {terminationGracePeriodSeconds: 25, automountServiceAccountToken: false, containers: [{name: main, image: 'registry.test:5000/app:1', command: [sleep, '9999'], readinessProbe: {exec: {command: ['true']}, initialDelaySeconds: 5}}]}}}}}
  steps:
  - {until: '"numberAvailable":1'}
  - {kubectl: 'patch daemonset web -p {"spec":{"template":{"metadata":{"annotations":{"version":"2"}}}}}'}
  - {until: '"numberAvailable":1,.*"observedGeneration":2,"updatedNumberScheduled":1'}
  - {until: '"phase":"Failed"'}
  - {sleep: 5}
  want: [{done: 'true'}]

rollout-deployment-scaled-from-zero:
  what: A Deployment gets a new version while it has no replicas, and is then scaled up.
  fault: Nobody
  want: [{done: 'true'}]
  before:
  - create: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 0, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}, annotations: {version: '1'}}, spec: {terminationGracePeriodSeconds: 3, automountServiceAccountToken: false, containers: [{name: main, image: 'registry.test:5000/app:1', command: [sleep, '9999'], readinessProbe: {exec: {command: ['true']}, initialDelaySeconds: 5}}]}}}}
  steps:
  - {sleep: 3}
  - {kubectl: 'patch deployment web -p {"spec":{"template":{"metadata":{"annotations":{"version":"2"}}}}}'}
  - {sleep: 3}
  - {kubectl: scale deployment web --replicas=1}
  - {until: '"availableReplicas":1'}
  - {sleep: 5}

rollout-deployment-then-drained:
  what: A Deployment is rolled out. Then its only Pod is evicted, and the replacement takes a while to get ready.
  fault: Nobody
  want: [{done: 'true'}]
  before:
  - create: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}, annotations: {version: '1'}}, spec: {terminationGracePeriodSeconds: 3, automountServiceAccountToken: false, containers: [{name: main, image: 'registry.test:5000/app:1', command: [sleep, '9999'], readinessProbe: {exec: {command: ['true']}, initialDelaySeconds: 10}}]}}}}
  steps: [{until: NewReplicaSetAvailable}, {sleep: 3}, {pods: evict}, {sleep: 8}]

exit-255:
  what: The program itself exits 255, the code that the runtime also invents after a power loss.
  fault: Workload
  want: [{cause: ExitCode, blame: Workload}]
  pod: {containers: [{command: [sh, -c, sleep 3; exit 255]}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 3}]

command-not-executable:
  what: The command is a file that may not be run.
  fault: Workload
  want: [{cause: StartError, blame: Workload}]
  pod: {containers: [{command: [/name]}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 3}]

command-path-missing:
  what: The command is an absolute path that is not in the image.
  fault: Workload
  want: [{cause: StartError, blame: Workload}]
  pod: {containers: [{command: [/opt/train.sh]}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 3}]

command-for-another-machine:
  what: The command is not a program for this processor.
  fault: Workload
  want: [{cause: ExitCode|StartError, blame: Workload}]
  pod: {containers: [{command: [garbage]}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 3}]

pod-deadline:
  what: The Pod's own deadline runs out, and the program answers SIGTERM with exit 1.
  fault: Workload
  want: [{cause: PodDeadline, blame: Workload}]
  pod: {activeDeadlineSeconds: 60, containers: [{command: [sh, -c, 'trap "exit 1" TERM; while :; do sleep 1; done']}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 8}]

image-forbidden:
  what: The registry answers 403.
  fault: Workload
  want: [{cause: ImagePull, blame: Workload}]
  pod: {containers: [{image: 'registry.test:5000/forbidden:1'}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 20}]

image-registry-hangs-up:
  what: The registry closes every connection without an answer.
  fault: Infrastructure
  want: [{cause: ImagePull, blame: Infrastructure}]
  pod: {containers: [{image: 'registry.test:5000/hangs-up:1'}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 20}]

image-registry-unknown:
  what: The node cannot look up the registry's name.
  fault: Infrastructure
  want: [{cause: ImagePull, blame: Infrastructure}]
  pod: {containers: [{image: 'nowhere.test/app:1'}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 20}]

image-named-like-an-error:
  what: The image does not exist, and its name reads like a registry's error.
  fault: Workload
  want: [{cause: ImagePull, blame: Workload}]
  pod: {containers: [{image: 'registry.test:5000/absent-toomanyrequests:503'}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 20}]

image-never-pulled:
  what: The image is not on the node, and the Pod forbids a pull.
  fault: Workload
  want: [{cause: ImagePull, blame: Workload}]
  pod: {containers: [{image: 'registry.test:5000/other:1', imagePullPolicy: Never}]}
  steps: [{until: '"type":"Warning"'}, {sleep: 20}]

volume-comes-late-then-slow-pull:
  what: A volume's Secret is created after the first mount error. A healthy pull then takes 100 seconds, and the Pod succeeds.
  fault: Workload
  withEvidence: [{before: Successfully.pulled, blame: Unknown, reason: Pulling, limit: ''}, {cause: ''}]
  pod: {volumes: [{name: v, secret: {secretName: creds}}], containers: [{image: 'registry.test:5000/slow-too:1', command: ['true'], volumeMounts: [{name: v, mountPath: /v}]}]}
  steps: [{until: FailedMount}, {sleep: 5}, {kubectl: create secret generic creds --from-literal=token=1}, {until: '"phase":"Succeeded"'}]

startup-probe-kill:
  what: The startup probe never passes, and the kubelet kills the container.
  fault: Workload
  want: [{cause: ExitCode, blame: Unknown}]
  withEvidence: [{cause: ProbeFailed, blame: Workload, message: Startup.*}]
  pod: {terminationGracePeriodSeconds: 3, containers: [{command: [sleep, '9999'], startupProbe: {tcpSocket: {port: 9}, periodSeconds: 2}}]}
  steps: [{until: '"phase":"Failed"'}, {sleep: 3}]

probe-fails-then-deleted:
  what: The liveness probe fails, but far below its threshold. Then someone deletes the Pod.
  fault: Nobody
  withEvidence: [{cause: Deleted, blame: Unknown}]
  job: {podReplacementPolicy: Failed}
  pod: {terminationGracePeriodSeconds: 3, containers: [{command: [sleep, '9999'], livenessProbe: {tcpSocket: {port: 9}, periodSeconds: 5, failureThreshold: 100}}]}
  steps: [{until: Unhealthy}, {kubectl: delete pods --all --wait=false}, {until: '"phase":"Failed"'}, {sleep: 8}]

create-service-account-missing:
  what: The Pod's service account does not exist, so no Pod is ever created.
  fault: Workload
  withEvidence: [{jobCause: CreateRefused, jobBlame: Workload}]
  pod: {serviceAccountName: nobody, containers: [{command: ['true']}]}
  steps: [{until: FailedCreate}, {sleep: 5}]

given-up-first-init:
  what: The first of two init containers lacks a Secret, and pendingtimeout gives up. The Job's policy fails the Job on any exit 137.
  fault: Workload
  want: [{cause: ConfigError, blame: Workload, container: one}]
  before: [{create: {apiVersion: jobverdict.example.com/v1alpha1, kind: PendingPolicy, metadata: {name: all}, spec: {jobSelector: {}, pending: [{causes: [ConfigError], afterSeconds: 10}]}}}]
  job: {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [137]}}]}}
  pod: {initContainers: [{name: one, command: ['true'], env: [{name: A, valueFrom: {secretKeyRef: {name: creds, key: token}}}]}, {name: two, command: ['true']}], containers: [{command: ['true']}]}
  steps: [{until: '"type":"Failed"'}, {sleep: 5}]

given-up-after-init:
  what: The init container succeeds, the main one lacks a Secret, and pendingtimeout gives up. The Job's policy fails the Job on any exit 137.
  fault: Workload
  want: [{cause: ConfigError, blame: Workload, container: main}]
  before: [{create: {apiVersion: jobverdict.example.com/v1alpha1, kind: PendingPolicy, metadata: {name: all}, spec: {jobSelector: {}, pending: [{causes: [ConfigError], afterSeconds: 10}]}}}]
  job: {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [137]}}]}}
  pod: {initContainers: [{name: one, command: ['true']}], containers: [{command: ['true'], env: [{name: A, valueFrom: {secretKeyRef: {name: creds, key: token}}}]}]}
  steps: [{until: '"type":"Failed"'}, {sleep: 5}]

given-up-volume-missing:
  what: A volume's Secret does not exist. pendingtimeout learns that from the Events and gives up, and the Job's policy fails the Job on ConfigIssue.
  fault: Workload
  want: [{cause: SandboxNotReady, blame: Workload, job: Failed, reason: PodFailurePolicy}]
  before: [{create: {apiVersion: jobverdict.example.com/v1alpha1, kind: PendingPolicy, metadata: {name: all}, spec: {jobSelector: {}, pending: [{causes: [SandboxNotReady], blame: [Workload], reasons: [FailedMount], afterSeconds: 20, condition: ConfigIssue}]}}}]
  job: {backoffLimit: 6, podFailurePolicy: {rules: [{action: FailJob, onPodConditions: [{type: ConfigIssue}]}]}}
  pod: {volumes: [{name: v, secret: {secretName: creds}}], containers: [{command: ['true'], volumeMounts: [{name: v, mountPath: /v}]}]}
  steps: [{until: '"type":"Failed"'}, {sleep: 5}]

given-up-doomed:
  what: The main container exits 5 and a helper runs on. pendingtimeout stops the Pod, which keeps its cause.
  fault: Workload
  want: [{cause: ExitCode, blame: Workload, container: main, job: Failed}]
  before: [{create: {apiVersion: jobverdict.example.com/v1alpha1, kind: PendingPolicy, metadata: {name: all}, spec: {jobSelector: {}, timeouts: {doomedSeconds: 20}}}}]
  job: {podReplacementPolicy: Failed}
  pod: {containers: [{command: [sh, -c, sleep 3; exit 5]}, {name: helper, command: [sh, -c, 'trap "exit 143" TERM; while :; do sleep 1; done']}]}
  steps: [{until: '"type":"Failed"'}, {sleep: 5}]

given-up-node-dead:
  what: The node stops for good, and its Pod terminates for ever. pendingtimeout fails the Pod by force, and the Job creates another.
  fault: Infrastructure
  want: [{cause: NodeLost, blame: Infrastructure, job: Undecided, pods: '2'}]
  alone: true
  before: [{create: {apiVersion: jobverdict.example.com/v1alpha1, kind: PendingPolicy, metadata: {name: all}, spec: {jobSelector: {}, timeouts: {terminatingSeconds: 10}}}}]
  job: {backoffLimit: 1, podReplacementPolicy: Failed}
  pod: {tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 10}], terminationGracePeriodSeconds: 5, containers: [{command: [sleep, '9999']}]}
  steps: [{until: '"phase":"Running"'}, {guest: sync}, {qemu: stop}, {until: '"phase":"Failed"'}, {until: FailedScheduling}, {sleep: 3}]
  after: [{qemu: system_reset}, {qemu: cont}, {sleep: 20}]

hog-fills-the-disk:
  what: The program fills most of the node's disk, and the kubelet evicts it.
  fault: Either
  want: [{cause: NodePressure}]
  withEvidence: [{cause: NodePressure, blame: Workload}]
  alone: true
  pod:
    terminationGracePeriodSeconds: 3
    containers: [{command: [sh, -c, 'sleep 5; set -- $(df -k / | tail -n 1); busybox fallocate -l $(( ($4 - 100000) * 1024 )) /f; exec sleep 9999']}]
  steps: [{until: '"phase":"Failed"'}, {sleep: 8}]
  after: [{sleep: 45}]

oom-without-limit:
  what: The kernel's OOM killer runs for the whole node, and picks a program that has no memory limit. It is started by a command, because the emulated node hangs when its memory really runs out.
  fault: Either
  want: [{cause: OutOfMemory, blame: Unknown}]
  withEvidence: [{cause: OutOfMemory, blame: Unknown}]
  alone: true
  pod: {containers: [{command: [sh, -c, '(head -c 300000000 /dev/zero; sleep 9999) | tail']}]}
  steps:
  - {until: '"phase":"Running"'}
  - {sleep: 10}
  - {guest: echo f >/proc/sysrq-trigger}
  - {until: '"phase":"Failed"'}
  - {sleep: 15}

# In these gangs, each of three ranks touches a file every second, and exits 1 once a peer has been silent for seven seconds.

gang-crashes:
  what: Rank 1 exits 3 by itself, and the others follow.
  fault: Workload
  gang: {action: Restart, counted: "1", free: "0", pod: job-1-.*, cause: ExitCode}
  job: {completionMode: Indexed, completions: 3, parallelism: 3, backoffLimit: null, backoffLimitPerIndex: 0, podReplacementPolicy: Failed}
  pod:
    volumes: [{name: v, hostPath: {path: /tmp/gang-crashes, type: DirectoryOrCreate}}]
    containers:
    - volumeMounts: [{name: v, mountPath: /v}]
      command: [sh, -c, 'I=$JOB_COMPLETION_INDEX; trap "exit 143" TERM; date +%s >/v/$I; until [ -e /v/0 -a -e /v/1 -a -e /v/2 ]; do sleep 1; date +%s >/v/$I; done; n=0; while sleep 1; do n=$((n+1)); [ $I = 1 -a $n = 15 ] && exit 3; touch /v/$I; for r in 0 1 2; do [ $(( $(date +%s) - $(stat -c %Y /v/$r) )) -gt 7 ] && exit 1; done; done']
  steps:
  - {until: '"ready":3'}
  - {until: '"type":"Failed"'}
  - {sleep: 5}

gang-drained-exits-zero:
  what: Rank 1 is drained, and answers SIGTERM with exit 0. The others follow.
  fault: Infrastructure
  gang: {action: Restart, counted: "0", free: "1", pod: job-1-.*, cause: Drained, avoid: ""}
  alone: true
  job: {completionMode: Indexed, completions: 3, parallelism: 3, backoffLimit: null, backoffLimitPerIndex: 0, podReplacementPolicy: Failed}
  pod:
    volumes: [{name: v, hostPath: {path: /tmp/gang-drained-exits-zero, type: DirectoryOrCreate}}]
    containers:
    - volumeMounts: [{name: v, mountPath: /v}]
      command: [sh, -c, 'I=$JOB_COMPLETION_INDEX; trap "exit 0" TERM; date +%s >/v/$I; until [ -e /v/0 -a -e /v/1 -a -e /v/2 ]; do sleep 1; date +%s >/v/$I; done; n=0; while sleep 1; do n=$((n+1));  touch /v/$I; for r in 0 1 2; do [ $(( $(date +%s) - $(stat -c %Y /v/$r) )) -gt 7 ] && exit 1; done; done']
  steps:
  - {until: '"ready":3'}
  - {sleep: 5}
  - {kubectl: drain node-1 --pod-selector=batch.kubernetes.io/job-completion-index=1}
  - {until: '"type":"Failed"'}
  - {sleep: 5}
  after: [{kubectl: uncordon node-1}]

gang-preempted:
  what: The scheduler preempts one rank for a Pod of higher priority, and the others follow.
  fault: Infrastructure
  gang: {action: Restart, counted: "0", free: "1", cause: Preempted, avoid: ""}
  alone: true
  job: {completionMode: Indexed, completions: 3, parallelism: 3, backoffLimit: null, backoffLimitPerIndex: 0, podReplacementPolicy: Failed}
  pod:
    volumes: [{name: v, hostPath: {path: /tmp/gang-preempted, type: DirectoryOrCreate}}]
    containers:
    - volumeMounts: [{name: v, mountPath: /v}]
      resources: {requests: {cpu: 600m}}
      command: [sh, -c, 'I=$JOB_COMPLETION_INDEX; trap "exit 143" TERM; date +%s >/v/$I; until [ -e /v/0 -a -e /v/1 -a -e /v/2 ]; do sleep 1; date +%s >/v/$I; done; n=0; while sleep 1; do n=$((n+1));  touch /v/$I; for r in 0 1 2; do [ $(( $(date +%s) - $(stat -c %Y /v/$r) )) -gt 7 ] && exit 1; done; done']
  steps:
  - {until: '"ready":3'}
  - {kubectl: create priorityclass urgent --value=1000}
  - {sleep: 5}
  - {create: {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: urgent}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {priorityClassName: urgent, automountServiceAccountToken: false, terminationGracePeriodSeconds: 1, containers: [{name: main, image: 'registry.test:5000/app:1', command: [sleep, '9999'], resources: {requests: {cpu: 500m}}}]}}}}}
  - {until: '"type":"Failed"'}
  - {sleep: 5}
  after: [{kubectl: delete priorityclass urgent}, {sleep: 15}]

gang-evicted:
  what: Something else fills the node's memory for a while. The kubelet evicts a rank, and the others follow.
  fault: Infrastructure
  gang: {action: Restart, counted: "0", free: "1", cause: NodePressure, avoid: node-1}
  alone: true
  job: {completionMode: Indexed, completions: 3, parallelism: 3, backoffLimit: null, backoffLimitPerIndex: 0, podReplacementPolicy: Failed}
  pod:
    volumes: [{name: v, hostPath: {path: /tmp/gang-evicted, type: DirectoryOrCreate}}]
    containers:
    - volumeMounts: [{name: v, mountPath: /v}]
      command: [sh, -c, 'I=$JOB_COMPLETION_INDEX; trap "exit 143" TERM; date +%s >/v/$I; until [ -e /v/0 -a -e /v/1 -a -e /v/2 ]; do sleep 1; date +%s >/v/$I; done; n=0; while sleep 1; do n=$((n+1));  touch /v/$I; for r in 0 1 2; do [ $(( $(date +%s) - $(stat -c %Y /v/$r) )) -gt 7 ] && exit 1; done; done']
  steps:
  - {until: '"ready":3'}
  - {guest: 'mkdir -p /filler; mount -t tmpfs -o size=3G none /filler; fallocate -l $(( $(awk "/MemAvailable/ {print \$2}" /proc/meminfo) - 180000 ))K /filler/f'}
  - {until: '"reason":"Evicted"'}
  - {guest: umount /filler; rmdir /filler}
  - {until: '"type":"Failed"'}
  - {sleep: 5}
  after: [{sleep: 40}]

gang-shut-down:
  what: The node shuts down gracefully, and every rank answers SIGTERM with exit 0.
  fault: Infrastructure
  gang: {action: Restart, counted: "0", free: "1", cause: NodeShutdown, avoid: node-1}
  alone: true
  job: {completionMode: Indexed, completions: 3, parallelism: 3, backoffLimit: null, backoffLimitPerIndex: 0, podReplacementPolicy: Failed}
  pod:
    volumes: [{name: v, hostPath: {path: /tmp/gang-shut-down, type: DirectoryOrCreate}}]
    containers:
    - volumeMounts: [{name: v, mountPath: /v}]
      command: [sh, -c, 'I=$JOB_COMPLETION_INDEX; trap "exit 0" TERM; date +%s >/v/$I; until [ -e /v/0 -a -e /v/1 -a -e /v/2 ]; do sleep 1; date +%s >/v/$I; done; n=0; while sleep 1; do n=$((n+1));  touch /v/$I; for r in 0 1 2; do [ $(( $(date +%s) - $(stat -c %Y /v/$r) )) -gt 7 ] && exit 1; done; done']
  steps:
  - {until: '"ready":3'}
  - {sleep: 5}
  - {guest: systemd-run --on-active=2 busctl call org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager Reboot b false}
  - {until: '"reason":"Rebooted"'}
  - {sleep: 20}

given-up-from-the-image:
  what: The image name is malformed. pendingtimeout is built into an image, runs on the node from its own Deployment, and gives up on the Pod.
  fault: Workload
  alone: true
  want: [{job: Failed}]
  printed: successfully rolled out.* INFO DeletedStuckPod
  before:
  - {controller: pause}
  # The node's Pods have no route to the control plane, so this one shares the node's network.
  - shell: |
      crane registry serve --address 127.0.0.1:5001 >/dev/null 2>&1 &
      trap "kill $!" EXIT
      ./image pendingtimeout 127.0.0.1:5001/pendingtimeout:lab >/dev/null 2>&1
      kubectl create namespace jobverdict
      kubectl create configmap access -n jobverdict --from-literal=config='{kind: Config, apiVersion: v1, current-context: lab,
        contexts: [{name: lab, context: {cluster: lab, user: lab}}],
        clusters: [{name: lab, cluster: {server: "https://10.0.2.2:6443", insecure-skip-tls-verify: true}}],
        users: [{name: lab, user: {tokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token}}]}'
      kubectl apply -k pendingtimeout >/dev/null 2>&1
      kubectl patch deployment pendingtimeout -n jobverdict -p 'spec: {strategy: {type: Recreate, rollingUpdate: null}, template: {spec: {
        hostNetwork: true, volumes: [{name: access, configMap: {name: access}}], containers: [{name: controller,
        image: "registry.test:5001/pendingtimeout:lab", volumeMounts: [{name: access, mountPath: /access}],
        args: [-kubeconfig=/access/config, -leader-election-namespace=jobverdict, "-health-probe-bind-address=127.0.0.1:8081", -metrics-secure],
        livenessProbe: {httpGet: {host: 127.0.0.1}, timeoutSeconds: 30}, readinessProbe: {httpGet: {host: 127.0.0.1}, timeoutSeconds: 30}}]}}}' >/dev/null
      kubectl rollout status deployment/pendingtimeout -n jobverdict --timeout 5m
  - create:
      apiVersion: jobverdict.example.com/v1alpha1
      kind: PendingPolicy
      metadata: {name: all}
      spec: {jobSelector: {}, pending: [{causes: [InvalidImageName], afterSeconds: 5}]}
  pod: {containers: [{image: 'Not::Valid'}]}
  steps:
  - {until: '"type":"Failed"'}
  - {shell: 'kubectl logs deployment/pendingtimeout -n jobverdict | grep DeletedStuckPod'}
  after: [{shell: kubectl delete deployment pendingtimeout -n jobverdict}, {controller: resume}]
