package retry

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
)

// RoleAdvice is advice about memory for only some Pods of a gang, such as its workers and not its launcher.
// It applies to a spec that has the container, with about the same memory,
// and that has a GPU if the failed Pod had one.
//
// +kubebuilder:object:generate=true
type RoleAdvice struct {
	// Container is the name of the container that ran out of memory.
	// +required
	Container string `json:"container"`
	// Original is the memory that the container's spec gave it before any advice. It is zero if the spec set none.
	// +required
	Original resource.Quantity `json:"original"`
	// HasGPU says whether the Pod held a GPU or another accelerator.
	// +optional
	HasGPU bool `json:"hasGPU,omitempty"`
	// Memory is as in Advice.
	// +optional
	Memory map[string]resource.Quantity `json:"memory,omitempty"`
	// MemoryRequests is as in Advice.
	// +optional
	MemoryRequests map[string]resource.Quantity `json:"memoryRequests,omitempty"`
	// PodMemory is as in Advice.
	// +optional
	PodMemory *resource.Quantity `json:"podMemory,omitempty"`
}

// AfterRole is [Advice.After] for a Pod whose peers are made from other specs, such as a worker beside its launcher.
// Its advice about memory goes into Roles, so that it applies only to Pods like this one.
func (a Advice) AfterRole(pod *corev1.Pod, c cause.Cause, limits Limits) Advice {
	ofNodes := limits
	ofNodes.MaxMemory = resource.Quantity{}
	next := a.After(pod, c, ofNodes)
	container := outOfMemoryIn(pod, &c)
	if container == nil {
		return next
	}
	own := withoutDefaults(pod, container.Name)
	role := RoleAdvice{Container: container.Name, HasGPU: hasGPU(own)}
	role.Original, _ = memoryOf(own, container.Name)
	known := slices.IndexFunc(next.Roles, func(other RoleAdvice) bool {
		return other.covers(own) && other.Container == container.Name
	})
	if known >= 0 {
		role = next.Roles[known]
	}
	raised := role.advice()
	raised.adviseMemory(pod, container, &limits)
	role.Memory, role.MemoryRequests, role.PodMemory = raised.Memory, raised.MemoryRequests, raised.PodMemory
	if known >= 0 {
		next.Roles[known] = role
	} else if role.Memory != nil || role.PodMemory != nil {
		next.Roles = append(next.Roles, role)
	}
	return next
}

func (r *RoleAdvice) advice() Advice {
	return Advice{Memory: r.Memory, MemoryRequests: r.MemoryRequests, PodMemory: r.PodMemory}
}

// covers is true of the role's own spec, both before and after the advice has been applied to it.
func (r *RoleAdvice) covers(spec *corev1.PodSpec) bool {
	memory, hasContainer := memoryOf(spec, r.Container)
	advised := larger(r.Memory[r.Container], ptr.Deref(r.PodMemory, resource.Quantity{}))
	isBetween := r.Original.Sign() > 0 && memory.Cmp(r.Original) > 0 && memory.Cmp(advised) < 0
	return hasContainer && hasGPU(spec) == r.HasGPU && (memory.Equal(r.Original) || memory.Equal(advised) || isBetween)
}

// memoryOf returns the container's limit, or else the whole Pod's, or else the container's request.
func memoryOf(spec *corev1.PodSpec, name string) (_ resource.Quantity, hasContainer bool) {
	container, _ := podstate.Spec(spec, name)
	if container == nil {
		return resource.Quantity{}, false
	}
	if limit := podstate.MemoryLimit(&corev1.Pod{Spec: *spec}, container); !limit.IsZero() {
		return limit, true
	}
	return *container.Resources.Requests.Memory(), true
}

func hasGPU(spec *corev1.PodSpec) bool { return signal.GPU.IsHeldBy(&corev1.Pod{Spec: *spec}) }

// withoutDefaults returns the Pod's spec without the memory that a LimitRange filled in,
// because the original spec lacks that.
func withoutDefaults(pod *corev1.Pod, name string) *corev1.PodSpec {
	spec := pod.Spec.DeepCopy()
	container, _ := podstate.Spec(spec, name)
	for clause := range strings.SplitSeq(pod.Annotations["kubernetes.io/limit-ranger"], ";") {
		switch {
		case !strings.Contains(clause, "memory"), !strings.HasSuffix(clause, "container "+name):
		case strings.Contains(clause, " limit for "):
			delete(container.Resources.Limits, corev1.ResourceMemory)
		default:
			delete(container.Resources.Requests, corev1.ResourceMemory)
		}
	}
	return spec
}
