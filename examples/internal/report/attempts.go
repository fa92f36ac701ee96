package report

import (
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
)

type attemptReport struct {
	Pod   string      `json:"pod"`
	Node  string      `json:"node,omitempty"`
	Start time.Time   `json:"start,omitzero"`
	End   time.Time   `json:"end,omitzero"`
	Cause cause.Kind  `json:"cause,omitempty"`
	Blame cause.Blame `json:"blame,omitempty"`
	// Gone is set if only Events still show the Pod.
	Gone bool `json:"gone,omitempty"`

	// report is nil if the Pod is gone.
	report *podReport
}

func (j *judge) attempts(job *batchv1.Job, pods []*podReport) (attempts []*attemptReport) {
	reportOf := make(map[*corev1.Pod]*podReport, len(pods))
	for _, r := range pods {
		reportOf[r.pod] = r
	}
	for _, a := range diagnose.Attempts(j.evidence, job, podsOf(pods)) {
		attempt := &attemptReport{
			Pod: display.Printable(a.Name), Node: display.Printable(a.Node), Start: inUTC(a.Start), End: inUTC(a.End),
			Cause: a.Cause.Kind, Blame: a.Cause.Blame, Gone: a.Pod == nil, report: reportOf[a.Pod],
		}
		if attempt.report != nil {
			attempt.Blame = attempt.report.Blame
		}
		attempts = append(attempts, attempt)
	}
	return attempts
}

// rowsOf lists the latest attempts, with the oldest of them first.
func (p *page) rowsOf(attempts []*attemptReport) (rows [][]string) {
	for _, a := range attempts[max(len(attempts)-2*maxRows, 0):] {
		if a.report != nil {
			rows = append(rows, p.podRow(a.Pod, a.report))
			continue
		}
		why := strings.TrimPrefix(string(a.Cause)+", gone", ", ")
		rows = append(rows,
			[]string{a.Pod, "", "", why, string(a.Blame), a.Node, "", clock(a.Start, p.now), clock(a.End, p.now), ""})
	}
	return rows
}
