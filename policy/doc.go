// Package policy says what happens to a Job and to each of its Pods, why, and
// when to look again.
//
// [EvaluateJob] and [EvaluatePod] give the Kubernetes Job controller's own
// answers, with its reasons and messages. For the answers that Kubernetes lacks,
// such as giving up on a Pod whose image will never arrive or failing a Job on
// an OOM kill, make an [Evaluator] from [Rules]. To run a Job yourself, see
// package plan.
//
// Every function is pure: time is an argument, arguments are never changed, and
// neither the order of the Pods nor a Pod listed twice makes a difference. No
// object causes a panic, and unset fields read as the API server would default them.
//
// # Whose Pods
//
// A Job with a UID owns the Pods that name it as their controller. Others are
// counted as foreign and otherwise left out, so it is safe to pass a whole namespace.
//
// A Job without a UID is a stand-in: a spec that an operator or a test makes up
// for Pods that it runs itself. Every Pod given is its own and is counted as it
// stands, finalizer or not, together with what [Memory] has seen of Pods now gone.
// Leave its status empty, except for a startTime if it has a deadline. Pods are
// told apart by UID or, if they have none, by namespace and name.
package policy
