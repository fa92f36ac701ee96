// Package finishtime says when a Pod or a Job ended.
//
// A Pod has no field for that. Its containers may lack an end time, its sidecars
// end after its app containers, and a Pod that the kubelet refused has no
// containers at all. Use [Pod] to show or store a finish time, and [ForBackoff]
// to delay a retry exactly as Kubernetes does. Neither ever falls back on the
// current time, so the same object always gives the same answer.
package finishtime

import "time"

// Finish is an end time and where it was read. The zero value means "not finished".
type Finish struct {
	Time   time.Time
	Source Source
}

// Source is the part of an object that a finish time came from.
type Source string

// The sources of a Pod's finish time, from the most to the least exact.
const (
	// AppContainer is the end of the last app container.
	AppContainer Source = "AppContainer"
	// Sidecar is the end of a restartable init container that outlived the others.
	Sidecar Source = "Sidecar"
	// InitContainer is the end of an ordinary init container. [ForBackoff] never reads it.
	InitContainer Source = "InitContainer"
	// ReadyCondition is when Ready turned False: near the start, if the Pod was never ready.
	ReadyCondition Source = "ReadyCondition"
	// Deletion is when the Pod's deletion was asked for.
	Deletion Source = "Deletion"
	// Creation is the creation time, the last resort for a Pod or a Job.
	Creation Source = "Creation"
)

// The sources of a Job's finish time.
const (
	// JobCondition is when Complete or Failed turned True.
	JobCondition Source = "JobCondition"
	// CompletionTime is status.completionTime, read only if the condition has no time.
	CompletionTime Source = "CompletionTime"
)
