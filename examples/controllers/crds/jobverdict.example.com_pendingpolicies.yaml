---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: pendingpolicies.jobverdict.example.com
spec:
  group: jobverdict.example.com
  names:
    kind: PendingPolicy
    listKind: PendingPolicyList
    plural: pendingpolicies
    singular: pendingpolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.dryRun
      name: Dry run
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Accepted")].status
      name: Accepted
      type: string
    - jsonPath: .status.conditions[?(@.type=="Shadowed")].status
      name: Shadowed
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          PendingPolicy sets timeouts for the stuck Pods of the Jobs that it selects in its namespace.
          If several select a Job, the first by name applies. Dry runs are not in that order, and all of them run beside it.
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
            description: PendingPolicySpec says which Jobs, and under which rules.
            properties:
              dryRun:
                description: DryRun reports in Events what would be done, and touches
                  no Pod.
                type: boolean
              jobSelector:
                description: JobSelector picks Jobs by their labels. An empty one
                  picks all in the namespace.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              pending:
                description: Pending are the rules. The first match wins. If there
                  are none, the library's default rules apply.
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
                description: Timeouts limit a Pod's whole start, a doomed Pod, and
                  a Pod that terminates on a dead node.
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
              whenJobWouldFail:
                description: |-
                  WhenJobWouldFail says how much giving up on Pods may cost their Job. If it is unset, then while
                  the Job has running Pods, stalls that are not the workload's fault may use only half of its retries.
                enum:
                - Proceed
                - HoldBack
                type: string
            required:
            - jobSelector
            type: object
          status:
            description: PendingPolicyStatus says whether the policy is in force.
            properties:
              conditions:
                description: |-
                  Conditions has Accepted and Shadowed. While Accepted is False, the policy acts on nothing.
                  Shadowed names the policies that come first and take its Jobs.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              pending:
                description: 'Pending has the rules that are in force: the policy''s
                  own, or else the default ones.'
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
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
