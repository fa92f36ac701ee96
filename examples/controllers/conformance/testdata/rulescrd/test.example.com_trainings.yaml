---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: trainings.test.example.com
spec:
  group: test.example.com
  names:
    kind: Training
    listKind: TrainingList
    plural: trainings
    singular: training
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Training holds rules, and the state of a gang.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: |-
              Rules say what a Job's own spec cannot. They are plain API types that can be a field of a CRD.

              Only pending, timeouts and whenJobWouldFail work beside the stock Job controller. The others take
              effect only if your controller runs the Job.
            properties:
              backoff:
                description: Backoff replaces Kubernetes' delay before a failed Pod
                  is replaced.
                properties:
                  baseSeconds:
                    description: BaseSeconds is the first delay. It is 10 if unset.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  maxSeconds:
                    description: MaxSeconds is the longest delay. It is 600 if unset.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  skipIgnored:
                    description: |-
                      SkipIgnored keeps ignored failures from adding a delay. In Kubernetes they
                      do, so that draining three Pods costs 40 seconds.
                    type: boolean
                type: object
              failures:
                description: |-
                  Failures are tried after the Job's own podFailurePolicy. The first match wins,
                  and a failure that none matches counts. If one of them has exitCodes, a deleted Pod
                  is not counted until it has ended, unless the Job has a backoffLimitPerIndex.
                items:
                  description: |-
                    FailureRule says what a failed Pod means for its Job. It needs at least one
                    matcher, and all that it has must hold.
                  properties:
                    action:
                      description: Action is as in a podFailurePolicy. FailIndex acts
                        as Count in a Job without backoffLimitPerIndex.
                      enum:
                      - Count
                      - Ignore
                      - FailIndex
                      - FailJob
                      type: string
                    blame:
                      description: Blame must include the blame of the Pod's cause.
                      items:
                        description: |-
                          Blame is whose fault a cause is. Later releases may be able to place a blame
                          that is Unknown today.
                        enum:
                        - Workload
                        - Infrastructure
                        - Unknown
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    causes:
                      description: Causes must include the kind of the Pod's cause.
                      items:
                        description: Kind is a class of causes. Later releases may
                          add kinds.
                        enum:
                        - Unschedulable
                        - NodeSilent
                        - SandboxNotReady
                        - Starting
                        - InvalidImageName
                        - ImagePull
                        - ConfigError
                        - RuntimeError
                        - CrashLoop
                        - ExitCode
                        - OutOfMemory
                        - StartError
                        - StorageLimit
                        - PodDeadline
                        - AdmissionRejected
                        - NodePressure
                        - NodeShutdown
                        - NodeLost
                        - Preempted
                        - Drained
                        - TaintEviction
                        - Disrupted
                        - Deleted
                        - Unexplained
                        - ProbeFailed
                        - HookFailed
                        - NodeFault
                        - Unresponsive
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    containers:
                      description: |-
                        Containers must include the container at fault or, if the rule has
                        exitCodes, one that exited so.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    exitCodes:
                      description: |-
                        ExitCodes must hold for some container. Unlike a podFailurePolicy, it never
                        reads an exit code that the kubelet or the runtime invents. It reads a sidecar
                        only if that is at fault or is named in containers.
                      properties:
                        operator:
                          description: Operator is In or NotIn.
                          enum:
                          - In
                          - NotIn
                          type: string
                        values:
                          description: Values are the codes, in any order.
                          items:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                          maxItems: 255
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - operator
                      - values
                      type: object
                    messageRegex:
                      description: |-
                        MessageRegex, in RE2 syntax, must match somewhere in the cause's message or
                        in the termination message of the container that exitCodes holds for.
                      maxLength: 1024
                      type: string
                    name:
                      description: |-
                        Name must be unique in the list. A Job that the rule fails gets the reason
                        PodFailurePolicy_<name>, or the rule's position if it has no name.
                      maxLength: 63
                      pattern: ^[A-Za-z]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                    podConditions:
                      description: PodConditions must include a pattern that one of
                        the Pod's conditions fits.
                      items:
                        description: PodConditionPattern describes a Pod condition.
                        properties:
                          reason:
                            description: Reason, if set, must be the condition's reason.
                            maxLength: 1024
                            type: string
                          status:
                            description: Status is True if unset.
                            enum:
                            - "True"
                            - "False"
                            - Unknown
                            type: string
                          type:
                            description: Type is the condition's type.
                            type: string
                        required:
                        - type
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    reasons:
                      description: Reasons, if set, must include the reason of the
                        cause, such as OutOfcpu.
                      items:
                        maxLength: 1024
                        minLength: 1
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    signatures:
                      description: Signatures, if set, must include the name of the
                        site's own signature that gave the blame.
                      items:
                        maxLength: 63
                        pattern: ^[A-Za-z]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    symptoms:
                      description: |-
                        Symptoms, if set, must include the symptom that the program's last output shows.
                        A program can print anything, so ignore failures by their symptom only if you trust your programs.
                      items:
                        description: |-
                          Symptom is what a program's last output says went wrong. Later releases may add symptoms.

                          A program can print anything, so a symptom never proves a blame. It can only lower Workload to Unknown.
                          A site that trusts its programs can select on symptoms in a failure rule or in a [MessageSignature].
                        enum:
                        - ProgramError
                        - MissingFile
                        - HostMemory
                        - DeviceMemory
                        - SharedMemory
                        - DeviceFault
                        - DeviceError
                        - DiskFull
                        - StorageError
                        - NetworkError
                        - Killed
                        - PeerLost
                        - AccessDenied
                        - WrongPlatform
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - action
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              freeRetries:
                description: |-
                  FreeRetries limits how many failures the failure rules may ignore. Past that, such a
                  failure counts. What the Job's own podFailurePolicy ignores is left out. If unset, there is no limit.
                properties:
                  base:
                    description: Base is what every Job gets.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  perPod:
                    description: PerPod is added for each Pod that the Job may run
                      at once.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                type: object
              maxIgnored:
                description: |-
                  MaxIgnored is how many failures may be ignored. One more fails the Job,
                  with the reason MaxIgnoredExceeded. If unset, there is no limit.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              pending:
                description: Pending says when to give up on a Pod that has not started.
                  The first match wins.
                items:
                  description: |-
                    PendingRule gives up on a Pending Pod whose cause has lasted too long. All its
                    matchers must hold. It spares a Pod whose main container is running or has succeeded,
                    unless the workload is to blame or the rule names the stuck container.
                  properties:
                    afterSeconds:
                      description: |-
                        AfterSeconds is how long the stall must last. In a rule that selects on
                        blame, reasons, messages or signatures, it is how long those must have matched.
                      format: int32
                      maximum: 2147483647
                      minimum: 1
                      type: integer
                    blame:
                      description: Blame, if set, must include the stall's blame.
                      items:
                        description: |-
                          Blame is whose fault a cause is. Later releases may be able to place a blame
                          that is Unknown today.
                        enum:
                        - Workload
                        - Infrastructure
                        - Unknown
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    causes:
                      description: Causes are the kinds of stall that the rule times.
                      items:
                        description: Kind is a class of causes. Later releases may
                          add kinds.
                        enum:
                        - Unschedulable
                        - NodeSilent
                        - SandboxNotReady
                        - Starting
                        - InvalidImageName
                        - ImagePull
                        - ConfigError
                        - RuntimeError
                        - CrashLoop
                        type: string
                      maxItems: 32
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    condition:
                      description: |-
                        Condition is set on the Pod along with PendingTimeout, for a podFailurePolicy
                        to match. It may not be one that Kubernetes owns.
                      type: string
                    containers:
                      description: Containers, if set, must include the container
                        that is stuck.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    messageRegex:
                      description: MessageRegex, if set, must match somewhere in the
                        message of the cause. Its syntax is RE2.
                      maxLength: 1024
                      type: string
                    name:
                      description: Name shows in verdicts and messages. It must be
                        unique in the list.
                      maxLength: 63
                      pattern: ^[A-Za-z]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                    reasons:
                      description: |-
                        Reasons, if set, must include the reason of the cause, such as FailedMount.
                        ErrImagePull and ImagePullBackOff stand for each other.
                      items:
                        maxLength: 1024
                        minLength: 1
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    signatures:
                      description: Signatures, if set, must include the name of the
                        site's own signature that gave the blame.
                      items:
                        maxLength: 63
                        pattern: ^[A-Za-z]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - afterSeconds
                  - causes
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              timeouts:
                description: Timeouts limit how long a Pod may be in three states.
                  They apply beside the pending rules.
                properties:
                  doomedSeconds:
                    description: |-
                      DoomedSeconds is how long a Pod may keep running after one of its app containers has failed
                      for good. The verdict is then Stop. A Pod whose main container succeeded is never stopped,
                      and neither is one that a rule to restart all containers can still revive.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  startSeconds:
                    description: |-
                      StartSeconds is how long a Pod may stay Pending after it is bound to a node, whatever
                      the causes are. That includes its init containers. The verdict is then MarkPendingFailed.
                      It spares a Pod that has run before, and one whose main container is running or has succeeded.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  terminatingSeconds:
                    description: |-
                      TerminatingSeconds is how long a Pod may stay past its grace period on a Node that has
                      stopped answering. The verdict is then ForceFail. It needs evidence that has the Node.
                      The program may still be running on that node when its replacement starts.
                      It is held back while most Nodes of that Node's zone are not ready.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                type: object
              waitForProof:
                description: |-
                  WaitForProof delays the verdict on a failed Pod that holds a device by up to 35 seconds, if a failure rule would
                  ignore the failure once a node's agent reported a fault. The Pod's action is Wait, and it is not replaced until
                  then. It needs evidence. Without it, the result depends on whether the controller or the agent is faster.
                type: boolean
              whenJobWouldFail:
                description: |-
                  WhenJobWouldFail says how much giving up on Pods may cost their Job.

                  If it is unset, then while the Job has running Pods, a stall is not given up on if that would take the
                  Job or the Pod's index past half of its retries. That does not apply if the workload is to blame,
                  if the Job's podFailurePolicy ignores the Pod, or if a rule on its conditions or its cause asks to fail on it.
                enum:
                - Proceed
                - HoldBack
                type: string
            type: object
          status:
            description: |-
              State is what the caller stores between looks. It fits in the status of a CRD, and every later release reads it.
              Compare States with equality.Semantic.DeepEqual.
            properties:
              advice:
                description: Advice is how the Pods of this attempt should differ
                  from the original spec.
                properties:
                  avoidNodes:
                    description: AvoidNodes names the nodes to stay away from, with
                      the latest to fail last.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  memory:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      Memory has, by the name of a container, the memory limit to give it.
                      For a container that has no limit, it is the request.
                    type: object
                  memoryRequests:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      MemoryRequests has the request that goes with each limit in Memory. The original
                      spec may have neither, because the namespace's LimitRange can fill them in.
                    type: object
                  podMemory:
                    anyOf:
                    - type: integer
                    - type: string
                    description: PodMemory is the memory limit to give the whole Pod,
                      if that was the limit that it hit.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  roles:
                    description: Roles has the advice about memory that applies to
                      only some Pods of a gang.
                    items:
                      description: |-
                        RoleAdvice is advice about memory for only some Pods of a gang, such as its workers and not its launcher.
                        It applies to a spec that has the container, with about the same memory,
                        and that has a GPU if the failed Pod had one.
                      properties:
                        container:
                          description: Container is the name of the container that
                            ran out of memory.
                          type: string
                        hasGPU:
                          description: HasGPU says whether the Pod held a GPU or another
                            accelerator.
                          type: boolean
                        memory:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          description: Memory is as in Advice.
                          type: object
                        memoryRequests:
                          additionalProperties:
                            anyOf:
                            - type: integer
                            - type: string
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                            x-kubernetes-int-or-string: true
                          description: MemoryRequests is as in Advice.
                          type: object
                        original:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Original is the memory that the container's
                            spec gave it before any advice. It is zero if the spec
                            set none.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        podMemory:
                          anyOf:
                          - type: integer
                          - type: string
                          description: PodMemory is as in Advice.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                      required:
                      - container
                      - original
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  softAvoidance:
                    description: |-
                      SoftAvoidance makes staying away from AvoidNodes a preference, and not a requirement.
                      It is set once a Pod has been unschedulable under the advice, until another node fails.
                    type: boolean
                type: object
              attempt:
                description: Attempt numbers the present attempt, from zero. A restart
                  that costs nothing raises only this.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              counted:
                description: Counted is how many restarts were at the workload's cost,
                  less those that have been forgiven.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              free:
                description: Free is how many restarts were free.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              memory:
                description: |-
                  Memory is all else that must be remembered. It is opaque, and begins with a format version.
                  It takes a few kilobytes, and up to 22 bytes for each Pod.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
