pending:
- {name: bad-image, causes: [InvalidImageName], afterSeconds: 60, condition: ConfigIssue}
- {name: no-image, causes: [ImagePull], afterSeconds: 3600}
- {name: no-room, causes: [Unschedulable], afterSeconds: 7200}
failures:
- {name: oom, causes: [OutOfMemory], containers: [trainer], action: FailJob}
- {name: not-ours, blame: [Infrastructure], action: Ignore}
maxIgnored: 50
backoff: {baseSeconds: 5, maxSeconds: 120, skipIgnored: true}
