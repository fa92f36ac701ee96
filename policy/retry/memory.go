package retry

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// outOfMemoryIn returns the container that was OOM-killed, or nil.
func outOfMemoryIn(pod *corev1.Pod, c *cause.Cause) *corev1.Container {
	if pod == nil || (c.Kind != cause.OutOfMemory && c.Reason != podstate.OOMKilled) {
		return nil
	}
	container, _ := podstate.Spec(&pod.Spec, c.Container)
	return container
}

// adviseMemory raises the limit that the container has hit, or its request if it had no limit.
func (a *Advice) adviseMemory(pod *corev1.Pod, container *corev1.Container, limits *Limits) {
	granted, limit := podstate.Granted(pod, container), podstate.MemoryLimit(pod, container)
	had := limit
	if had.IsZero() {
		had = *granted.Requests.Memory()
	}
	more := limits.raise(had)
	switch isPods := !limit.IsZero() && granted.Limits.Memory().IsZero(); {
	case more.Cmp(had) <= 0:
	case isPods:
		if a.PodMemory == nil || more.Cmp(*a.PodMemory) > 0 {
			a.PodMemory = &more
		}
	case more.Cmp(a.Memory[container.Name]) > 0:
		put(&a.Memory, container.Name, more)
		if !limit.IsZero() {
			put(&a.MemoryRequests, container.Name, inProportion(requestOf(granted), had, more))
		}
	}
}

func put[M ~map[K]resource.Quantity, K ~string](into *M, key K, value resource.Quantity) {
	if *into == nil {
		*into = M{}
	}
	(*into)[key] = value.DeepCopy()
}

func requestOf(resources *corev1.ResourceRequirements) resource.Quantity {
	return podstate.Request(resources, corev1.ResourceMemory)
}

func (l *Limits) raise(memory resource.Quantity) resource.Quantity {
	factor := 1.5
	if l.MemoryFactor > 1 {
		factor = l.MemoryFactor
	}
	if memory.Sign() <= 0 {
		return memory
	}
	return scaled(memory, factor, l.MaxMemory)
}

// inProportion returns the request for a limit that has been raised.
// It equals the limit only if it did before, which keeps the QoS class.
func inProportion(request, limit, raised resource.Quantity) resource.Quantity {
	if request.Cmp(limit) >= 0 {
		return raised.DeepCopy()
	}
	sameGap := shifted(request, limit, raised)
	return scaled(request, raised.AsApproximateFloat64()/limit.AsApproximateFloat64(), sameGap)
}

// shifted returns the amount, changed by as much as something else has changed.
func shifted(amount, from, to resource.Quantity) resource.Quantity {
	amount = amount.DeepCopy()
	amount.Add(to)
	amount.Sub(from)
	return amount
}

func larger(a, b resource.Quantity) resource.Quantity {
	if b.Cmp(a) > 0 {
		return b
	}
	return a
}

// scaled multiplies, rounds up to a whole mebibyte, and stops at the ceiling.
func scaled(memory resource.Quantity, factor float64, ceiling resource.Quantity) resource.Quantity {
	const mebibyte = 1 << 20
	bytes := math.Ceil(memory.AsApproximateFloat64()*factor/mebibyte) * mebibyte
	if bytes >= min(ceiling.AsApproximateFloat64(), math.MaxInt64) {
		return ceiling.DeepCopy()
	}
	return *resource.NewQuantity(int64(bytes), resource.BinarySI)
}

// applyMemory raises the containers' memory, and then the Pod's own so that it still covers theirs.
func (a *Advice) applyMemory(spec *corev1.PodSpec) {
	limitOf := func(resources *corev1.ResourceRequirements) resource.Quantity { return *resources.Limits.Memory() }
	requestsBefore, limitsBefore := podstate.Total(spec, requestOf), podstate.Total(spec, limitOf)
	for container := range podstate.Specs(spec) {
		a.applyToContainer(container)
	}
	if spec.Resources == nil {
		return
	}
	requestsAfter, limitsAfter := podstate.Total(spec, requestOf), podstate.Total(spec, limitOf)
	limit, hasLimit := spec.Resources.Limits[corev1.ResourceMemory]
	request, hasRequest := spec.Resources.Requests[corev1.ResourceMemory]
	if !hasRequest { // The API server sets it to what the containers request, or else to the limit.
		request = requestsBefore
		if request.IsZero() {
			request = limit
		}
	}
	newRequest := shifted(request, requestsBefore, requestsAfter)
	newLimit := larger(shifted(limit, limitsBefore, limitsAfter), shifted(limit, request, newRequest))
	if hasLimit && a.PodMemory != nil && a.PodMemory.Cmp(newLimit) > 0 {
		newLimit = a.PodMemory.DeepCopy()
		newRequest = larger(newRequest, inProportion(request, limit, newLimit))
	}
	isGuaranteed := hasLimit && request.Cmp(limit) == 0
	if isGuaranteed {
		newRequest = newLimit
	}
	if hasLimit {
		put(&spec.Resources.Limits, corev1.ResourceMemory, newLimit)
	}
	if hasRequest || (isGuaranteed && newLimit.Cmp(limit) != 0) {
		put(&spec.Resources.Requests, corev1.ResourceMemory, newRequest)
	}
}

func (a *Advice) applyToContainer(container *corev1.Container) {
	resources, memory := &container.Resources, a.Memory[container.Name]
	limit, hasLimit := resources.Limits[corev1.ResourceMemory]
	request, hasRequest := resources.Requests[corev1.ResourceMemory]
	advisedRequest, isLimit := a.MemoryRequests[container.Name]
	switch {
	case memory.Cmp(larger(limit, request)) <= 0:
	case limit.Sign() > 0:
		put(&resources.Limits, corev1.ResourceMemory, memory)
		if hasRequest {
			put(&resources.Requests, corev1.ResourceMemory, inProportion(request, limit, memory))
		}
	case isLimit && !hasLimit: // The limit that it hit was the namespace's default.
		put(&resources.Limits, corev1.ResourceMemory, memory)
		put(&resources.Requests, corev1.ResourceMemory, larger(request, advisedRequest))
	case request.Sign() > 0:
		put(&resources.Requests, corev1.ResourceMemory, memory)
	}
}
