package cause

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/output"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Symptom is what a program's last output says went wrong. Later releases may add symptoms.
//
// A program can print anything, so a symptom never proves a blame. It can only lower Workload to Unknown.
// A site that trusts its programs can select on symptoms in a failure rule or in a [MessageSignature].
type Symptom string

// The symptoms that leave the blame as it is.
const (
	// ProgramError means an exception, a panic, a failed assertion, a segmentation fault, or bad arguments.
	ProgramError = Symptom(output.ProgramError)
	// MissingFile means a file, a module, a library or a command is not there.
	MissingFile = Symptom(output.MissingFile)
	// HostMemory means the program could not allocate main memory.
	HostMemory = Symptom(output.HostMemory)
	// DeviceMemory means the program could not allocate memory on a GPU or another accelerator.
	DeviceMemory = Symptom(output.DeviceMemory)
	// SharedMemory means /dev/shm is too small. The blame is Unknown if the container already mounts a volume there.
	SharedMemory = Symptom(output.SharedMemory)
	// AccessDenied means a password, a token or a permission was refused.
	AccessDenied = Symptom(output.AccessDenied)
)

// The symptoms that lower Workload to Unknown.
const (
	// DeviceFault means broken hardware, such as an uncorrectable ECC error or a lost GPU. Retry advice avoids the node.
	DeviceFault = Symptom(output.DeviceFault)
	// DeviceError means any other error of a device or its driver.
	DeviceError = Symptom(output.DeviceError)
	// DiskFull means a disk or a quota had no room.
	DiskFull = Symptom(output.DiskFull)
	// StorageError means a disk or a mount failed.
	StorageError = Symptom(output.StorageError)
	// NetworkError means the network or a server failed.
	NetworkError = Symptom(output.NetworkError)
	// Killed means a launcher or its worker was stopped by SIGTERM or SIGKILL.
	Killed = Symptom(output.Killed)
	// PeerLost means another rank closed its connection, never joined, or did not answer in time.
	PeerLost = Symptom(output.PeerLost)
	// WrongPlatform means this node's processor cannot run the program,
	// for its architecture or for an instruction that it lacks.
	WrongPlatform = Symptom(output.WrongPlatform)
)

// Symptoms returns every symptom, in a new slice.
func Symptoms() []Symptom {
	return []Symptom{
		ProgramError, MissingFile, HostMemory, DeviceMemory, SharedMemory,
		DeviceFault, DeviceError, DiskFull, StorageError, NetworkError, Killed, PeerLost, AccessDenied, WrongPlatform,
	}
}

// withOutput adds what the container printed in the run that failed.
// The log has more of that than the termination message.
func (e Evidence) withOutput(pod *corev1.Pod, c Cause) Cause {
	run := failedRun(pod, &c)
	if run == nil {
		return c
	}
	log := e.index().Log(pod, c.Container, run)
	reading := log.Reading
	if reading.Symptom == "" {
		if own := output.Read(run.Message, run.ExitCode); own.Symptom != "" || reading.Excerpt == "" {
			reading = own
		}
	}
	if reading.Excerpt == "" && run.Message == "" {
		reading.Excerpt = output.OnlyLine(log.Tail)
	}
	c.Symptom, c.Excerpt = Symptom(reading.Symptom), reading.Excerpt
	isKubeletsKill := c.Kind == CrashLoop && c.Reason != crashLoopBackOff
	if c.Blame == Workload && !isKubeletsKill && c.Symptom.leavesDoubt(pod, c.Container) {
		c.Blame = Unknown
	}
	return c
}

// failedRun returns the run whose output can explain the cause, or nil. That is a run that the program ended by itself.
func failedRun(pod *corev1.Pod, c *Cause) *corev1.ContainerStateTerminated {
	if (c.Kind != ExitCode && c.Kind != CrashLoop) || c.ExitCode == 0 || c.Reason == podstate.OOMKilled {
		return nil
	}
	if run := podstate.LastRun(pod, c.Container); run != nil && !podstate.CouldNotStart(run) {
		return run
	}
	return nil
}

func (s Symptom) leavesDoubt(pod *corev1.Pod, containerName string) bool {
	switch s {
	case "", ProgramError, MissingFile, HostMemory, DeviceMemory, AccessDenied:
		return false
	case SharedMemory: // The user has done the usual thing, so something else may have gone wrong.
		container, _ := podstate.Spec(&pod.Spec, containerName)
		return container != nil && podstate.MountsSharedMemory(container)
	}
	return true
}

// hasOnlyLostAPeer is true of a failure that, by its own account, followed from another Pod's.
func (c *Cause) hasOnlyLostAPeer() bool {
	return c.Symptom == PeerLost && c.Blame == Unknown && c.Proof == ""
}
