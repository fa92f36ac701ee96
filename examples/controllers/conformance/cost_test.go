package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/condition"
)

// gangOfAnotherOwner has four running Pods with eight GPUs each, which began an hour ago.
func (p *plane) gangOfAnotherOwner(t *testing.T) (pods []*corev1.Pod) {
	t.Helper()
	namespace := p.namespace(t)
	for rank := range 4 {
		pod := fromYAML[corev1.Pod](t, fmt.Sprintf(`{
			metadata: {name: worker-%d, ownerReferences: [{apiVersion: kubeflow.org/v1, kind: PyTorchJob, name: llama, uid: %s, controller: true}]},
			spec: {restartPolicy: Never, containers: [{name: main, image: app, resources: {limits: {nvidia.com/gpu: 8}}}]}}`,
			rank, namespace))
		p.create(t, namespace, pod)
		pods = append(pods, p.mustReport(t, pod, running(corev1.ConditionTrue, longAgo()), func(pod *corev1.Pod) {
			pod.Status.StartTime = &metav1.Time{Time: longAgo()}
		}))
	}
	return pods
}

func TestGPUHoursLostByTeamOnARealPrometheus(t *testing.T) {
	p := controlPlane(t)
	program, err := exec.LookPath("prometheus")
	if err != nil {
		t.Skip("no prometheus on the PATH; conda-forge has it")
	}
	controller := p.controller(t, "pendingtimeout").run(t, "-count-after=6s", "-metrics-secure")
	port, err := freePort()
	must(t, err)
	config := yamlFile(t,
		fmt.Sprintf(`{global: {scrape_interval: 1s}, scrape_configs: [{job_name: pendingtimeout, scheme: https,
		authorization: {credentials: %s}, tls_config: {insecure_skip_verify: true}, static_configs: [{targets: ["%s"]}]}]}`,
			p.metricsToken(t, "pendingtimeout"), controller.args[3]))
	prometheus := &process{path: program, log: filepath.Join(t.TempDir(), "prometheus.log")}
	t.Cleanup(prometheus.run(t, "--config.file", config, "--web.listen-address=127.0.0.1:"+port,
		"--storage.tsdb.path", t.TempDir()).kill)
	controller.awaitLog(t, "Starting workers controller=job")

	pods := p.gangOfAnotherOwner(t)
	p.mustReport(t, pods[0], withCondition(corev1.DisruptionTarget,
		corev1.ConditionTrue, condition.EvictionByEvictionAPI, time.Now()))
	must(t, p.Delete(t.Context(), pods[0], client.GracePeriodSeconds(0)))
	for _, pod := range pods[1:] {
		p.mustReport(t, pod, exited(1, time.Now().Add(time.Second), time.Now()))
	}
	controller.awaitLog(t, "pod=worker-3 uid="+string(pods[3].UID)+
		" node=node kind=Drained blame=Infrastructure symptom=\"\" culprit=worker-0")

	manual, err := os.ReadFile("../pendingtimeout/README.md")
	must(t, err)
	query := regexp.MustCompile("(?s)```promql\n(.*?)```").FindSubmatch(manual)[1]
	await(t, time.Minute, func() error {
		response, err := http.Get("http://127.0.0.1:" + port + "/api/v1/query?query=" + url.QueryEscape(string(query)))
		if err != nil {
			return err
		}
		var answer struct {
			Data struct {
				Result []struct {
					Metric map[string]string
					Value  [2]json.Number
				}
			}
		}
		err = errors.Join(json.NewDecoder(response.Body).Decode(&answer), response.Body.Close())
		hours := map[string]float64{}
		for _, series := range answer.Data.Result {
			if series.Metric["namespace"] == pods[0].Namespace {
				hours[series.Metric["blame"]], _ = series.Value[1].Float64()
			}
		}
		// increase() stretches a short series a little.
		return expectThat(len(hours) == 1 && hours["Infrastructure"] >= 32 &&
			hours["Infrastructure"] < 34, "%v, want 32 hours; %v", hours, err)
	})
}

func TestFailuresAreCountedOnceAcrossARestart(t *testing.T) {
	p := controlPlane(t)
	controller := p.controller(t, "pendingtimeout").run(t, "-count-after=2s", "-leader-election-namespace=jobverdict")
	controller.awaitLog(t, "Starting workers controller=job")
	counted, missed := p.gangOfAnotherOwner(t)[0], p.gangOfAnotherOwner(t)[0]
	series := func(pod *corev1.Pod) string {
		return `failed_pods_total{blame="Workload",kind="ExitCode",namespace="` + pod.Namespace + `"}`
	}
	p.mustReport(t, counted, exited(1, time.Now(), time.Now()))
	controller.awaitMetric(t, series(counted), 1)
	must(t, controller.cmd.Process.Signal(syscall.SIGTERM))
	must(t, controller.cmd.Wait())

	p.mustReport(t, missed, exited(1, time.Now(), time.Now()))
	time.Sleep(4 * time.Second)
	controller.run(t).awaitMetric(t, series(missed), 1)
	controller.awaitMetric(t, series(counted), 0)
	must(t, controller.cmd.Process.Signal(syscall.SIGTERM)) // That frees the Lease for other tests.
	must(t, controller.cmd.Wait())
}
