package output

// This file is the third stage. It chooses the record that ended the program: not
// one that the program survived, a clean-up after the error, or a wrapper around it.

const (
	// survivingProgress is the points of two lines of progress, or of a bar that is drawn six times.
	survivingProgress = 6
	// farewell is how many lines a program may print after a complaint as it ends. mpirun prints a page after a crash.
	farewell, page = 20, 80
	// closeBy is how many lines may stand between two errors of one mishap.
	closeBy = 3
)

// choose returns nil if no record ended the program. wasKilled says that a signal from outside did end it.
func choose(records []record, wasKilled bool) (best *record) {
	var between gap
	for i := len(records) - 1; i >= 0; i-- {
		earlier := &records[i]
		between = earlier.after.then(between)
		switch {
		case earlier.wasSurvived(&between, best, wasKilled):
			if earlier.kind == crash || between.progress >= survivingProgress {
				return best
			}
		case best == nil || earlier.tellsMoreThan(best, &between):
			best, between = earlier, gap{}
		case earlier.kind != wrapper && earlier.symptom == best.symptom: // Many workers repeat one error.
			between.others = 0
		}
	}
	return best
}

// then joins a gap with the one after it.
func (g gap) then(later gap) gap {
	g.others, g.progress = g.others+later.others, g.progress+later.progress
	g.hasRecovery = g.hasRecovery || later.hasRecovery
	return g
}

// wasSurvived goes by all that was printed between the record and the best one so far, which may be nil.
func (r *record) wasSurvived(between *gap, best *record, wasKilled bool) bool {
	switch {
	case r.isFinal && (best == nil || best.kind != crash || best.tag != r.tag):
		return false
	// A worker's buffered progress is flushed when it exits, which is between its traceback and its launcher's epilogue.
	case r.kind == crash && best != nil && best.kind == wrapper:
		return false
	case between.progress >= survivingProgress, between.others > page:
		return true
	case r.kind == crash, r.kind == signal, r.kind == wrapper:
		return false
	case wasKilled && best == nil && between.others+between.progress > 0 && r.symptom != PeerLost:
		return true
	case between.hasRecovery, between.others > farewell && best == nil:
		return true
	}
	// After the last try, a script says no more than that it gives up.
	return r.after.hasRetry && (r.after.sinceRetry > 1 || (best != nil && !best.isVague && best.symptom != r.symptom))
}

// tellsMoreThan reports whether this record, which was printed earlier,
// is the error and the later one only followed from it.
func (r *record) tellsMoreThan(later *record, between *gap) bool {
	switch {
	case r.kind == wrapper:
		return later.kind == wrapper && later.symptom == "" && r.symptom != ""
	case later.kind == wrapper:
		return r.kind != mention || r.symptom != "" || later.symptom == ""
	case r.kind == sideError: // A thread that dies can leave the main one to fail for lack of it.
		return later.kind != sideError && later.isVague && !r.isVague && r.isOwnTrouble()
	case later.kind == sideError:
		return r.kind != mention
	case r.symptom == DeviceFault && later.symptom != DeviceFault:
		return r.kind != mention || later.isVague || later.mayOnlyFollow() || later.symptom == DeviceError
	case later.symptom == PeerLost && r.symptom == PeerLost:
		return r.kind == crash || later.kind != crash
	case later.mayOnlyFollow():
		return r.isOwnTrouble() && between.others <= 2*farewell
	case r.kind == crash && later.kind == crash:
		return !r.isOfNetwork() && (!r.isVague || later.isVague || gravity(later.symptom) == 0)
	case r.kind == crash: // What comes after it is a clean-up.
		return r.symptom != PeerLost || later.kind == mention || gravity(later.symptom) < gravity(DiskFull)
	case r.kind == signal:
		return later.kind != crash || later.isVague
	case later.kind == crash:
		return later.isVague && between.others <= 1 && gravity(r.symptom) >= gravity(DiskFull)
	case later.kind == mention && r.kind == logged:
		return !r.isVague || later.isVague
	case r.kind == mention && later.kind == logged:
		return later.isVague && !r.isVague && between.others <= closeBy
	}
	// Of several complaints in a row, the first is the cause, unless a later one is graver.
	return between.others <= closeBy &&
		(gravity(r.symptom) > gravity(later.symptom) || (later.symptom == "" && between.others == 0))
}

func (r *record) mayOnlyFollow() bool { return r.symptom == PeerLost || r.kind == signal }

func (r *record) isOfNetwork() bool { return r.symptom == NetworkError || r.symptom == PeerLost }

// isOwnTrouble is true of an error that ends a worker by itself, and that no lost peer brings about.
func (r *record) isOwnTrouble() bool {
	endsItsWorker := r.kind == crash || (r.kind == signal && r.symptom != Killed)
	return gravity(r.symptom) >= gravity(DiskFull) || (endsItsWorker && !r.isOfNetwork()) ||
		(r.kind == signal && !r.isOfNetwork())
}

// gravity orders the symptoms by how likely each is to bring about the lesser ones.
func gravity(s Symptom) int {
	switch s {
	case "", ProgramError:
		return 0
	case MissingFile:
		return 1
	case NetworkError, AccessDenied, PeerLost, Killed:
		return 2
	case DeviceFault:
		return 4
	default:
		return 3
	}
}

// rootOf chooses within a chain of exceptions. prefersInner decides between two that name no cause.
func rootOf(inner, outer said, prefersInner bool) said {
	switch {
	case outer.role == epilogue, outer.isVague && (prefersInner || !inner.isVague):
		return inner
	case gravity(inner.symptom) > max(gravity(outer.symptom), gravity(MissingFile)):
		return inner
	}
	return outer
}
