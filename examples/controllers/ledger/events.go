package main

import (
	"fmt"
	"hash/crc32"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/apicall"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// announce writes an Event for each entry, with the reason FreeIncident, CountedIncident or FinalIncident.
func (k *keeper) announce(owner *corev1.ObjectReference, entries []workload.Entry) {
	for _, entry := range slices.Backward(entries) {
		eventType := corev1.EventTypeWarning
		if entry.Charge == workload.Free {
			eventType = corev1.EventTypeNormal
		}
		// Events that relate to different objects are not merged into one series.
		culprit := &corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: owner.Namespace, Name: entry.Culprit}
		k.events.Eventf(owner, culprit, eventType, string(entry.Charge)+"Incident", "Enter", "%s", entry.Summary)
	}
}

// warn gives each warning once for each workload.
func (k *keeper) warn(owner *corev1.ObjectReference, reason, note string) {
	key := string(owner.UID) + note
	if _, wasGiven := k.warned.Get(key); wasGiven {
		return
	}
	k.warned.Add(key, nil)
	// Events with the same action would be merged into one series, which keeps only the first note.
	action := fmt.Sprintf("Check-%08x", crc32.ChecksumIEEE([]byte(note)))
	k.events.Eventf(owner, nil, corev1.EventTypeWarning, reason, action, "%s", apicall.FitNote(note))
}
