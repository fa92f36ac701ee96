package main

import (
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

var (
	failedPods = newCounterFromZero("pendingtimeout_failed_pods_total",
		"The Pods of batch work that have failed, or were removed before they had succeeded. No policy is needed.",
		"namespace", "kind", "blame")
	lostDeviceSeconds = newCounterFromZero("pendingtimeout_lost_device_seconds_total",
		"For each failed Pod, its devices times the seconds for which it had held them.",
		"namespace", "kind", "blame", "resource")
	givenUp = newCounterFromZero("pendingtimeout_given_up_pods_total",
		"The Pods that this controller has deleted.", "namespace", "action", "kind", "blame")
	stalledPods = promauto.With(metrics.Registry).NewGaugeVec(prometheus.GaugeOpts{
		Name: "pendingtimeout_stalled_pods", Help: "The Pending Pods that a rule of a live or dry policy is timing.",
	}, []string{"namespace"})
	compilations = promauto.With(metrics.Registry).NewCounter(prometheus.CounterOpts{
		Name: "pendingtimeout_policy_compilations_total",
		Help: "How often a PendingPolicy was compiled. That happens once for each change to its spec.",
	})
)

func addStalled(namespace string, change int) {
	if change != 0 {
		stalledPods.WithLabelValues(namespace).Add(float64(change))
	}
}

// counterFromZero shows each new series at zero for a while,
// because increase() misses the value that a series begins with.
type counterFromZero struct {
	*prometheus.CounterVec
	mutex  sync.Mutex
	series map[string]*series
}

type series struct {
	prometheus.Counter
	firstScraped time.Time
	held         float64
}

func newCounterFromZero(name, help string, labels ...string) *counterFromZero {
	c := &counterFromZero{CounterVec: prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: name, Help: help,
	}, labels), series: map[string]*series{}}
	metrics.Registry.MustRegister(c)
	return c
}

func (c *counterFromZero) add(amount float64, labels ...string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	key := strings.Join(labels, " ")
	if c.series[key] == nil {
		c.series[key] = &series{Counter: c.WithLabelValues(labels...)}
	}
	c.series[key].held += amount
}

// Collect holds a series at zero for half of -count-after from its first scrape,
// so that each replica of Prometheus sees that.
func (c *counterFromZero) Collect(samples chan<- prometheus.Metric) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, s := range c.series {
		if s.firstScraped.IsZero() {
			s.firstScraped = time.Now()
		} else if time.Since(s.firstScraped) >= *countAfter/2 {
			s.Add(s.held)
			s.held = 0
		}
	}
	c.CounterVec.Collect(samples)
}
