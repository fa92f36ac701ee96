package gang

import (
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
)

// mostRoles keeps the State small. The Pods of any further roles are remembered with an empty spec.
const mostRoles = 8

// role is what is remembered of the Pods that have like specs, such as all the workers.
// A Pod that is gone is judged by the spec of its own role.
type role struct {
	Spec corev1.PodSpec `json:"spec"`
	// Pods is empty for the first role, which has all the Pods that no other role lists.
	Pods keySet `json:"pods,omitempty"`
}

// rolesOf sorts the Pods into roles, with the largest first.
func rolesOf(pods map[memory.Key]*corev1.Pod) []role {
	byOutline := map[string]*role{}
	for key, pod := range pods {
		spec := outlineOf(pod)
		text, _ := json.Marshal(&spec) // A PodSpec can always be written.
		if byOutline[string(text)] == nil {
			byOutline[string(text)] = &role{Spec: spec}
		}
		r := byOutline[string(text)]
		r.Pods = append(r.Pods, key)
	}
	var roles []role
	for _, text := range slices.Sorted(maps.Keys(byOutline)) {
		roles = append(roles, role{byOutline[text].Spec, setOf(byOutline[text].Pods)})
	}
	slices.SortStableFunc(roles, func(a, b role) int { return len(b.Pods) - len(a.Pods) })
	if len(roles) > mostRoles {
		var rest keySet
		for _, r := range roles[mostRoles:] {
			rest = append(rest, r.Pods...)
		}
		roles = append(roles[:mostRoles], role{Pods: setOf(rest)})
	}
	if len(roles) > 0 {
		roles[0].Pods = nil
	}
	return roles
}

// outlineOf keeps the parts of a spec that matter once the Pod is gone: its devices, its memory, and how it is stopped.
func outlineOf(pod *corev1.Pod) corev1.PodSpec {
	spec := corev1.PodSpec{
		RestartPolicy:                 pod.Spec.RestartPolicy,
		TerminationGracePeriodSeconds: pod.Spec.TerminationGracePeriodSeconds,
		ResourceClaims:                pod.Spec.ResourceClaims,
	}
	if pod.Spec.Resources != nil {
		spec.Resources = ptr.To(outlineOfResources(pod.Spec.Resources))
	}
	for _, c := range pod.Spec.Containers {
		spec.Containers = append(spec.Containers, corev1.Container{
			Name: c.Name, Resources: outlineOfResources(&c.Resources),
			LivenessProbe: outlineOfProbe(c.LivenessProbe), StartupProbe: outlineOfProbe(c.StartupProbe),
		})
	}
	return spec
}

func outlineOfResources(all *corev1.ResourceRequirements) corev1.ResourceRequirements {
	limits, requests := maps.Clone(all.Limits), maps.Clone(all.Requests)
	maps.DeleteFunc(limits, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return name != corev1.ResourceMemory && !signal.IsDeviceName(name)
	})
	maps.DeleteFunc(requests, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return name != corev1.ResourceMemory
	})
	return corev1.ResourceRequirements{Limits: limits, Requests: requests}
}

func outlineOfProbe(probe *corev1.Probe) *corev1.Probe {
	if probe == nil {
		return nil
	}
	return &corev1.Probe{FailureThreshold: probe.FailureThreshold}
}

// specOf returns the spec that is remembered of the Pod. It is empty if none is.
func (r *roll) specOf(pod memory.Key) *corev1.PodSpec {
	if len(r.Roles) == 0 {
		return &corev1.PodSpec{}
	}
	own := slices.IndexFunc(r.Roles, func(other role) bool { return other.Pods.has(pod) })
	return &r.Roles[max(own, 0)].Spec
}
