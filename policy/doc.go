// Package policy says what happens to a Job and to each of its Pods, why, and
// when to look again.
//
// [EvaluateJob] and [EvaluatePod] give the Kubernetes Job controller's own
// answers, with its reasons and messages. Kubernetes has no answer to some
// questions, such as when to give up on a Pod whose image will never arrive. For
// those, make an [Evaluator] from [Rules].
//
// # The four doors
//
// Most callers need only one function, which is in a package below this one. Each is one call that returns every write.
//
//   - [github.com/jobverdict/jobverdict/policy/diagnose.Job] is for watching a Job. It says what is wrong, and whose
//     fault that is.
//   - [github.com/jobverdict/jobverdict/policy/plan.Beside] is for giving up on stuck Pods, beside the stock Job
//     controller.
//   - [github.com/jobverdict/jobverdict/policy/plan.Next] is for running a Job yourself.
//   - [github.com/jobverdict/jobverdict/policy/gang.Next] is for running a gang of Pods that live and die together.
//
// # Promises
//
// Every function is pure. Time is an argument, and arguments are never changed.
// The order of the Pods makes no difference, and neither does a Pod that is listed
// twice. No object causes a panic. Unset fields read as the API server would default them.
//
// # Giving up on a Pod
//
// A stall is what keeps a Pending Pod from starting, such as a failing pull. A
// pending rule limits how long a stall may last. When the time is up, the caller
// first marks the Pod with the condition PendingTimeout, and then deletes it. The
// Pod fails, and the Job's own policy decides what follows. The function plan.Beside
// returns these writes for a whole Job. [Evaluator.Pod] gives the [Action] for one Pod.
//
// # Whose Pods
//
// A Job with a UID owns the Pods that name it as their controller. Others are only
// counted as foreign, so it is safe to pass a whole namespace.
//
// A Job without a UID is a stand-in: a spec that an operator or a test makes up
// for Pods that it runs itself. Every Pod that is given belongs to it, and is counted
// whether or not it has a finalizer. Its Memory keeps the results of Pods that are
// gone, and its outcome once it has one. Leave its status empty, except for a startTime
// if it has a deadline. Pods are told apart by UID or, if they have none, by namespace and name.
package policy
