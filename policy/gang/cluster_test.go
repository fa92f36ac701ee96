package gang_test

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// view is the cluster at one time. Nothing in it is ever changed, so that a cache can show it later.
type view struct {
	at     int
	pods   []*corev1.Pod
	nodes  []*corev1.Node
	events []*corev1.Event
}

// cluster plays the kubelets, the scheduler, the programs and the gang's owner.
// Each Pod has a node of its own, named as its UID is.
type cluster struct {
	scenario
	view
	history []view
	// due is what is yet to happen, in the order of time.
	due []happening
	// printed has each program's last line, and stuck the Pods that cannot be killed.
	printed   map[types.UID]string
	stuck     map[types.UID]bool
	suspended bool
	revision  int
	// faultsAt has the second at which each fault begins.
	faultsAt []int
}

type happening struct {
	at int
	do func()
}

func uidOf(attempt int32, rank int) types.UID { return types.UID(fmt.Sprint("n", attempt, "-", rank)) }

func attemptOf(pod *corev1.Pod) (attempt int32) {
	_, err := fmt.Sscanf(string(pod.UID), "n%d-", &attempt)
	must(err)
	return attempt
}

func (c *cluster) nameOf(attempt int32, rank int) string {
	if c.isRenamed {
		rank = 99 - rank
	}
	return fmt.Sprintf("p%d-%02d", attempt, rank)
}

// random gives the same number whenever it is asked the same question.
func (c *cluster) random(below int, question string) int {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(question))
	return rand.New(rand.NewPCG(c.seed, hash.Sum64())).IntN(below)
}

func (c *cluster) after(seconds int, do func()) {
	c.due = append(c.due, happening{c.at + seconds, do})
	slices.SortStableFunc(c.due, func(a, b happening) int { return a.at - b.at })
}

func (c *cluster) runUntil(second int) {
	for len(c.due) > 0 && c.due[0].at <= second {
		next := c.due[0]
		c.at, c.due = next.at, c.due[1:]
		next.do()
		c.history = append(c.history, c.view)
	}
	c.at = second
}

func (c *cluster) pod(uid types.UID) *corev1.Pod {
	if i := slices.IndexFunc(c.pods, func(pod *corev1.Pod) bool { return pod.UID == uid }); i >= 0 {
		return c.pods[i]
	}
	return nil
}

// replace takes nil to remove the Pod.
func (c *cluster) replace(uid types.UID, pod *corev1.Pod) {
	c.pods = slices.DeleteFunc(slices.Clone(c.pods), func(other *corev1.Pod) bool { return other.UID == uid })
	if pod != nil {
		c.pods = append(c.pods, pod)
	}
}

// change dates the end of a container by its node's clock, which may be two seconds off either way.
func (c *cluster) change(uid types.UID, words string) {
	pod, at := c.pod(uid).DeepCopy(), c.at
	isEnd := slices.ContainsFunc([]string{"exit", "oom", "succeeded", "ended"}, func(word string) bool {
		return strings.HasPrefix(words, word)
	})
	if pod == nil || (isEnd && (condition.HasEnded(pod) || pod.Status.Phase == corev1.PodPending)) {
		return
	}
	if isEnd {
		at += c.random(5, "skew of "+string(uid)) - 2
	}
	fixture.Change(pod, fmt.Sprint("at=", at, " ", words, " on=", uid))
	if isEnd && c.output == "messages" {
		pod.Status.ContainerStatuses[0].State.Terminated.Message = c.printed[uid]
	}
	c.replace(uid, pod)
}

func (c *cluster) setNode(uid types.UID, words string) {
	c.nodes = slices.DeleteFunc(slices.Clone(c.nodes), func(node *corev1.Node) bool { return node.Name == string(uid) })
	if words != "" {
		c.nodes = append(c.nodes, fixture.Node(fmt.Sprint("name=", uid, " at=", c.at, " ", words)))
	}
}

func (c *cluster) create(attempt int32, rank int) {
	uid := uidOf(attempt, rank)
	pod := fixture.Pod(fmt.Sprint(c.nameOf(attempt, rank), " uid=", uid, " at=", c.at, " created"))
	pod.Spec = c.specOf(rank)
	c.replace(uid, pod)
	c.setNode(uid, "ready")
	c.change(uid, "true=PodScheduled running")
	if rank == c.size-1 {
		c.planAttempt(attempt)
	}
}

// delete is the operator's. The kubelet stops the Pod within seconds, unless it cannot.
func (c *cluster) delete(uid types.UID) {
	pod := c.pod(uid).DeepCopy()
	if pod == nil || pod.DeletionTimestamp != nil {
		return
	}
	c.replace(uid,
		fixture.Change(pod, fmt.Sprint("at=", c.at, " deleted grace=", *pod.Spec.TerminationGracePeriodSeconds)))
	if !c.stuck[uid] {
		c.after(8, func() { c.change(uid, "exit=143") })
		c.after(10, func() { c.replace(uid, nil); c.setNode(uid, "") })
	}
}

// planAttempt decides what happens to an attempt that has all its Pods.
func (c *cluster) planAttempt(attempt int32) {
	if int(attempt) >= len(c.troubles) {
		for rank := range c.size {
			if rank == 0 || !c.hasLauncher {
				c.after(500+rank%20, func() { c.change(uidOf(attempt, rank), "succeeded") })
			}
		}
		return
	}
	t := c.troubles[attempt]
	c.faultsAt = append(c.faultsAt, c.at+t.begins)
	for _, step := range t.steps {
		do := func() { c.strike(attempt, t, step.step) }
		if step.after == atCreation {
			do()
		} else {
			c.after(t.begins+step.after, do)
		}
	}
	for rank := range c.size {
		uid := uidOf(attempt, rank)
		if rank == t.victim || t.peersEndAt == never {
			continue
		}
		c.after(t.begins+t.peersEndAt+1+c.random(20, "lag of "+string(uid)), func() {
			if t.peersCheckpoint {
				c.change(uid, "succeeded")
				return
			}
			c.printed[uid] = "RuntimeError: [gloo/transport/tcp/pair.cc:547] Connection closed by peer"
			c.change(uid, "exit")
		})
	}
}

func (c *cluster) strike(attempt int32, t trouble, step string) {
	uid := uidOf(attempt, t.victim)
	switch verb, words, _ := strings.Cut(step, " "); verb {
	case "V":
		c.change(uid, words)
	case "-V":
		switch pod := c.pod(uid); {
		case !c.hasFinalizer || !condition.HasEnded(pod):
			c.replace(uid, nil)
		case ptr.Deref(pod.DeletionGracePeriodSeconds, 1) > 0:
			c.change(uid, "deleted grace=0")
		}
	case "node", "-node":
		c.setNode(uid, words)
	case "event":
		if !t.losesEvents {
			reason, rest, _ := strings.Cut(strings.NewReplacer("of=V",
				"of="+string(uid), "node=N", "node="+string(uid)).Replace(words), " ")
			ev := fixture.Events(fmt.Sprint(reason, " at=", c.at, " ", rest))[0]
			if ev.InvolvedObject.Kind == "Pod" {
				ev.InvolvedObject.Name, ev.Source.Host = c.nameOf(attempt, t.victim), string(uid)
			}
			c.events = append(slices.Clone(c.events), ev)
		}
	case "print":
		c.printed[uid] = words
	case "stick":
		c.stuck[uid] = true
	case "suspend", "resume":
		c.suspended = verb == "suspend"
	case "edit":
		c.revision++
	case "unplace":
		pod := c.pod(uid).DeepCopy()
		pod.Spec.NodeName, pod.Status = "", corev1.PodStatus{Phase: corev1.PodPending}
		c.replace(uid, fixture.Change(pod, fmt.Sprint("at=", c.at, " false=PodScheduled:Unschedulable")))
	case "place":
		c.change(uid, "true=PodScheduled")
		c.after(40, func() { c.change(uid, "running") })
	default:
		panic("unknown step " + step)
	}
}
