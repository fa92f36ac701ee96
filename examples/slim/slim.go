// Package slim drops the parts of an object that the commands and controllers do not need, so that a
// large cluster fits in memory. It keeps all that the library reads.
package slim

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Object changes a Pod, a Node or an Event in place. Any other object loses only its managed fields.
func Object(object metav1.Object) {
	object.SetManagedFields(nil)
	switch o := object.(type) {
	case *corev1.Pod:
		o.Spec = podSpec(&o.Spec)
	case *corev1.Node:
		o.Annotations = nil
		o.Spec = corev1.NodeSpec{Taints: o.Spec.Taints, Unschedulable: o.Spec.Unschedulable}
		o.Status = corev1.NodeStatus{
			Capacity: o.Status.Capacity, Allocatable: o.Status.Allocatable, Conditions: o.Status.Conditions,
		}
		for i := range o.Status.Conditions { // Without it, a heartbeat changes nothing.
			o.Status.Conditions[i].LastHeartbeatTime = metav1.Time{}
		}
	case *corev1.Event:
		o.Annotations, o.Action, o.ReportingController, o.ReportingInstance = nil, "", "", ""
	}
}

func podSpec(spec *corev1.PodSpec) corev1.PodSpec {
	kept := corev1.PodSpec{
		NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, SchedulerName: spec.SchedulerName,
		RestartPolicy: spec.RestartPolicy, SchedulingGates: spec.SchedulingGates,
		TerminationGracePeriodSeconds: spec.TerminationGracePeriodSeconds,
		Resources:                     spec.Resources, ResourceClaims: spec.ResourceClaims,
		Tolerations: spec.Tolerations, InitContainers: containers(spec.InitContainers),
		Containers: containers(spec.Containers),
	}
	for _, v := range spec.Volumes {
		if v.Image != nil || v.PersistentVolumeClaim != nil || v.Ephemeral != nil {
			kept.Volumes = append(kept.Volumes, corev1.Volume{
				Name: v.Name, VolumeSource: corev1.VolumeSource{Image: v.Image, PersistentVolumeClaim: v.PersistentVolumeClaim},
			})
		}
	}
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		kept.Affinity = &corev1.Affinity{NodeAffinity: spec.Affinity.NodeAffinity}
	}
	return kept
}

func containers(list []corev1.Container) []corev1.Container {
	for i, c := range list {
		if c.Lifecycle != nil {
			c.Lifecycle = &corev1.Lifecycle{StopSignal: c.Lifecycle.StopSignal}
		}
		list[i] = corev1.Container{
			Lifecycle: c.Lifecycle, TerminationMessagePolicy: c.TerminationMessagePolicy,
			VolumeMounts: sharedMemory(c.VolumeMounts),
			Name:         c.Name, Image: c.Image, Command: c.Command, Args: c.Args,
			Resources: c.Resources, RestartPolicy: c.RestartPolicy,
			RestartPolicyRules: c.RestartPolicyRules, LivenessProbe: c.LivenessProbe,
			ReadinessProbe: c.ReadinessProbe, StartupProbe: c.StartupProbe,
		}
	}
	return list
}

func sharedMemory(mounts []corev1.VolumeMount) (kept []corev1.VolumeMount) {
	for _, mount := range mounts {
		if strings.HasPrefix(mount.MountPath, "/dev/shm") {
			kept = append(kept, mount)
		}
	}
	return kept
}
