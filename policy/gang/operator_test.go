package gang_test

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/gang"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// The laws that a play can break.
const (
	keepsItsBudgets  = "an attempt costs at most one restart, and the budgets hold"
	chargesNoGuilty  = "no fault of the workload is free, and none that costs nothing is charged as free"
	finishesItsWork  = "a gang never succeeds with work undone"
	blamesOnlyFaulty = "no healthy node is blamed or avoided"
	provesItsBlame   = "a rank that only lost a peer is never said to be at fault"
	sparesOtherRoles = "advice about memory applies only to Pods like the one that failed"
	runsOneAttempt   = "two attempts never run at once"
	endsEveryWait    = "every Wait ends"
	stopsWhenAsked   = "a suspension stops the Pods at once"
	storesNoLog      = "no stored text comes from a log"
)

// operator runs one gang from a cache that lags.
// It crashes at any step, is sometimes away, and fetches 32 logs at each look.
type operator struct {
	cluster
	rules policy.Evaluator
	state gang.State
	logs  []cause.Log
	// wroteAt is the second of its last write to a Pod.
	wroteAt int
	// results has how each attempt ended, and broken how each law was first broken.
	results []result
	broken  map[string]string
}

type result struct {
	Action gang.Action
	Cost   cost
	Blame  cause.Blame
	Avoid  []string
}

const maxCounted, maxFree = 4, 3

var recommended, withExitCodes = fixture.Evaluator("recommended"), func() policy.Evaluator {
	rules := policy.RecommendedRules()
	rules.Failures = append(rules.Failures,
		*fixture.Decode(&policy.FailureRule{}, "exitCodes: {operator: In, values: [42]}, action: FailJob"))
	e, err := policy.New(rules)
	must(err)
	return e
}()

func playScenario(s scenario) *operator {
	o := &operator{rules: recommended, wroteAt: -99, broken: map[string]string{}}
	o.cluster = cluster{scenario: s, history: []view{
		{at: -99},
	}, printed: map[types.UID]string{}, stuck: map[types.UID]bool{}}
	if s.hasRuleOnExitCodes {
		o.rules = withExitCodes
	}
	for range 5000 {
		v, isBusy := o.reconcile()
		if v.Action == gang.Fail || v.Action == gang.Succeed || !o.sleep(&v, isBusy) {
			return o
		}
	}
	o.require(false, endsEveryWait, "the gang does not end")
	return o
}

func (o *operator) require(holds bool, law, detail string) {
	if !holds && o.broken[law] == "" {
		o.broken[law] = fmt.Sprintf("at %d, after %s: %s", o.at, o.trouble().name, detail)
	}
}

// trouble is that of the present attempt.
func (o *operator) trouble() trouble {
	if int(o.state.Attempt) < len(o.troubles) {
		return o.troubles[o.state.Attempt]
	}
	return trouble{fault: &fault{name: "no fault"}}
}

func (o *operator) cached() view {
	return o.history[sort.Search(len(o.history), func(i int) bool { return o.history[i].at > o.at-o.cacheLag })-1]
}

func (o *operator) input() (in gang.Input, hasFetched bool) {
	seen := o.cached()
	in = gang.Input{
		Size: o.size, Suspended: o.suspended, Revision: fmt.Sprint(o.revision), MaxCounted: maxCounted, MaxFree: maxFree,
		State: o.state, CacheBehind: o.wroteAt > o.at-o.cacheLag, Now: fixture.In(o.at),
	}
	in.Limits.MaxMemory = resource.MustParse("1Ti")
	for _, pod := range seen.pods {
		if attemptOf(pod) == o.state.Attempt {
			in.Pods = append(in.Pods, pod)
		} else {
			in.Earlier = append(in.Earlier, pod)
		}
	}
	if o.hasLauncher {
		in.Leaders = []string{o.nameOf(o.state.Attempt, 0)}
	}
	sources := cause.Sources{Pods: seen.pods, Nodes: seen.nodes, Events: seen.events, AllNodes: true, Logs: o.logs}
	if o.output == "logs" {
		wanted := cause.Gather(sources).WantedLogs(in.Pods)
		for _, log := range wanted[:min(len(wanted), 32)] {
			if line := o.printed[log.Pod.UID]; line != "" {
				log.Tail = line + " " + private
			}
			o.logs, hasFetched = append(o.logs, log), true
		}
		sources.Logs = o.logs
	}
	in.Evaluator = o.rules.WithEvidence(cause.Gather(sources))
	return in, hasFetched
}

// reconcile reports whether the operator has reason to look again at once.
func (o *operator) reconcile() (_ gang.Verdict, isBusy bool) {
	in, hasFetched := o.input()
	v, err := gang.Next(in)
	must(err)
	crash := o.random(12, fmt.Sprint("crash at ", o.at))
	if crash == 0 { // It crashes before it has stored the State.
		return gang.Verdict{}, true
	}
	o.check(&in, &v)
	if o.state = v.State; v.Action == gang.Restart {
		o.logs = nil
	}
	if crash == 1 {
		return v, true
	}
	for _, pod := range v.Delete {
		o.delete(pod.UID)
		o.wroteAt = o.at
	}
	for rank := 0; v.Action == gang.Start && !in.CacheBehind && rank < o.size; rank++ {
		if o.pod(uidOf(o.state.Attempt, rank)) == nil && len(o.faultsAt) <= int(o.state.Attempt) {
			o.checkNoOtherAttemptRuns()
			o.create(o.state.Attempt, rank)
			if o.wroteAt = o.at; crash == 2 {
				break
			}
		}
	}
	o.history = append(o.history, o.view)
	return v, hasFetched || in.CacheBehind || o.wroteAt == o.at || v.Action == gang.Restart
}

// sleep goes on until the cache shows a change, or until RecheckAt.
// It is false if nothing would ever wake the operator.
func (o *operator) sleep(v *gang.Verdict, isBusy bool) bool {
	next := math.MaxInt
	if !v.RecheckAt.IsZero() {
		next = int(v.RecheckAt.Sub(fixture.Now) / time.Second)
	}
	if len(o.due) > 0 {
		next = min(next, o.due[0].at)
	}
	if isBusy || !slices.Equal(o.cached().pods, o.pods) || !slices.Equal(o.cached().nodes, o.nodes) ||
		len(o.cached().events) < len(o.events) {
		next = o.at + 1
	}
	if next <= o.at || next == math.MaxInt {
		o.require(false, endsEveryWait, "nothing will wake the operator after "+describe(*v)+": "+v.Diagnosis.Summary)
		return false
	}
	if o.hasFinalizer && o.random(40, fmt.Sprint("away at ", next)) == 0 {
		next += o.random(180, fmt.Sprint("away for ", next))
	}
	if slices.Contains(o.faultsAt, next) {
		next += o.awayFor
	}
	o.runUntil(next)
	return true
}

func (o *operator) checkNoOtherAttemptRuns() {
	for _, pod := range o.pods {
		isOver := condition.HasEnded(pod) || pod.Status.Phase == corev1.PodPending || o.stuck[pod.UID]
		o.require(attemptOf(pod) == o.state.Attempt || isOver, runsOneAttempt, pod.Name+" still runs")
	}
}

func (o *operator) check(in *gang.Input, v *gang.Verdict) {
	before, after, t, told := in.State, v.State, o.trouble(), describe(*v)+": "+v.Diagnosis.Summary
	var restarts int32
	if v.Action == gang.Restart {
		restarts = 1
	}
	rise := after.Counted + after.Free - before.Counted - before.Free
	o.require(after.Attempt == before.Attempt+restarts && 0 <= rise && rise <= restarts, keepsItsBudgets, told)
	o.require(after.Counted <= maxCounted && after.Free <= maxFree &&
		(v.Action != gang.Fail || after.Counted == maxCounted), keepsItsBudgets, told)
	o.require(v.Action != gang.Succeed || t.cost == "", finishesItsWork, told)
	o.require(v.Action != gang.Wait || v.RecheckAt.After(in.Now), endsEveryWait, told)
	o.require(!strings.Contains(after.Memory+v.Diagnosis.Condition("Healthy").Message, private), storesNoLog, after.Memory)
	for _, pod := range in.Pods {
		isStopped := condition.HasEnded(pod) || pod.DeletionTimestamp != nil || slices.Contains(v.Delete, pod)
		o.require(!in.Suspended || isStopped, stopsWhenAsked, told)
	}
	victim, c := uidOf(before.Attempt, t.victim), v.Diagnosis.Cause
	if d := v.Diagnosis; d.Pod != nil && d.Pod.UID != victim && o.output != "nothing" {
		o.require(c.Blame != cause.Workload, provesItsBlame, told)
	}
	if v.Action != gang.Restart && v.Action != gang.Fail && v.Action != gang.Succeed {
		return
	}
	for _, node := range after.Advice.AvoidNodes {
		o.require(slices.Contains(before.Advice.AvoidNodes, node) ||
			(t.harmsNode && node == string(victim)), blamesOnlyFaulty, told)
	}
	for rank := range o.size {
		if spec := o.specOf(rank); o.hasGPU(rank) != o.hasGPU(t.victim) {
			o.require(equality.Semantic.DeepEqual(before.Advice.Apply(&spec).Containers,
				after.Advice.Apply(&spec).Containers), sparesOtherRoles, told)
		}
	}
	got := costOf(before, after)
	// Proof can be lost, so any restart may be counted. An attempt with no fault has none.
	o.require(v.Action != gang.Restart || got == t.cost || (got == counted && t.cost != ""), chargesNoGuilty, told)
	o.results = append(o.results, result{v.Action, got, c.Blame, after.Advice.AvoidNodes})
}

func costOf(before, after gang.State) cost {
	switch {
	case after.Counted > before.Counted:
		return counted
	case after.Free > before.Free:
		return free
	}
	return nothing
}
