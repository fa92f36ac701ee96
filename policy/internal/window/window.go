// Package window has every span of time that the library assumes. Each comment names the fact that the span comes from.
// The limits in rules are not here, because users choose those.
package window

import "time"

// Clocks.
const (
	// ClockSkew is how far the clocks of two nodes are taken to differ. NTP keeps them far closer than this.
	ClockSkew = 5 * time.Second
	// Unbelievable is how far ahead a time must be for the library to take it for the work of a broken clock.
	// A clock that is set to the wrong time zone is at least this far off.
	Unbelievable = time.Hour
)

// The kubelet.
const (
	// KubeletStep is how long a busy kubelet may take from one step of a kill to the next.
	// It is the kubelet's sync period.
	KubeletStep = 10 * time.Second
	// FinalDelete is how soon the kubelet's final delete follows its last report on a Pod, as recorded on a real node.
	FinalDelete = 5 * time.Second
	// SlowStop is how much longer than its grace period a slow node may take to stop a Pod. On a real node, a container
	// has shown its exit for half a minute before the Pod's phase followed.
	SlowStop = time.Minute
	// FailingToKill is how long past its grace period a Pod on a healthy node must have lasted to show that the
	// kubelet cannot kill it.
	// The kubelet tries again every few seconds, and its Events about that are kept for this long.
	FailingToKill = time.Hour
	// LongestStop bounds the grace period by which a stop is dated back, because a spec can ask for any number.
	LongestStop = 24 * time.Hour
	// Settling is how long a new Pod may show no progress before that is worth a word. Most Pods start within it.
	Settling = time.Minute
	// HelperExit is how long a helper container gets to notice that the main one has ended.
	// It is the default grace period.
	HelperExit = 30 * time.Second
	// LostSidecar is how soon after a sidecar's death a program fails that depends on it, as on a mount that it serves.
	// The kubelet restarts the sidecar within seconds, so a program that outlives it by longer did not need it.
	LostSidecar = time.Minute
	// GoodRun is how long a run must last to end a streak of failures. The kubelet resets its back-off after this long.
	GoodRun = 10 * time.Minute
)

// Nodes.
const (
	// NoticingSilence is how long the control plane takes to notice that a Node has stopped answering.
	// The node controller allows 50 seconds without a heartbeat, and checks every 5 seconds.
	NoticingSilence = time.Minute
	// ToleratingSilence is how long Kubernetes leaves a Pod on a Node that has stopped answering.
	// It is the default toleration.
	ToleratingSilence = 5 * time.Minute
	// LongestToleration bounds a Pod's own toleration, because a spec can ask for any number.
	LongestToleration = 365 * 24 * time.Hour
	// CollectingPods is how long after a machine is lost its Pods may be deleted. The cloud takes a minute or two to
	// delete the Node. Pod garbage collection then waits for 40 seconds, and runs every 20.
	CollectingPods = 3 * time.Minute
	// Reboot is how long a node may be down for a reboot. A longer one outlasts the default toleration of its Pods.
	Reboot = ToleratingSilence
	// ReportingReboot is how far the kubelet's Rebooted Event may be from the runtime's own restart.
	// Both start with the machine.
	ReportingReboot = 2 * time.Minute
	// Recovering is how long a node must have been well before Pods are no longer steered away from it.
	// Its Events are kept for this long.
	Recovering = time.Hour
	// RenewingTaint is how often the time of a taint is brought up to date. Each write to a Node wakes every scheduler.
	RenewingTaint = 5 * time.Minute
	// AnnouncingDelete is how long before a delete an autoscaler or a queue may announce it.
	// A spot instance gets 2 minutes of notice, and a drain retries a refused eviction for a few.
	AnnouncingDelete = 5 * time.Minute
)

// Node agents.
const (
	// ReportDelay is how long after a fault an agent that follows the kernel's log may report it.
	// node-problem-detector writes its conditions within about 10 seconds.
	ReportDelay = 30 * time.Second
	// BlockedOnDevice is how long a program usually blocks on a failed device before it exits.
	// It is the documented default of a node signature's withinSeconds.
	BlockedOnDevice = 2 * time.Minute
	// PollOfEKS and PollOfAKS are how late those agents can report what they find only by checking.
	// EKS checks every 5 minutes, with some jitter, and AKS every minute.
	PollOfEKS = 5*time.Minute + time.Minute
	PollOfAKS = time.Minute + ReportDelay
	// OutlivingReport is how long a Pod must run after the report of a fault to show that the fault does not harm it.
	// A program that hangs is ended by its peers' timeout well before that.
	OutlivingReport = time.Hour
	// InstallingDriver is how long after a reboot a GPU's driver may still be missing.
	// An operator builds it anew on each boot.
	InstallingDriver = 10 * time.Minute
)

// Pods that depend on each other.
const (
	// PeerTimeout covers the longest default timeout with which training libraries wait for a peer.
	// It is 30 minutes in gloo.
	PeerTimeout = 35 * time.Minute
	// ErrorHarmsPeers is how long a Pod must have shown an error before its peers' exits are put down to that.
	// A shorter error is within the kubelet's first two retries, which come after 10 and 20 seconds.
	ErrorHarmsPeers = 30 * time.Second
	// SlowStartHarmsPeers is the same for a Pod that shows no error. JAX waits this long for its processes to join.
	SlowStartHarmsPeers = 5 * time.Minute
	// RoomElsewhere is how long a Pod may be unschedulable before its advice is taken to be the reason.
	// An autoscaler that can add a node for the Pod has usually done so by then.
	RoomElsewhere = 5 * time.Minute
	// LateProof is how long a verdict waits for an agent's report.
	LateProof = ReportDelay + ClockSkew
	// LateProofOfLostNode is how long a gang's verdict waits to learn that a node was lost or has rebooted.
	LateProofOfLostNode = max(NoticingSilence, ReportingReboot)
	// LongestAwaitedStop bounds how much of a grace period a gang's verdict waits for. The kubelet reports an eviction
	// or a shutdown only after that period. The cluster autoscaler waits this long for a Pod to stop.
	LongestAwaitedStop = 10 * time.Minute
)

// OwnersDelete is how long before it writes down why an owner may delete its Pods.
// The Job controller deletes the Pods first and then writes its status, at 20 requests a second.
const OwnersDelete = 10 * time.Second

// LateRun is how late a CronJob's run must be to count as overdue. Its controller is usually within a second.
const LateRun = 5 * time.Minute

// Comparing Pods.
const (
	// ComparedBefore and ComparedAfter bound when a sibling must have started to prove anything about a Pod's failure.
	// The second is the kubelet's longest back-off, so the Pod has had another try by then.
	ComparedBefore = 2 * time.Minute
	ComparedAfter  = 5 * time.Minute
	// ProvingNode is how long a Pod must run to show that its node does not fail everything at once.
	// It and OnePeriod were tuned on simulated clusters.
	ProvingNode = 90 * time.Second
	// OnePeriod is how close in time two workloads must begin to have met the same outage.
	OnePeriod = 10 * time.Minute
)

// Recheck is how soon to look again at what may change without waking the caller, such as a Node that has none of the
// caller's Pods, or a cache that is behind. It is three of the node controller's checks.
const Recheck = 15 * time.Second

// StaleList is how long a Pod that is gone is remembered, in case a stale list brings it back.
// Events are kept this long too.
const StaleList = time.Hour

// Seconds returns the span in whole seconds, as the times of Events are kept.
func Seconds(span time.Duration) int64 { return int64(span / time.Second) }

// OfSeconds turns seconds from a spec into a span that is neither negative nor longer than the limit.
func OfSeconds(seconds int64, limit time.Duration) time.Duration {
	return time.Duration(min(max(seconds, 0), Seconds(limit))) * time.Second
}
