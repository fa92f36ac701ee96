package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/examples/internal/testtools/corpus"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/plan"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// quiet outlasts the second for which the real controller batches Pod changes.
const quiet = 1500 * time.Millisecond

// twins are one Job run by the real controller and the same Job run by managedjob.
type twins struct {
	real, ours side
	// patience is how long a difference must stand still before it counts.
	patience time.Duration
	// clock dates the events, hours in the past, so that their delays are over.
	clock time.Time

	// evaluator and memory follow managedjob, only to tell when it has nothing left to do.
	evaluator policy.Evaluator
	memory    policy.Memory

	recorded corpus.Story
	verbs    []verb
	bugs     map[bug]bool
	// wedged means that the real controller cannot write its status, so that the story cannot go on.
	wedged bool
}

// errDiffer is wrapped by a difference between the twins, as opposed to a failure of the test itself.
var errDiffer = errors.New("the twins differ")

// live runs a story. It returns the twins even with an error.
func (p *plane) live(ctx context.Context, s story, patience time.Duration) (*twins, error) {
	w := &twins{
		real: side{plane: p, finalizer: batchv1.JobTrackingFinalizer}, ours: side{plane: p, finalizer: managedBy},
		patience: patience, clock: time.Now().Add(-3 * time.Hour).Truncate(time.Second),
		recorded: corpus.Story{Name: s.name, Version: p.version}, bugs: map[bug]bool{},
	}
	err := w.create(ctx, s.job)
	for _, e := range s.events {
		if err == nil {
			err = w.step(ctx, e)
		}
	}
	// A decided Job finishes once its last Pod has stopped.
	for err == nil && !w.over() && len(only(w.ours.state.Pods, isTerminating)) > 0 &&
		len(only(w.ours.state.Pods, isActive)) == 0 {
		err = w.step(ctx, event{verb: end, n: 143})
	}
	return w, err
}

func (w *twins) over() bool {
	return w.wedged || finishtime.Job(w.ours.state.Job).Source != ""
}

func (w *twins) create(ctx context.Context, job *batchv1.Job) (err error) {
	w.evaluator, err = policy.New(policy.Rules{}, policy.WithFinalizer(managedBy))
	if err != nil {
		return err
	}
	for _, s := range []*side{&w.real, &w.ours} {
		s.namespace, err = s.newNamespace(ctx)
		if err != nil {
			return err
		}
		s.state.Job = &batchv1.Job{ObjectMeta: metav1.ObjectMeta{
			Namespace: s.namespace, Name: jobName,
		}, Spec: *job.Spec.DeepCopy()}
		if s == &w.ours {
			s.state.Job.Spec.ManagedBy = new(managedBy)
		}
		if err := s.Create(ctx, s.state.Job); err != nil {
			return err
		}
	}
	return w.settle(ctx, "create")
}

func (w *twins) step(ctx context.Context, e event) error {
	w.clock = w.clock.Add(time.Minute)
	if _, err := w.both(ctx, "break ties", func(s *side) (bool, error) {
		return s.breakTies(ctx, e, w.clock)
	}); err != nil {
		return err
	}
	applied, err := w.both(ctx, e.String(), func(s *side) (bool, error) { return s.apply(ctx, e, w.clock) })
	if applied {
		w.verbs = append(w.verbs, e.verb)
	}
	return err
}

// both does the same to each twin and, if that did anything, waits for them to agree.
func (w *twins) both(ctx context.Context, what string, do func(*side) (bool, error)) (applied bool, err error) {
	if w.over() {
		return false, nil
	}
	applied, realErr := do(&w.real)
	_, oursErr := do(&w.ours)
	if err := errors.Join(realErr, oursErr); err != nil || !applied {
		return false, err
	}
	return true, w.settle(ctx, what)
}

// settle waits until managedjob has nothing left to do and the twins have agreed for a while.
func (w *twins) settle(ctx context.Context, what string) error {
	began := time.Now()
	w.memory = w.evaluator.Observe(w.memory, w.ours.state.Job, w.ours.state.Pods, began)
	var last view
	for since := began; ; time.Sleep(400 * time.Millisecond) {
		v, err := w.look(ctx, w.real.cache)
		if err != nil && time.Since(began) > w.patience {
			return err
		} else if err != nil { // the cache has yet to see a new Job
			continue
		}
		if !slices.Equal(v.versions(), last.versions()) {
			last, since = v, time.Now()
		}
		if time.Since(since) < quiet {
			continue
		}
		c, err := w.compare(v)
		if err != nil {
			return err
		}
		if c.diff != "" && time.Since(since) < w.patience {
			continue
		}
		// The cache may lag, and then stands still for no good reason.
		if stored, err := w.look(ctx, w.real.Client); err != nil {
			return err
		} else if !slices.Equal(stored.versions(), v.versions()) {
			continue
		}
		if c.diff != "" {
			return fmt.Errorf("%w after %q (-real +ours):\n%s", errDiffer, what, c.diff)
		}
		w.accept(what, began, v, c)
		return nil
	}
}

func (w *twins) accept(what string, at time.Time, v view, c comparison) {
	if c.bug != "" {
		w.bugs[c.bug] = true
	}
	w.wedged = c.bug.wedges()
	if !w.wedged {
		w.recorded.Steps = append(w.recorded.Steps, corpus.Step{Event: what, At: at, Before: w.real.state, After: c.expected})
	}
	w.real.state, w.ours.state = v.real, v.ours
}

// view is both twins at one time.
type view struct{ real, ours corpus.State }

func (w *twins) look(ctx context.Context, from client.Reader) (v view, err error) {
	v.real, err = stateIn(ctx, from, w.real.namespace)
	if err == nil {
		v.ours, err = stateIn(ctx, from, w.ours.namespace)
	}
	return v, err
}

func (v view) versions() (versions []string) {
	for _, s := range []corpus.State{v.real, v.ours} {
		if s.Job != nil {
			versions = append(versions, s.Job.ResourceVersion)
		}
		for _, pod := range s.Pods {
			versions = append(versions, pod.ResourceVersion)
		}
	}
	slices.Sort(versions)
	return versions
}

type comparison struct {
	diff string
	// expected is the real twin's summary, corrected for the bug.
	expected corpus.Summary
	bug      bug
}

func (w *twins) compare(v view) (c comparison, err error) {
	next, err := plan.Next(plan.Input{
		Evaluator: w.evaluator, Job: v.ours.Job, Pods: v.ours.Pods, Now: time.Now(), Memory: w.memory, ManagedBy: managedBy,
	})
	if err != nil {
		return c, err
	}
	refusal, err := w.real.audit.wedged(w.real.namespace)
	c.expected = corpus.Summarize(v.real, w.real.state.Job.Status.StartTime)
	c.bug = recognize(v, refusal, !next.Verdict.RetryAt.IsZero())
	if c.bug == activeZero {
		c.expected.Active = int32(len(only(v.real.Pods, isActive)))
	}
	if !c.bug.wedges() {
		c.diff = cmp.Diff(c.expected, corpus.Summarize(v.ours, w.ours.state.Job.Status.StartTime))
	}
	if c.diff != "" && refusal != "" {
		c.diff += "the real controller's status was refused: " + refusal
	}
	if c.diff == "" && next.Status != nil {
		c.diff = "managedjob has not carried out its plan"
	}
	return c, err
}

// stillAgree looks once more at a story that is over, in case the real controller was only slow.
func (w *twins) stillAgree(ctx context.Context) error {
	v, err := w.look(ctx, w.real.cache)
	if err != nil || w.wedged {
		return err
	}
	if c, err := w.compare(v); err != nil || c.diff != "" {
		return errors.Join(err, fmt.Errorf("%w long after the last step (-real +ours):\n%s", errDiffer, c.diff))
	}
	return nil
}
