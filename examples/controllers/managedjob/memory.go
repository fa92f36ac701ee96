package main

import (
	"context"

	"github.com/jobverdict/jobverdict/policy"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
)

const (
	memoryAnnotation = "jobverdict.example.com/memory"
	// leftForOthers keeps room under the limit on all annotations, so that the Job's owner can still add some.
	leftForOthers = 32 << 10
)

// storedMemory is a Job's whole Memory, with a trimmed copy in an annotation that outlasts a restart.
type storedMemory struct {
	job   types.UID
	whole policy.Memory
	// text is the trimmed copy for that much room. It is worked out again only if either changes.
	text      string
	room      int
	isCurrent bool
}

// load reads the annotation only at the first sight of a Job. After that the process knows more than it does.
func (m *storedMemory) load(ctx context.Context, job *batchv1.Job) policy.Memory {
	if m.job != job.UID {
		*m = storedMemory{job: job.UID}
		if err := m.whole.UnmarshalText([]byte(job.Annotations[memoryAnnotation])); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot read the Job's Memory, so its clocks and delays start again")
		}
	}
	return m.whole
}

func (m *storedMemory) keep(next policy.Memory) {
	m.whole, m.isCurrent = next, m.isCurrent && next.Equal(m.whole)
}

// annotate brings the Job's annotation up to date, and reports whether that changed it.
func (m *storedMemory) annotate(job *batchv1.Job) (changed bool) {
	before := job.Annotations[memoryAnnotation]
	delete(job.Annotations, memoryAnnotation)
	room := validation.TotalAnnotationSizeLimitB - leftForOthers - len(memoryAnnotation)
	for key, value := range job.Annotations {
		room -= len(key) + len(value)
	}
	if !m.isCurrent || room != m.room {
		m.text, m.room, m.isCurrent = "", room, true
		if trimmed, fits := m.whole.Trim(room); fits && !trimmed.Equal(policy.Memory{}) {
			text, _ := trimmed.MarshalText() // It has just been measured, so it can be written.
			m.text = string(text)
		}
	}
	if m.text != "" {
		metav1.SetMetaDataAnnotation(&job.ObjectMeta, memoryAnnotation, m.text)
	}
	return m.text != before
}
