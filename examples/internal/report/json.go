package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// writeJSON writes the Pods and attempts of each Job one at a time.
// They are most of a large report, and the encoder would hold it all in memory several times over.
func (r *Report) writeJSON(out io.Writer) error {
	outline := *r
	outline.Jobs = make([]*jobReport, len(r.Jobs))
	var lists []func(*bufio.Writer) error
	for i, job := range r.Jobs {
		without := *job
		outline.Jobs[i] = &without
		if len(job.Attempts) > 0 {
			without.Attempts, lists = []*attemptReport{nil}, append(lists, itemsOf(job.Attempts))
		}
		if len(job.Pods) > 0 {
			without.Pods, lists = []*podReport{nil}, append(lists, itemsOf(job.Pods))
		}
	}
	text, err := json.MarshalIndent(&outline, "", "  ")
	w := bufio.NewWriter(out)
	for _, write := range lists {
		// Each list has a null in its place. No other line can look like that, because a text has no line break.
		before, after, _ := bytes.Cut(text, []byte("\n"+itemIndent+"null"))
		_, _ = w.Write(before) // Flush has the error.
		text, err = after, errors.Join(err, write(w))
	}
	_, _ = w.Write(append(text, '\n'))
	return errors.Join(err, w.Flush())
}

const itemIndent = "        "

func itemsOf[T any](items []T) func(*bufio.Writer) error {
	return func(w *bufio.Writer) error {
		for i, item := range items {
			text, err := json.MarshalIndent(item, itemIndent, "  ")
			if err != nil {
				return err
			}
			if i > 0 {
				_ = w.WriteByte(',')
			}
			_, _ = w.WriteString("\n" + itemIndent)
			_, _ = w.Write(text)
		}
		return nil
	}
}
