package owner

import (
	"strings"

	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
)

// Shape says how the Pods of an owner depend on each other.
type Shape int

const (
	// MayBeGang means that only the way in which the Pods fail can show whether they are a gang.
	MayBeGang Shape = iota
	// Gang means that the Pods live and die together.
	Gang
	// Independent means that each Pod, and each part, fails by itself.
	Independent
	// Schedule means that each part is one run, as in a CronJob.
	Schedule
	// Server means that the Pods never finish, and are meant to be deleted.
	Server
)

// kind says how the objects of one kind behave. Each list has alternatives, and each alternative has facts
// that must all hold. failed is tried first, then goesOn, and then succeeded. Any other state is not final.
type kind struct {
	group                     string
	shape                     Shape
	failed, goesOn, succeeded []string
}

func anyOf(alternatives ...string) []string { return alternatives }

// kindsNamed is the table of kinds. Two groups can have a kind of the same name.
func kindsNamed(name string) []kind {
	switch name {
	case "Job":
		return []kind{
			{group: "batch",
				failed: anyOf("Failed=True", "FailureTarget=True"), succeeded: anyOf("Complete=True", "SuccessCriteriaMet=True")},
			{group: "batch.volcano.sh",
				failed: anyOf("phase=Failed", "phase=Terminated", "phase=Aborted"), succeeded: anyOf("phase=Completed")},
		}
	case "CronJob":
		return []kind{{group: "batch", shape: Schedule}}
	case "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "ControllerRevision":
		return []kind{{group: "apps", shape: Server}}
	case "ReplicationController":
		return []kind{{shape: Server}}
	case "Pod":
		return []kind{{}}
	case "JobSet":
		return []kind{{group: jobSetGroup, shape: Gang, failed: anyOf("Failed=True"), succeeded: anyOf("Completed=True")}}
	case "PyTorchJob", "TFJob", "MPIJob", "XGBoostJob", "PaddleJob", "JAXJob":
		return []kind{{group: "kubeflow.org", shape: Gang, failed: anyOf("Failed=True"), succeeded: anyOf("Succeeded=True")}}
	case "TrainJob":
		return []kind{{group: "trainer.kubeflow.org", failed: anyOf("Failed=True"), succeeded: anyOf("Complete=True")}}
	case "Training":
		return []kind{{group: "jobverdict.example.com", shape: Gang,
			failed: anyOf("action=Fail"), succeeded: anyOf("action=Succeed")}}
	case "Workflow":
		return []kind{{group: "argoproj.io", shape: Independent,
			failed: anyOf("phase=Failed", "phase=Error"), succeeded: anyOf("phase=Succeeded")}}
	case "TaskRun", "PipelineRun":
		return []kind{{group: "tekton.dev", shape: Independent,
			failed: anyOf("Succeeded=False"), succeeded: anyOf("Succeeded=True")}}
	case "AppWrapper":
		return []kind{{group: "workload.codeflare.dev", failed: anyOf("phase=Failed"), succeeded: anyOf("phase=Succeeded")}}
	case "SparkApplication":
		return []kind{{group: "sparkoperator.k8s.io", failed: anyOf("state=FAILED"), succeeded: anyOf("state=COMPLETED")}}
	case "RayJob": // Its submitter Job succeeds even if the Ray job fails, and a Ray job that was stopped is Complete too.
		return []kind{{group: "ray.io", succeeded: anyOf("jobDeploymentStatus=Complete"), failed: anyOf(
			"jobDeploymentStatus=Failed", "jobDeploymentStatus=ValidationFailed",
			"jobDeploymentStatus=Complete jobStatus=FAILED", "jobDeploymentStatus=Complete jobStatus=STOPPED")}}
	case "LeaderWorkerSet": // It never finishes, so it succeeds once it has rolled out.
		return []kind{{group: "leaderworkerset.x-k8s.io", shape: Server,
			goesOn: anyOf("UpdateInProgress=True", "Progressing=True"), succeeded: anyOf("Available=True")}}
	case "Workload": // The work of a slice that was replaced goes on in the next slice.
		return []kind{{group: kueueGroup, succeeded: anyOf("Finished=True Finished.reason=Succeeded"), failed: anyOf(
			"Finished=True Finished.reason=Failed", "Finished=True Finished.reason=FailedToStart",
			"Finished=True Finished.reason=OutOfSync", "Finished=True Finished.reason=OwnerNotFound")}}
	}
	return nil
}

// assumedKind is for every other kind.
func assumedKind(name string) kind {
	k := kind{
		failed: anyOf("phase=Failed", "phase=Error", "phase=Aborted", "phase=Terminated",
			"Failed=True", "Error=True", "Aborted=True", "Terminated=True", "Succeeded=False conditions=1"),
		succeeded: anyOf("phase=Succeeded", "phase=Complete", "phase=Completed",
			"Succeeded=True", "Complete=True", "Completed=True"),
	}
	if strings.HasPrefix(name, "Cron") || strings.HasPrefix(name, "Scheduled") {
		k.shape = Schedule
	}
	return k
}

func (o *Owner) kind() (_ kind, isKnown bool) {
	for _, k := range kindsNamed(o.Kind) {
		if o.Is(k.group, o.Kind) {
			return k, true
		}
	}
	return assumedKind(o.Kind), false
}

// IsKnownKind reports whether the table says how it finishes.
func (o *Owner) IsKnownKind() bool {
	_, isKnown := o.kind()
	return isKnown
}

// Shape takes a Job for independent Pods unless it runs all of them at once.
func (o *Owner) Shape() Shape {
	if job := o.Job(); job != nil {
		spec := jobspec.Of(job)
		if runsAllAtOnce := spec.WorkQueue || spec.Parallelism >= spec.Completions; spec.Parallelism < 2 || !runsAllAtOnce {
			return Independent
		}
	}
	k, _ := o.kind()
	return k.shape
}
