package owner

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

const (
	jobSetGroup, kueueGroup = "jobset.x-k8s.io", "kueue.x-k8s.io"

	// JobSetName and the labels below it show an owner even if it is not given.
	JobSetName      = "jobset.sigs.k8s.io/jobset-name"
	jobSetUID       = "jobset.sigs.k8s.io/jobset-uid"
	jobSetAttempt   = "jobset.sigs.k8s.io/restart-attempt"
	trainingAttempt = "jobverdict.example.com/attempt"
	podGroupName    = "kueue.x-k8s.io/pod-group-name"

	// deepest is the most owners that may lie above another. It also breaks a circle of references.
	deepest = 10
)

// Forest returns the highest owners, in the order of namespace, name and kind. A Pod that has no owner is its own.
func Forest(objects []runtime.Object, pods []*corev1.Pod) (roots []*Owner) {
	f := &forest{byUID: map[types.UID]*Owner{}, byName: map[name]*Owner{}, pods: map[types.UID]*corev1.Pod{}}
	f.addGiven(objects)
	given := len(f.all)
	pods = podstate.Distinct(pods)
	slices.SortFunc(pods, podstate.ByName)
	for _, pod := range pods {
		f.pods[pod.UID] = pod
	}
	delete(f.pods, "")
	for _, o := range f.all[:given] {
		if !o.IsQueueEntry() {
			o.Parent = cmp.Or(f.referredTo(&o.ObjectMeta), f.jobSetOf(&o.ObjectMeta))
		}
	}
	for _, pod := range pods {
		o := f.ownerOf(pod)
		o.Pods = append(o.Pods, pod)
	}
	slices.SortFunc(f.all, Compare)
	isAttached := f.attachQueues()
	for _, o := range f.all {
		if o.isTooDeep() {
			o.Parent = nil
		}
		if o.Parent != nil {
			o.Parent.Parts = append(o.Parent.Parts, o)
		} else if !isAttached[o] {
			roots = append(roots, o)
		}
	}
	for _, o := range f.all {
		slices.SortStableFunc(o.Parts, func(a, b *Owner) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	}
	return roots
}

// Compare orders owners by namespace, name and kind.
func Compare(a, b *Owner) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name),
		cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.UID, b.UID))
}

// IsQueueEntry reports whether it is Kueue's record of a place in a queue.
func (o *Owner) IsQueueEntry() bool { return o.Is(kueueGroup, "Workload") }

func (o *Owner) isTooDeep() bool {
	for depth := 0; o != nil; o, depth = o.Parent, depth+1 {
		if depth > deepest {
			return true
		}
	}
	return false
}

type name struct{ namespace, kind, name string }

type forest struct {
	all    []*Owner
	byUID  map[types.UID]*Owner
	byName map[name]*Owner
	pods   map[types.UID]*corev1.Pod
}

// addGiven keeps the newest version of each object.
func (f *forest) addGiven(objects []runtime.Object) {
	var given []*Owner
	for _, object := range objects {
		if o := decode(object); o != nil {
			given = append(given, o)
		}
	}
	slices.SortStableFunc(given, func(a, b *Owner) int {
		return cmp.Or(Compare(a, b), podstate.CompareVersions(b.ResourceVersion, a.ResourceVersion))
	})
	for _, o := range slices.CompactFunc(given, func(a, b *Owner) bool { return Compare(a, b) == 0 }) {
		f.add(o)
	}
}

func (f *forest) add(o *Owner) *Owner {
	f.all, f.byName[name{o.Namespace, o.Kind, o.Name}] = append(f.all, o), o
	if o.UID != "" {
		f.byUID[o.UID] = o
	}
	return o
}

// find goes by the name where a UID is lacking, as in a manifest. It adds an owner that was not given.
func (f *forest) find(namespace string, ref metav1.OwnerReference) *Owner {
	if o := f.byUID[ref.UID]; o != nil {
		return o
	}
	named := cmp.Or(f.byName[name{namespace, ref.Kind, ref.Name}], f.byName[name{"", ref.Kind, ref.Name}])
	if named != nil && (named.UID == "" || ref.UID == "") {
		return named
	}
	return f.add(&Owner{
		TypeMeta:   metav1.TypeMeta{APIVersion: ref.APIVersion, Kind: ref.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: ref.Name, UID: ref.UID},
	})
}

// referredTo returns the object's controller, or else its first owner, or nil.
// What a Pod owns, such as the executors of a driver, belongs to that Pod's owner.
func (f *forest) referredTo(object *metav1.ObjectMeta) *Owner {
	ref := referenceOf(object)
	if ref != nil && f.pods[ref.UID] != nil {
		ref = cmp.Or(referenceOf(&f.pods[ref.UID].ObjectMeta), ref)
	}
	if ref == nil || ref.Kind == "Node" {
		return nil
	}
	return f.find(object.Namespace, *ref)
}

func referenceOf(object *metav1.ObjectMeta) *metav1.OwnerReference {
	if len(object.OwnerReferences) == 0 {
		return nil
	}
	return cmp.Or(metav1.GetControllerOfNoCopy(object), &object.OwnerReferences[0])
}

// jobSetOf returns the JobSet that the labels of a Job or a Pod name, or nil.
func (f *forest) jobSetOf(object *metav1.ObjectMeta) *Owner {
	if object.Labels[JobSetName] == "" {
		return nil
	}
	return f.find(object.Namespace, metav1.OwnerReference{
		APIVersion: jobSetGroup + "/v1alpha2", Kind: "JobSet",
		Name: object.Labels[JobSetName], UID: types.UID(object.Labels[jobSetUID]),
	})
}

func (f *forest) ownerOf(pod *corev1.Pod) *Owner {
	o := f.referredTo(&pod.ObjectMeta)
	job, group := cmp.Or(pod.Labels[batchv1.JobNameLabel], pod.Labels["job-name"]), pod.Labels[podGroupName]
	switch {
	case o != nil:
	case job != "":
		o = f.find(pod.Namespace, metav1.OwnerReference{APIVersion: "batch/v1", Kind: "Job", Name: job})
	case group != "":
		o = f.find(pod.Namespace, metav1.OwnerReference{Kind: "Workload", Name: group})
	default:
		o = f.find(pod.Namespace, metav1.OwnerReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID})
		o.CreationTimestamp, o.DeletionTimestamp = pod.CreationTimestamp, pod.DeletionTimestamp
	}
	if !o.IsGiven && o.Parent == nil && o.Kind != "JobSet" {
		o.Parent = cmp.Or(f.jobSetOf(&pod.ObjectMeta), f.deploymentOf(o, pod))
	}
	return o
}

// deploymentOf finds a Deployment without its ReplicaSet, whose name is the Deployment's and a hash.
func (f *forest) deploymentOf(set *Owner, pod *corev1.Pod) *Owner {
	deployment, hasHash := strings.CutSuffix(set.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
	if set.Kind != "ReplicaSet" || !hasHash {
		return nil
	}
	return f.byName[name{set.Namespace, "Deployment", deployment}]
}

// attachQueues gives each owner its Workload, and prefers one that has not finished.
// It returns the Workloads that stand for another owner.
func (f *forest) attachQueues() (isAttached map[*Owner]bool) {
	isAttached = map[*Owner]bool{}
	for _, entry := range f.all {
		if !entry.IsQueueEntry() {
			continue
		}
		entry.Queue = entry
		for _, ref := range entry.OwnerReferences {
			o := f.byUID[ref.UID]
			if o == nil || o.IsQueueEntry() {
				continue
			}
			if o.Queue == nil || entry.Condition("Finished", metav1.ConditionTrue) == nil {
				o.Queue = entry
			}
			isAttached[entry] = len(entry.Pods) == 0
		}
	}
	return isAttached
}
