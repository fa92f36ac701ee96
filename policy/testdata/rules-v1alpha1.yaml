# Every key that the first release had. Never change this file: users have stored rules like these.
pending:
- {name: bad-image, causes: [InvalidImageName, ImagePull], blame: [Workload], containers: [main], afterSeconds: 60, condition: ConfigIssue}
- {causes: [Unschedulable, NodeSilent, SandboxNotReady, Starting, ImagePull, ConfigError, RuntimeError, CrashLoop], afterSeconds: 2147483647}
failures:
- {name: out-of-memory, causes: [OutOfMemory], containers: [main], action: FailJob}
- {name: flaky.gpu_1, exitCodes: {operator: In, values: [3, 1]}, messageRegex: "uncorrectable (ECC|Xid)", action: Ignore}
- {podConditions: [{type: DisruptionTarget, status: "True", reason: PreemptionByScheduler}], blame: [Infrastructure], action: Ignore}
- {exitCodes: {operator: NotIn, values: [1]}, causes: [ExitCode], action: FailIndex}
- causes: [StartError, StorageLimit, PodDeadline, AdmissionRejected, NodePressure, NodeShutdown, NodeLost, Preempted, Drained, TaintEviction, Disrupted, Deleted, Unexplained]
  blame: [Workload, Infrastructure, Unknown]
  action: Count
maxIgnored: 50
backoff: {baseSeconds: 5, maxSeconds: 120, skipIgnored: true}
