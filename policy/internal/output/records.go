package output

import (
	"cmp"
	"strings"
)

// This file is the second stage. It groups the lines into records, such as a traceback with its chain.

// kind is what a record is.
type kind uint8

const (
	// wrapper says only that something else has failed, as a launcher's epilogue does.
	wrapper kind = iota
	// sideError is that of a helper thread, a shutdown hook or a tool that only cleans up.
	sideError
	// mention is a line of no known shape that has the words of a failure.
	mention
	// logged is a complaint, or an exception that was caught and printed.
	logged
	// signal says that a worker was ended by a signal.
	signal
	// crash is an exception that nothing caught, or a failed test.
	crash
)

// record is one error, with what was printed between it and the next one.
type record struct {
	said
	kind kind
	tag  string
	// isFinal means that its process cannot have gone on after it.
	isFinal bool
	// reasons is how many more lines may give its reason.
	reasons int
	after   gap
}

// gap counts the lines between two records.
type gap struct {
	// others counts the lines that say nothing, and sinceRetry those of them that came after a line about trying again.
	others, sinceRetry int
	// progress has three points for a line of progress, and one for each drawing of a bar.
	progress              int
	hasRetry, hasRecovery bool
}

const (
	// mostScanned is how many lines from the end are searched for phrases, even if they have no known shape.
	mostScanned = page + farewell
	// mostReasons is how many lines after an error may give its reason.
	mostReasons = 8
)

// shaped is a line with its shape.
type shaped struct {
	line
	shape     shape
	isScanned bool
}

// grouper turns lines into records.
// Its room is fixed, so that reading an ordinary termination message allocates nothing.
type grouper struct {
	records [48]record
	count   int
	// workers has the state of each tag, because the lines of several workers can be mixed.
	workers       [16]worker
	isInRootCause bool
}

// worker is what the lines so far have said about the next line of one tag.
type worker struct {
	tag string
	// latest is the number of its last record, from 1. It is zero if it has none.
	latest int
	// previous is the shape of its last line that was no frame. isRetrying is set if that line said that it tries again.
	previous           shape
	isRetrying         bool
	traceback          traceback
	isChained, isAside bool
}

type traceback struct {
	// isOpen means that it has begun, and has not yet come to its exception.
	isOpen bool
	// isCaught means that a logger printed it, or that its outermost frame is within the program.
	isCaught                      bool
	isRetried, isFinal, hasFrames bool
}

func (g *grouper) group(text string) {
	text = text[startOfWhatMatters(text):]
	scannedFrom := startOfLast(text, mostScanned)
	for offset, l := range linesOf(text) {
		g.take(g.workerOf(l.tag), &shaped{l, shapeOf(&l), offset >= scannedFrom})
	}
}

// startOfWhatMatters leaves out the lines before the first error, unless they are among the last.
// That spares most of the work.
func startOfWhatMatters(text string) int {
	start := startOfLast(text, mostScanned)
	for _, sign := range [...]string{"Traceback (", "rror", "RROR", "Exception", "panic", "FAIL", "Fatal"} {
		if at := strings.Index(text[:start], sign); at >= 0 {
			start = startOfLast(text[:at+1], 2)
		}
	}
	return start
}

// workerOf lets the workers share the last place once there are too many.
func (g *grouper) workerOf(tag string) *worker {
	for i := range g.workers {
		// The first place is that of the lines with no tag.
		if w := &g.workers[i]; w.tag == tag || (i > 0 && w.tag == "") {
			w.tag = tag
			return w
		}
	}
	return &g.workers[len(g.workers)-1]
}

// numbered returns the record with that number, or nil for zero.
func (g *grouper) numbered(number int) *record {
	if number == 0 {
		return nil
	}
	return &g.records[number-1]
}

// push makes room in the middle if it has to, because the first and the last errors of a cascade tell most.
func (g *grouper) push(w *worker, r record) {
	if middle := len(g.records) / 2; g.count == len(g.records) {
		g.records[middle-1].after = g.records[middle-1].after.then(g.records[middle].after)
		g.count = middle + copy(g.records[middle:], g.records[middle+1:])
		for i := range g.workers {
			if g.workers[i].latest > middle {
				g.workers[i].latest--
			}
		}
	}
	g.records[g.count] = r
	g.count++
	w.latest = g.count
}

func (g *grouper) take(w *worker, l *shaped) {
	if g.isInRootCause && l.isIndented && l.shape == plain && (isCrash(l.text) || strings.HasPrefix(l.text, "exitcode")) {
		g.add(w, l, crash)
		return
	}
	switch l.shape {
	case frame:
		w.takeFrame(l)
		return
	case tracebackStart:
		if strings.HasPrefix(l.text, "Original ") && w.latest > 0 { // A loader passes on the error of its worker.
			g.numbered(w.latest).kind = wrapper
		}
		// PyTorch puts the rank only before a traceback that nothing has caught.
		w.traceback = traceback{
			isOpen: true, isCaught: w.previous == complaint, isRetried: w.isRetrying, isFinal: strings.HasPrefix(l.tag, "[rank"),
		}
	case chainLink:
		w.isChained = true
	case aside:
		w.isAside = true
		if strings.HasPrefix(l.text, `Exception in thread "`) { // Java has the exception on the same line.
			g.add(w, l, crash)
		}
	case rootCause:
		g.isInRootCause = true
	case progress, bar:
		g.noteProgress(l)
	default:
		if l.isIndented && w.traceback.isOpen && l.shape == plain { // It is a line of source code.
			return
		}
		g.takeText(w, l)
	}
	w.previous = l.shape
}

func (w *worker) takeFrame(l *shaped) {
	if !strings.HasPrefix(l.text, `File "`) {
		return
	}
	t := &w.traceback
	if t.isOpen && !t.hasFrames { // Otherwise its first lines have been cut off.
		isOfModule := strings.Contains(l.text, "runpy") // python -m flushes its buffered output after the traceback.
		t.isFinal = t.isFinal || isOfModule
		t.isCaught = !t.isFinal && (t.isCaught || !strings.HasSuffix(l.text, "<module>"))
	}
	t.isOpen, t.hasFrames = true, true
}

func (g *grouper) takeText(w *worker, l *shaped) {
	class, rest := cutClass(l.text)
	endsTraceback := w.traceback.isOpen && class != "" && (rest == "" || rest[0] == ':' || rest[0] == '(')
	switch {
	case endsTraceback, l.shape == exception, l.shape == failedTest:
		g.add(w, l, crash)
	case l.shape == causedBy && w.latest > 0:
		outer := g.numbered(w.latest)
		outer.adopt(rootOf(read(l.text, true), outer.said, true))
	case l.shape == complaint, l.shape == causedBy:
		g.add(w, l, logged)
	default:
		g.takeOther(w, l)
	}
}

// takeOther is for a line that is no error by its shape.
// It may give the reason of the last error, or have a telling phrase.
func (g *grouper) takeOther(w *worker, l *shaped) {
	if !l.isIndented {
		w.traceback = traceback{}
	}
	last := g.numbered(w.latest)
	mayBeReason := last != nil && w.latest == g.count && last.reasons > 0 && l.shape == plain
	if !mayBeReason && (!l.isScanned || l.isIndented) {
		g.noteOther(l, 0)
		return
	}
	s := read(l.text, false)
	w.isRetrying = s.hints.has(ofRetry)
	switch {
	case mayBeReason && last.takeReason(s, l):
	case l.isIndented:
	case s.isTelling(l.shape):
		g.add(w, l, mention)
	default:
		g.noteOther(l, s.hints)
	}
}

// takeReason lets a line after an error speak for it, if the error is only a heading or names no cause.
func (r *record) takeReason(s said, l *shaped) (isTaken bool) {
	r.reasons--
	isTaken = r.isHeading || (r.isVague && !s.isVague && s.role != epilogue && s.isTelling(plain) && r.after.others == 0)
	if isTaken && l.text != "Caused by:" {
		s.symptom = cmp.Or(s.symptom, r.symptom)
		r.adopt(s)
	}
	return isTaken
}

// adopt makes a wrapper the error that it wraps, if that names a cause.
// A signal names none here, because a launcher lists the workers that it has itself ended.
func (r *record) adopt(s said) {
	if r.kind == wrapper && (s.isVague || s.role == signalled) {
		return
	}
	if r.said = s; r.kind == wrapper {
		r.kind = crash
	}
}

func (g *grouper) add(w *worker, l *shaped, k kind) {
	// The JVM prints an exception with no opening only if it was caught and logged.
	isLogged := w.previous == complaint || (w.previous == warning && hasAnyPrefix(l.text, "java.", "org.", "com.", "io."))
	t := cmp.Or(w.traceback, traceback{isCaught: isLogged, isRetried: w.isRetrying})
	r := record{said: read(l.text, k == crash), kind: k, tag: l.tag, reasons: mostReasons}
	r.isFinal = k == crash && t.isFinal
	r.isHeading = r.isHeading || (l.shape == failedTest && strings.HasPrefix(l.text, "---"))
	switch {
	case r.role == epilogue:
		r.kind = wrapper
	case w.isAside, hasAnyPrefix(l.text, "rm: ", "rmdir: ", "umount: ", "kill: "):
		r.kind = sideError
	case r.role == signalled && !t.isOpen:
		r.kind = signal
	case k == crash && t.isCaught && l.shape != failedTest:
		r.kind = logged
	case r.role == fatal:
		r.kind = crash
	}
	r.after.hasRetry = k == crash && r.kind == logged && t.isRetried
	isHarmless := k != crash && r.hints.has(ofHarmless) && !r.hints.has(ofFatal)
	switch {
	case isHarmless:
		g.noteOther(l, ofRetry)
	case w.isChained && w.latest > 0:
		inner := g.numbered(w.latest)
		r.adopt(rootOf(inner.said, r.said, false))

		if inner.kind == sideError {
			r.kind = sideError
		}
		*inner = r
	default:
		g.push(w, r)
	}
	*w = worker{tag: w.tag, latest: w.latest, isRetrying: isHarmless}
}

func (g *grouper) noteProgress(l *shaped) {
	r := g.numbered(g.count)
	if r == nil {
		return
	}
	r.reasons = 0
	switch {
	case l.tag != r.tag: // Another worker goes on for a moment.
	case l.shape == bar:
		r.after.progress++
	default:
		r.after.progress += 3
	}
}

func (g *grouper) noteOther(l *shaped, h hints) {
	if g.count == 0 || l.isIndented {
		return
	}
	after := &g.numbered(g.count).after
	after.others++
	after.hasRecovery = after.hasRecovery || (h.has(ofRecovery) && !h.has(ofFailure))
	switch {
	case h.has(ofRetry):
		after.hasRetry, after.sinceRetry = true, 0
	case h.has(ofFailure | ofFatal):
		after.hasRetry = false
	default:
		after.sinceRetry++
	}
}
