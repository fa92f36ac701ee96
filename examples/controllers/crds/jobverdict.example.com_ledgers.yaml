---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: ledgers.jobverdict.example.com
spec:
  group: jobverdict.example.com
  names:
    kind: Ledger
    listKind: LedgerList
    plural: ledgers
    singular: ledger
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.workload.kind
      name: Kind
      type: string
    - jsonPath: .status.workload.name
      name: Workload
      type: string
    - jsonPath: .status.maxCounted
      name: Budget
      type: integer
    - jsonPath: .status.counted
      name: Counted
      type: integer
    - jsonPath: .status.free
      name: Free
      type: integer
    - jsonPath: .status.incidents[0].cause
      name: Cause
      type: string
    - jsonPath: .status.incidents[0].blame
      name: Blame
      type: string
    - jsonPath: .status.incidents[0].node
      name: Node
      type: string
    - jsonPath: .status.lostGPUHours
      name: Lost-GPU-Hours
      type: string
    - jsonPath: .status.incidents[0].at
      name: Last
      type: date
    - jsonPath: .status.incidents[0].summary
      name: Summary
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Ledger is the record of one workload's incidents. The controller ledger makes it at the first incident, and deletes
          it seven days after the workload. It has no spec, because the budget is an annotation on the workload.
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
          status:
            description: Status is no subresource, so that a Ledger never exists without
              its first incident.
            properties:
              byBlame:
                additionalProperties:
                  format: int32
                  type: integer
                description: 'ByBlame is how many incidents there were with each blame:
                  Workload, Infrastructure or Unknown.'
                maxProperties: 16
                type: object
              counted:
                description: Counted is how many incidents were at the workload's
                  cost. For a CronJob it is the sum of all runs.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              free:
                description: Free is how many incidents cost the workload nothing.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              incidents:
                description: Incidents are the last 20, with the newest first. There
                  are fewer only if 20 would not fit.
                items:
                  description: Entry is one incident in the books.
                  properties:
                    at:
                      description: At is when the first Pod failed.
                      format: date-time
                      type: string
                    blame:
                      description: Blame says whose fault that was.
                      type: string
                    cause:
                      description: Cause is the kind of the culprit's trouble, such
                        as ExitCode or Preempted.
                      type: string
                    charge:
                      description: Charge is what the incident cost the workload.
                      type: string
                    culprit:
                      description: Culprit names the Pod whose trouble came first.
                      type: string
                    exitCode:
                      description: ExitCode is that of the culprit's container.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    followers:
                      description: Followers is how many other Pods the incident brought
                        down.
                      format: int32
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    lostDeviceSeconds:
                      additionalProperties:
                        format: int64
                        type: integer
                      description: LostDeviceSeconds is what this incident cost.
                      maxProperties: 8
                      type: object
                    node:
                      description: Node is where the culprit ran.
                      type: string
                    run:
                      description: Run names the Job of a CronJob that had the incident.
                        It is empty for other workloads.
                      type: string
                    scope:
                      description: Scope is how far a fault of the infrastructure
                        reached.
                      type: string
                    summary:
                      description: Summary says what happened in a sentence or two.
                      type: string
                    symptom:
                      description: Symptom is what the culprit's last output said
                        went wrong.
                      type: string
                  required:
                  - at
                  - blame
                  - cause
                  - charge
                  - summary
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
              lastUpdateTime:
                description: LastUpdateTime is when the books were last written.
                format: date-time
                type: string
              lostDeviceSeconds:
                additionalProperties:
                  format: int64
                  type: integer
                description: LostDeviceSeconds is what all the incidents cost, for
                  each resource such as nvidia.com/gpu.
                maxProperties: 8
                type: object
              lostGPUHours:
                description: LostGPUHours is for people. It is the part of lostDeviceSeconds
                  whose resources have "gpu" in their names.
                type: string
              maxCounted:
                description: |-
                  MaxCounted is the budget that the workload had when the books were last changed. It is unset if there was none.
                  Each run of a CronJob has that budget to itself.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              memory:
                description: Memory is all else that must be remembered. It is opaque,
                  and begins with a format version.
                maxLength: 30720
                type: string
              workload:
                description: Workload is the highest owner, such as a Job, a JobSet
                  or a CronJob.
                properties:
                  apiVersion:
                    description: API version of the referent.
                    type: string
                  fieldPath:
                    description: |-
                      If referring to a piece of an object instead of an entire object, this string
                      should contain a valid JSON/Go field access statement, such as desiredState.manifest.containers[2].
                      For example, if the object reference is to a container within a pod, this would take on a value like:
                      "spec.containers{name}" (where "name" refers to the name of the container that triggered
                      the event) or if no container name is specified "spec.containers[2]" (container with
                      index 2 in this pod). This syntax is chosen only to have some well-defined way of
                      referencing a part of an object.
                    type: string
                  kind:
                    description: |-
                      Kind of the referent.
                      More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
                    type: string
                  name:
                    description: |-
                      Name of the referent.
                      More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                    type: string
                  namespace:
                    description: |-
                      Namespace of the referent.
                      More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/namespaces/
                    type: string
                  resourceVersion:
                    description: |-
                      Specific resourceVersion to which this reference is made, if any.
                      More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#concurrency-control-and-consistency
                    type: string
                  uid:
                    description: |-
                      UID of the referent.
                      More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#uids
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              workloadGoneTime:
                description: WorkloadGoneTime is when the controller noticed that
                  the workload was gone.
                format: date-time
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources: {}
