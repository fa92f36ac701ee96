package conformance

import (
	"bytes"
	"fmt"
	"os"

	"github.com/jobverdict/jobverdict/examples/internal/testtools/corpus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const maxCorpus = 1_000_000

func writeCorpus(path string, all []*twins) error {
	stories := make([]corpus.Story, len(all))
	for i, w := range all {
		stories[i] = compact(w.recorded)
	}
	var zipped bytes.Buffer
	if err := corpus.Write(&zipped, stories); err != nil {
		return err
	}
	if zipped.Len() >= maxCorpus {
		return fmt.Errorf("the corpus would be %d bytes; record fewer twins", zipped.Len())
	}
	return os.WriteFile(path, zipped.Bytes(), 0o644)
}

// compact strips what no controller reads and shortens the UIDs, which do not compress.
func compact(s corpus.Story) corpus.Story {
	short := map[types.UID]types.UID{}
	shorten := func(uid *types.UID) {
		if short[*uid] == "" {
			short[*uid] = types.UID(fmt.Sprint("uid-", len(short)))
		}
		*uid = short[*uid]
	}
	strip := func(meta *metav1.ObjectMeta) {
		meta.ManagedFields, meta.ResourceVersion, meta.Generation = nil, "", 0
		delete(meta.Labels, "controller-uid")
		delete(meta.Labels, "batch.kubernetes.io/controller-uid")
		for i := range meta.OwnerReferences {
			shorten(&meta.OwnerReferences[i].UID)
		}
	}
	for _, step := range s.Steps {
		job := step.Before.Job
		job.Spec.Selector, job.Labels = nil, nil
		shorten(&job.UID)
		strip(&job.ObjectMeta)
		strip(&job.Spec.Template.ObjectMeta)
		for _, pod := range step.Before.Pods {
			shorten(&pod.UID)
			strip(&pod.ObjectMeta)
		}
	}
	return s
}
