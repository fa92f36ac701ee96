package cause_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// many repeats the Pods between semicolons n times. The sign # stands for the number of the repeat.
func many(n int, descriptions string) (pods []*corev1.Pod) {
	for i := range n {
		pods = append(pods, fixture.Pods(strings.ReplaceAll(descriptions, "#", fmt.Sprint(i)))...)
	}
	return pods
}

func TestSuspects(t *testing.T) {
	const (
		// Each fails on the node "bad", slowly or at once.
		slow    = "slow# owner=w# image=app# at=-2000 created at=-1500 exit on=bad"
		quick   = "quick# owner=w# image=app# at=-2000 created at=-1990 exit on=bad"
		retried = "; retry# owner=w# image=app# at=-1400 created at=-900 succeeded on=good#"
		again   = "; again# owner=w# image=app# at=-1900 created at=-1890 exit on=good#"
	)
	well := many(40, "well# owner=well# image=well# at=-2000 created succeeded on=good#")
	// All that is left of other Jobs once succeeded Pods have been deleted.
	pruned := many(40,
		"a# owner=broken# image=b# at=-2000 created exit on=good#; b# owner=broken# image=b# at=-1900 created exit on=good#")
	for name, c := range map[string]struct {
		pods [][]*corev1.Pod
		want []string
	}{
		"it fails what succeeds elsewhere": {[][]*corev1.Pod{well, many(5, slow+retried)}, []string{"bad 5 0"}},
		"three workloads are too few":      {[][]*corev1.Pod{well, many(3, slow+retried)}, nil},
		"they fail elsewhere too":          {[][]*corev1.Pod{well, many(12, slow+again)}, nil},
		"one broken Job":                   {[][]*corev1.Pod{well, many(30, "p# owner=one image=app exit on=bad")}, nil},
		"one broken release in many Jobs": {
			[][]*corev1.Pod{well, many(30, "p# owner=w# image=app at=-2000 created exit on=bad")}, nil,
		},
		"an image that works elsewhere": {
			[][]*corev1.Pod{well, many(6, strings.ReplaceAll(slow+retried, "app#", "app"))}, []string{"bad 6 0"},
		},
		"an outage": {
			[][]*corev1.Pod{many(12, slow), many(100, "o# owner=o# image=o# at=-2000 created exit on=good#")}, nil,
		},
		"successes clear it": {
			[][]*corev1.Pod{well, many(20, slow+retried), many(2, "s# owner=well# at=-500 created succeeded on=bad")}, nil,
		},
		"an outage whose Pods began in different seconds": {
			[][]*corev1.Pod{many(12, slow), many(100, "o# owner=o# image=o# at=-2001 created exit on=good#")}, nil,
		},
		"one success of a workload that mostly fails does not clear it": {[][]*corev1.Pod{
			well, many(20, slow+retried), many(9, "f# owner=frail image=f exit on=good#"),
			many(1, "s# owner=frail image=f at=-500 created succeeded on=bad"),
		}, []string{"bad 20 1"}},
		"unless it goes on failing": {[][]*corev1.Pod{well, many(20, slow+retried), many(1,
			"s# owner=well# at=-500 created succeeded on=bad; t# owner=t# image=t at=-400 created exit on=bad")},
			[]string{"bad 21 1"}},
		"earlier successes do not clear it": {
			[][]*corev1.Pod{well, many(5, slow+retried), many(9, "s# owner=s# succeeded on=bad")}, []string{"bad 5 0"},
		},
		"nor Pods that have only just started": {[][]*corev1.Pod{
			well, many(5, slow+retried), many(9, "s# owner=s# at=-10 created running on=bad"),
		}, []string{"bad 5 0"}},
		"Pods that have run for a while do": {
			[][]*corev1.Pod{well, many(5, slow+retried), many(2, "s# owner=s# at=-1490 created running on=bad")}, nil,
		},
		"flukes show without any success": {[][]*corev1.Pod{pruned, many(5, quick)}, []string{"bad 5 0"}},
		"a failure after a minute and a half is no fluke": {
			[][]*corev1.Pod{pruned, many(5, strings.Replace(quick, "-1990", "-1910", 1))}, nil,
		},
		"slow failures are no flukes": {[][]*corev1.Pod{pruned, many(12, slow)}, nil},
		"nor are failures that repeat": {
			[][]*corev1.Pod{pruned, many(12, quick+strings.ReplaceAll(again, "good#", "bad"))}, nil,
		},
		"a fluke is told by its index": {[][]*corev1.Pod{
			pruned, many(5, quick+" index=1"+again+" index=0"+strings.ReplaceAll(again, "again", "third")+" index=0"),
		}, []string{"bad 5 0"}},
		"several flukes of few workloads": {[][]*corev1.Pod{
			well, many(3, quick+" index=1; more# owner=w# image=app# index=2 at=-2000 created exit on=bad"+retried),
		}, []string{"bad 6 0"}},
		"but not of two": {[][]*corev1.Pod{
			well, many(2, quick+" index=1; more# owner=w# image=app# index=2 at=-2000 "+
				"created exit on=bad; most# owner=w# index=3 at=-2000 created exit on=bad"+retried),
		}, nil},
		"nor of gangs that ran nowhere else": {[][]*corev1.Pod{
			well, many(3, quick+" index=1; more# owner=w# image=app# index=2 at=-2000 created exit on=bad"),
		}, nil},
		"an index that fails anywhere": {[][]*corev1.Pod{well, many(12,
			slow+" index=0"+again+" index=0"+retried+strings.ReplaceAll(retried,
				"retry", "b")+strings.ReplaceAll(retried, "retry", "c"))}, nil},
		"only two further flukes count": {[][]*corev1.Pod{
			well, many(9, quick+" owner=w0 index=#"), many(1, retried[1:]), many(2,
				"x# owner=x# at=-2000 created exit on=bad; y# owner=x# at=-1900 "+
					"created exit on=good; z# owner=x# at=-1800 created exit on=good"),
		}, nil},
		"a sandbox that the node cannot make": {
			[][]*corev1.Pod{well, many(5, strings.Replace(slow, "exit", noSandbox, 1)+retried)}, nil,
		},
		"an outage an hour before": {[][]*corev1.Pod{many(9, "well# owner=well# at=-1900 created succeeded on=good#"), many(9,
			slow), many(100, "o# owner=o# image=o# at=-6000 created exit on=good#")}, []string{"bad 9 0"}},
		"a gang's flukes are on many nodes": {[][]*corev1.Pod{pruned, many(12, quick+" index=1"+again+" index=0")}, nil},
		"a preemption says nothing of the node": {
			[][]*corev1.Pod{well, many(12, strings.Replace(slow, "exit", "running preempted", 1)+retried)}, nil,
		},
		"nor does an image that does not exist": {[][]*corev1.Pod{
			well, many(12, strings.Replace(slow, "exit", "waiting=ErrImagePull:manifest_unknown", 1)+retried),
		}, nil},
		"a pull that fails for no known reason": {[][]*corev1.Pod{
			well, many(5, strings.Replace(slow, "exit", "waiting=ErrImagePull", 1)+retried),
		}, []string{"bad 5 0"}},
		"the node with more failures comes first": {[][]*corev1.Pod{well, many(5, slow+retried), many(6,
			strings.NewReplacer("#", "x#", "bad", "worse").Replace(slow+retried))}, []string{"worse 6 0", "bad 5 0"}},
	} {
		pods := slices.Concat(c.pods...)
		for range 2 {
			var got []string
			for _, s := range (cause.Evidence{}).Suspects(pods) {
				got = append(got, fmt.Sprint(s.Node, " ", s.Failed, " ", s.Succeeded))
				if !s.Since.Equal(fixture.In(-2000)) ||
					!strings.Contains(s.Message, fmt.Sprint(s.Failed, " of its last ", s.Failed+s.Succeeded)) {
					t.Errorf("%s: %+v", name, s)
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("%s:\n%s", name, diff)
			}
			pods = append(pods, pods...)
			slices.Reverse(pods)
		}
	}
}

func TestSeveralWorkloadsThatReportABrokenDeviceMakeASuspect(t *testing.T) {
	const gpu = " holds=nvidia.com/gpu:1"
	report := func(owner, node string) string {
		return owner + node + " owner=" + owner + gpu + " exit=1:" + eccError + " on=" + node + "; "
	}
	three := report("a", "bad") + report("b", "bad") + report("c", "bad")
	well := "x at=-9 created succeeded on=bad" + gpu + "; y at=-9 created succeeded on=bad" + gpu + "; "
	for name, c := range map[string]struct {
		pods string
		want int
	}{
		"three workloads":           {three, 1},
		"two":                       {report("a", "bad") + report("b", "bad"), 0},
		"one says so of every node": {three + report("c", "n1") + report("c", "n2"), 0},
		"or of one more":            {three + report("c", "n1"), 1},
		"its other devices work":    {three + well, 1},
		"it has been repaired":      {three + well + "z at=-9 created succeeded on=bad" + gpu, 0},
	} {
		if got := (cause.Evidence{}).Suspects(fixture.Pods(strings.TrimSuffix(c.pods, "; "))); len(got) != c.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestASuspectWithABrokenDeviceCountsItsPodsFromTheFirstReport(t *testing.T) {
	const gpu = " holds=nvidia.com/gpu:1"
	const report = " created at=-1000 exit=1:" + eccError + gpu
	pods := slices.Concat(
		many(4, "a# owner=a# at=-200#"+report+" on=bad"), many(2, "well# at=-9 created succeeded on=bad"+gpu),
		many(3, "b# owner=b# at=-200#"+report+" on=worse"),
	)
	want := []cause.Suspect{
		{Node: "worse", Failed: 3, Since: fixture.In(-2002)},
		{Node: "bad", Failed: 4, Succeeded: 2, Since: fixture.In(-2003)},
	}
	for range 2 {
		got := (cause.Evidence{}).Suspects(pods)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(cause.Suspect{}, "Message")); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		slices.Reverse(pods)
	}
}
