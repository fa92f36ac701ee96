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
        description: Training holds rules.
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
              Rules say what a Job's own spec cannot. They are plain API types that drop
              into a CRD. All but pending bind only a caller that runs the Job itself; beside
              the stock Job controller, set pending alone.
            properties:
              backoff:
                description: Backoff replaces Kubernetes' delay before a failed Pod
                  is replaced.
                properties:
                  baseSeconds:
                    description: BaseSeconds is the first delay. It is 10 if unset.
                    format: int32
                    minimum: 1
                    type: integer
                  maxSeconds:
                    description: MaxSeconds is the longest delay. It is 600 if unset.
                    format: int32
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
                  and a failure that none matches counts. They need a result to judge, so
                  having any makes a deleted Pod wait for its terminal phase.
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
                        reads the 137 that the kubelet invents, nor a sidecar that is neither at
                        fault nor named in containers.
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
                  required:
                  - action
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              maxIgnored:
                description: |-
                  MaxIgnored caps the free retries: one more ignored failure fails the Job
                  with reason MaxIgnoredExceeded. If unset, there is no cap.
                format: int32
                minimum: 0
                type: integer
              pending:
                description: Pending says when to give up on a Pod that has not started.
                  The first match wins.
                items:
                  description: |-
                    PendingRule gives up on a Pending Pod whose cause has lasted too long. All its
                    matchers must hold.
                  properties:
                    afterSeconds:
                      description: AfterSeconds is how long the cause must last.
                      format: int32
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
                    name:
                      description: Name shows in verdicts and messages. It must be
                        unique in the list.
                      maxLength: 63
                      pattern: ^[A-Za-z]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                      type: string
                  required:
                  - afterSeconds
                  - causes
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
