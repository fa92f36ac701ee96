package main

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/examples/internal/testtools/gangs"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/gang"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// The counter of pendingtimeout is held to the same attempts, in its own module.
func TestEveryReaderTellsTheSameOfAGang(t *testing.T) {
	type told struct {
		Culprit string
		Blame   cause.Blame
		Lost    int64
	}
	rapid.Check(t, func(t *rapid.T) {
		a, now := gangs.Draw(t), gangs.Now()
		want, got := told{a.Culprit, a.Blame, a.LostGPUSeconds}, map[string]told{}

		w := workload.Read(workload.Input{Owners: []runtime.Object{a.Job}, Pods: a.Pods, Now: now})[0]
		if len(w.Incidents) != 1 {
			t.Fatalf("%+v", w.Incidents)
		}
		got["workload.Read"] = told{w.Incidents[0].Culprit, w.Blame, w.Incidents[0].LostDeviceSeconds["nvidia.com/gpu"]}

		// These tell no cost.
		ofJob := must(diagnose.Job(policy.Evaluator{}, a.Job, a.Pods, now))
		ofGang := must(gang.Next(gang.Input{Size: len(a.Pods), Pods: a.Pods, Now: now})).Diagnosis
		for name, d := range map[string]diagnose.Diagnosis{
			"diagnose.Job": ofJob, "diagnose.Pods": diagnose.Pods(policy.Evaluator{}, a.Pods, now), "gang.Next": ofGang,
		} {
			got[name] = told{d.Pod.Name, d.Cause.Blame, want.Lost}
		}
		for _, attempt := range diagnose.Attempts(cause.Evidence{}, a.Job, a.Pods) {
			if attempt.Name != a.Culprit && (attempt.Follows != a.Culprit || attempt.Cause.Blame != cause.Unknown) {
				t.Fatalf("%+v", attempt)
			}
		}

		var report struct {
			Jobs []struct {
				FirstFailure      string
				Blame             cause.Blame
				LostDeviceSeconds map[string]int64
			}
		}
		stdout, _, _ := explainOn(string(must(json.Marshal([]any{a.Job, a.Pods}))),
			"-o", "json", "-now", now.Format(time.RFC3339))
		must(0, json.Unmarshal([]byte(stdout), &report))
		got["explain"] = told{
			report.Jobs[0].FirstFailure, report.Jobs[0].Blame, report.Jobs[0].LostDeviceSeconds["nvidia.com/gpu"],
		}

		for reader, said := range got {
			if diff := cmp.Diff(want, said); diff != "" {
				t.Fatal(reader, diff)
			}
		}
	})
}
