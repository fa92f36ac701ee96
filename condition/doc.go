// Package condition answers what a controller asks of conditions: does this Pod
// or Job have one, how do I set it, why was this Pod disrupted, and is the
// rollout of this Deployment, StatefulSet or DaemonSet really over.
//
// No function changes its arguments, so objects from an informer cache are safe
// to pass. A nil object has no conditions.
package condition
