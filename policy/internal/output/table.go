package output

import (
	"slices"
)

// The weights, with the weakest first.
// A wrapper, such as "CUDA error", weighs less than what it wraps, such as "out of memory".
const (
	weightOfVagueError = iota + 1
	weightOfEpilogue
	weightOfProgram
	weightOfMissingFile
	weightOfLibrary
	weightOfDevice
	weightOfService
	weightOfConnection
	weightOfPeer
	weightOfSignal
	weightOfHostMemory
	weightOfStorage
	weightOfDeviceMemory
	weightOfExactCause
	weightOfDeviceFault
)

// table lists every phrase. To add one, add it to its list, and a line that a program really prints to
// testdata/lines.txt.
func table() []row {
	return slices.Concat(hintRows(), programRows(), memoryRows(),
		deviceRows(), storageRows(), networkRows(), peerRows(), launcherRows())
}

func rows(symptom Symptom, role role, weight uint8, texts ...string) (all []row) {
	for _, text := range texts {
		all = append(all, row{text: text, symptom: symptom, role: role, weight: weight})
	}
	return all
}

func hinting(hint hints, texts ...string) (all []row) {
	for _, text := range texts {
		all = append(all, row{text: text, hint: hint})
	}
	return all
}

func hintRows() []row {
	return slices.Concat(
		hinting(ofHarmless, "warn", "userwarning", "runtimewarning", "futurewarning",
			"deprecationwarning", "info ", "info:", "info]", "debug ", "debug:",
			"debug]", "retrying", "will retry", "retry in ", "retry #", "trying again",
			"reconnecting", "skipping", "falling back", "fall back to", "ignoring",
			"recovered", "continuing", "reducing batch", "search for `",
			"could not load dynamic library", "unable to register cu", "volatile uncorr",
			"errors: 0", "errors : 0", "errors=0", "no ecc error", "no errors"),
		hinting(ofFatal, "nccl warn", "rccl warn", "ccom warn", "fatal",
			"giving up", "not retrying", "lost task", "lost executor"),
		hinting(ofProgress, "step #", "step: #", "step=#", "epoch #", "epoch: #",
			"epoch=#", "iter #", "iteration #", "batch #", "loss #", "loss: #",
			"loss=#", "loss': #", "it/s", "samples/s", "tokens/s", "processed #", "checkpoint saved", "saved checkpoint"),
		hinting(ofCollective, "gloo", "nccl", "rccl", "c10d", "tcpstore",
			"torch.distributed", "processgroup", "rendezvous", "mca_btl", "horovod",
			"coordination service", "coordination_service"),
		rows("", chain, weightOfDeviceFault, "^during handling of the above exception",
			"^the above exception was the direct cause"),
		rows("", ignoredException, weightOfDeviceFault, "^exception ignored "),
	)
}

func programRows() []row {
	return slices.Concat(
		rows(ProgramError, logged, weightOfVagueError,
			// after a logger's prefix
			"runtimeerror: ", "valueerror: ", "keyerror: ", "typeerror: ", "assertionerror", "attributeerror: ", "indexerror: ",
			"what(): ", "check failed: ", "unhandled exception",
			"unhandledpromiserejection", "^fatal error: ", "^fatal python error: "),
		rows(ProgramError, exception, weightOfProgram,
			"panicked at", "has overflowed its stack", "called `result::unwrap()`", "called `option::unwrap()`", // Rust
			"all goroutines are asleep", "concurrent map ", "flag provided but not defined", "unknown flag: ", // Go
			"error: unrecognized arguments", "error: the following arguments are required",
			"error: argument ", "error: unexpected argument",
			// arguments
			"no such option", "unknown command line flag", "unrecognized option", "invalid option", "unknown option",
			"assertion * failed", "assertion failed", "double free or corruption",
			"free(): invalid", "malloc(): ", "stack smashing detected",
			"corrupted size vs", "addresssanitizer: ", "terminate called without an active exception", // C
			// the shell
			"syntax error", "unbound variable", "bad substitution", "exec format error",
			"cannot execute binary file", "undefined symbol"),
		rows(ProgramError, signalled, weightOfSignal,
			"segmentation fault", "sigsegv", "illegal instruction", "sigill", "floating point exception", "sigfpe"),
		rows(ProgramError, logged, weightOfExactCause,
			"device-side assert triggered", "cudaerrorassert", "ncclinvalidusage",
			"ncclinvalidargument", "nccl error*invalid usage", "duplicate gpu detected",
			"invalid device ordinal", "not compiled with cuda"),
		rows(MissingFile, logged, weightOfMissingFile,
			"no such file or directory", "no module named", "importerror: ",
			"cannot open shared object file", "error while loading shared libraries",
			"filenotfounde", "cannot find module", "cannot find package",
			"err_module_not_found", "enoent", "command not found", "sh: *: not found",
			"executable file not found", "could not find or load main class",
			"unable to access jarfile", "unsatisfiedlinkerror", "can't open file",
			"path does not exist", "file * does not exist", "no file named",
			"does not appear to have a file named", "nosuchkey", "glibc* not found",
			"unable to find the specified executable", "there is no package called"),
	)
}

func memoryRows() []row {
	return slices.Concat(
		rows(HostMemory, logged, weightOfHostMemory,
			"out of memory", "outofmemoryerror", "memoryerror", "cannot allocate memory",
			"can't allocate memory", "bad_alloc", "unable to allocate #",
			"memory allocation of * failed", "not enough memory", "insufficient memory for the java",
			"running low on memory", "exceeding memory limits",
			"cannot allocate vector", "enomem", "malloc failed", "oomkilled", "memory exhausted"),
		rows(HostMemory, logged, weightOfExactCause, "defaultcpuallocator: "),
		rows(DeviceMemory, logged, weightOfDeviceMemory,
			"cuda out of memory", "hip out of memory", "xpu out of memory",
			"cuda error*out of memory", "cuda runtime error*out of memory",
			"cuda failure*out of memory", "hip error*out of memory", "cuda_error_out_of_memory",
			"cudaerrormemoryallocation", "hiperroroutofmemory",
			"cuda.outofmemoryerror", "torch.outofmemoryerror", "cuda.memory.outofmemoryerror",
			"cublas_status_alloc_failed", "cudnn_status_alloc_failed",
			"cudamalloc failed", "oom when allocating tensor", "resource_exhausted: *out of memory",
			"resource_exhausted: *allocat", "resourceexhaustederror",
			"memory space hbm", "memory space vmem", "failed to allocate * device memory",
			"no available memory for the cache blocks", "nrt_resource"),
		rows(SharedMemory, logged, weightOfExactCause,
			"bus error", "sigbus", "insufficient shared memory", "out of shared memory",
			"unable to write to file </torch_", "unable to allocate shared memory",
			"unable to open shared memory", "error while creating shared memory",
			"failed to extend /dev/shm", "no space left on device*/dev/shm",
			"dev/shm*no space left", "posix_fallocate failed"),
	)
}

func deviceRows() []row {
	return slices.Concat(
		rows(DeviceFault, logged, weightOfDeviceFault,
			"uncorrectable ecc", "ecc uncorrectable", "cudaerroreccuncorrectable",
			"cuda_error_ecc_uncorrectable", "hiperroreccnotcorrectable",
			// NVIDIA
			"double bit ecc", "double-bit ecc", "uncorrectable nvlink",
			"cudaerrornvlinkuncorrectable", "cuda_error_nvlink_uncorrectable",
			"gpu is lost", "nvmlerror_gpuislost", "fallen off the bus",
			"gpu requires reset", "unable to determine the device handle for gpu",
			// ROCm, TPU, Neuron
			"uncorrectable hardware error", "uncorrectable memory error",
			"uncorrectable error", "hbm uncorrectable", "nrt_exec_hw_err",
			"hw exception by gpu*ecc"),
		rows(DeviceError, logged, weightOfDevice,
			"cuda error", "cuda runtime error", "cuda failure", "cuda_error_",
			"cudaerror", "cuda driver", "cuda unknown error", "cuda initialization",
			"cuda call failed", "cudagetdevicecount", "triton error [cuda]",
			"illegal memory access", "unspecified launch failure", "acceleratorerror",
			"no cuda gpus are available", "no cuda-capable device", "found no nvidia driver",
			"nvidia driver on your system is too old", "libcuda.so",
			"libnvidia-ml.so", "failed to initialize nvml", "nvmlerror",
			"nvidia-smi has failed", "cublas_status_", "cudnn_status_", "cudnn error",
			// NVIDIA
			"cufft error", "cusolver error", "cusparse_status_", "ncclunhandledcudaerror", "ncclinternalerror", "no gpus found",
			"hip error", "hiperror", "hsa_status_error", "memory access fault by gpu",
			"hw exception by gpu", "gpu hang", "no hip gpus are available",
			"rocblas error", "miopenstatus", // ROCm
			"halted unexpectedly", "halted prematurely", "tpu initialization failed",
			"tpu is already in use", "unable to initialize backend",
			// XLA and TPU
			"failed to get global tpu topology", "slice_failure", "tpu driver",
			"no tpu devices", "dnn library initialization failed",
			"nrt_execute", "nrt_load", "nrt_init", "nrt_exec_", "nrt_failure",
			"nrt_timeout", "neuron runtime*not be initialized",
			"neuroncore*not available"), // Neuron
		rows(DeviceError, logged, weightOfLibrary, "nccl error", "nccl failure", "rccl error"),
	)
}

func storageRows() []row {
	return slices.Concat(
		rows(DiskFull, logged, weightOfStorage,
			"no space left on device", "disk quota exceeded", "enospc", "not enough disk space",
			"not enough free disk space", "disk is full", "disk full"),
		rows(StorageError, logged, weightOfStorage,
			"input/output error", "remote i/o error", "stale file handle",
			"stale nfs file handle", "transport endpoint is not connected",
			"transport endpoint shutdown", "read-only file system",
			"structure needs cleaning", "eio: ", "estale", "erofs", "disk i/o error",
			"blockmissingexception", "errno 103*: '/"),
		rows(StorageError, logged, weightOfLibrary, "pytorchstreamwriter failed writing",
			"enforce fail at inline_container*unexpected pos"),
	)
}

func networkRows() []row {
	return slices.Concat(
		rows(NetworkError, logged, weightOfConnection,
			"connection reset", "connection refused", "connection timed out",
			"connection aborted", "connection abort", "connection closed",
			"connection broken", "broken pipe", "no route to host", "socket closed",
			"socket timeout", "connectionreseterror", "connectionrefusederror",
			"failed to connect", "could not connect", "couldn't connect",
			"unable to connect", "deadline_exceeded", "deadline exceeded"),
		rows(NetworkError, logged, weightOfService,
			"network is unreachable", "failure in name resolution", "name or service not known",
			"could not resolve host", "no such host", "gaierror",
			"unknownhostexception", "getaddrinfo e", "econnreset", "econnrefused",
			"etimedout", "ehostunreach", "eai_again", "socket hang up",
			"i/o timeout", "dial tcp", "tls handshake timeout", "read timed out",
			"read timeout", "readtimeout", "connect timed out", "connecttimeout",
			"sockettimeoutexception", "connectexception", "connectionerror",
			"endpointconnectionerror", "max retries exceeded", "incompleteread",
			"remotedisconnected", "remote end closed connection", "chunkedencodingerror",
			"urlopen error", "sslerror", "eof occurred in violation",
			"server closed the connection", "lost connection to", "communications link failure",
			"statuscode.unavailable", "code = unavailable",
			"server error: ", "internal server error", "service unavailable",
			"serviceunavailable", "bad gateway", "gateway timeout", "gateway time-out",
			"too many requests", "http error 5##", "status code: 5##", "status code 5##",
			"returned error: 5##", "slowdown", "reduce your request rate",
			"ncclsystemerror", "unhandled system error", "ibv_* failed", "net/ib", "net/ofi", "ucx  error", "ucx error"),
		rows(NetworkError, logged, weightOfExactCause, "got async event", "got async error", "async fatal event"),
	)
}

func peerRows() []row {
	return slices.Concat(
		rows(PeerLost, logged, weightOfPeer,
			// gloo
			"closed by peer", "closed by remote peer", "timed out waiting *ms for",
			"connectfullmesh", "monitoredbarrier", "gloo*timed out",
			"collective operation timeout", "ncclremoteerror", "remote process exit",
			"nccl communicator was aborted", "got completion from peer",
			"got completion with error", "watchdog got stuck",
			"some nccl operations have failed or timed out", "timeout at nccl work",
			// NCCL
			"taking the entire process down", "dump signal*from another rank", "nccl*operation timed out", "socketstartconnect",
			"diststoreerror", "distnetworkerror", "waiting for clients", "client socket has timed out",
			"connection was likely closed", "wait timeout after",
			// torchrun
			"store based barrier", "retrieving nccluniqueid", "rendezvousclosed",
			"rendezvoustimeout", "rendezvousconnection", "exit barrier",
			"jax distributed service detected fatal errors", "another task died",
			"stopped sending heartbeats", "barrier timed out", "tasks have crashed",
			// JAX
			"barrier has failed", "error from coordination service",
			"heartbeat timeout", "preempted or restarted", "megascale*timed out",
			"lost communication with", "unable to reliably start one or more daemons",
			"unable to complete a tcp connection", "mpi_err_proc_failed",
			"daemon has unexpectedly failed", "ssh: connect to host", "ssh: could not resolve hostname", // MPI
			"horovod has been shut down", "horovodinternalerror", "stalled ranks", "ranks * stalled", // Horovod
			"actor died unexpectedly", "actordiederror", "rayactorerror", "actorunavailableerror",
			"nodediederror", "ownerdiederror", "workercrashederror",
			"objectlosterror", "node has died", "marked dead", "failed to connect to gcs", "raylet*died", // Ray
			// Spark
			"executorlostfailure", "lost executor", "fetchfailedexception", "heartbeat timed out", "driver * disassociated",
			"timeout waiting for incoming connection", "missing collectives status"), // Neuron
	)
}

func launcherRows() []row {
	return slices.Concat(
		rows("", epilogue, weightOfEpilogue,
			"childfailederror", "failed (exitcode: ", "exitcode  : ", "exits with return code",
			"mpi_abort was invoked", "exited with non-zero status",
			"terminated normally, but", "has exited due to process rank", "processexitedexception",
			"processraisedexception", "check failure stack trace",
			"horovod detected that one or more processes exited", "trainingfailederror"),
		rows(ProgramError, epilogue, weightOfProgram,
			"returned non-zero exit status", "aborted (core dumped)", "aborted$",
			"sigabrt", "exitcode: -6)", "exitcode  : -6 ", "signal 6 (aborted",
			"fatal python error: aborted", "terminate called after throwing", "return code = -6$"),
		rows(ProgramError, signalled, weightOfSignal,
			"exitcode: -11)", "exitcode  : -11 ", "return code = -11", "exitcode: -4)", "exitcode: -8)", "exited on signal 11"),
		rows(SharedMemory, signalled, weightOfSignal, "exitcode: -7)", "exitcode  : -7 ", "return code = -7$"),
		rows(Killed, signalled, weightOfSignal,
			"exitcode: -9)", "exitcode: -15)", "exitcode  : -9 ", "exitcode  : -15 ",
			"return code = -9", "return code = -15", "signal 9 (", "signal 15 (",
			"signals.sigkill", "signals.sigterm", "signal sigkill", "signal sigterm",
			"signal: killed", "signal: terminated", "got signal: 15",
			"received 15 death signal", "received signals.sigterm", "received sigterm",
			"sigterm received", "received signal term", "caught sigterm",
			"non-zero exit status 137", "non-zero exit status 143", "exit code 137",
			"exit code 143", "exited with status 137", "signalexception",
			"^killed$", "^terminated$", "killed   ", "terminated   "),
	)
}
