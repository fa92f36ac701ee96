package output

import "slices"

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
	weightOfDenial
	weightOfPeer
	weightOfSignal
	weightOfLostWorker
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
		deviceRows(), storageRows(), networkRows(), accessRows(), platformRows(), peerRows(), launcherRows())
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
		hinting(ofHarmless|ofRetry, "retrying", "will retry", "retry in ", "trying again", "reconnecting"),
		hinting(ofHarmless, "skipping", "falling back", "fall back to", "ignoring", "recovered", "continuing",
			"reducing batch", "search for `", "could not load dynamic library", "unable to register cu", "non-fatal"),
		hinting(ofRetry, "retry #", "waiting for", "sleeping", "not ready yet"),
		hinting(ofRecovery, "is up", "is ready", "is available", "connected to", "reconnected", "connection established",
			"succeeded", "recovered", "fetched ", "downloaded ", "uploaded ", "checkpoint saved", "saved checkpoint"),
		hinting(ofPass, "volatile uncorr", "error*: 0$", "errors: 0", "errors=0", "error=0", "count 0", "count: 0",
			"count=0", "no ecc error", "no errors", "no uncorrectable", "0 errors", "0 failed", "0 failures", "failed: 0",
			"failed=0", "failures: 0", "pass$", "passed$", "healthy$", "not found in dmesg", "checking ", "error*: none$",
			"error* ok$", "check*: ok", "ecc* ok$", "ecc*: 0$", "errors : 0"),
		hinting(ofFatal, "nccl warn", "rccl warn", "ccom warn", "fatal error", "fatal:", "fatal event",
			"giving up", "gave up", "not retrying", "lost task", "lost executor", "retry(total=0"),
		hinting(ofFailure, "error", "fail", "fatal", "unable to", "cannot ", "can't ", "could not ", "couldn't ", "invalid ",
			"refused", "reset by", "timed out", "timeout", "broken pipe", "denied", "no route", "not found", "exceeded",
			"does not exist", "not set", "unknown ", "unrecognized ", "unexpected ", "missing ", "unreachable", "unavailable",
			"undefined ", "too many", "died at", "expired", "no such", "bad gateway", "not allowed"),
		hinting(ofCredential, "password", "token", "credential", "authentication", "unauthenticated", "unauthorized", "401",
			"api key", "access key", "invalidaccesskeyid", "signaturedoesnotmatch", "expiredtoken", "publickey", "login failed",
			"noauth", "wrongpass", "username"),
		hinting(ofFileMode, "errno 13", "eacces", "permission denied$", "permission denied)", "os error 13",
			"operation not permitted", "java.nio.file.accessdenied"),
		hinting(ofCollective, "gloo", "nccl", "rccl", "c10d", "tcpstore",
			"torch.distributed", "processgroup", "rendezvous", "mca_btl", "horovod",
			"coordination service", "coordination_service"),
	)
}

func programRows() []row {
	return slices.Concat(
		rows(ProgramError, ordinary, weightOfVagueError,
			// after a logger's prefix
			"runtimeerror: ", "valueerror: ", "keyerror: ", "typeerror: ", "assertionerror", "attributeerror: ", "indexerror: ",
			"what(): ", "check failed: ", "unhandled exception",
			"unhandledpromiserejection", "^fatal error: ", "^fatal python error: "),
		rows(ProgramError, fatal, weightOfProgram,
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
			"syntax error", "unbound variable", "bad substitution", "undefined symbol"),
		rows(ProgramError, ordinary, weightOfProgram, "^typeerror: ", "analysisexception"),
		rows(ProgramError, signalled, weightOfSignal,
			"segmentation fault", "sigsegv", "floating point exception", "sigfpe"),
		rows(ProgramError, ordinary, weightOfExactCause,
			"device-side assert triggered", "cudaerrorassert", "ncclinvalidusage",
			"ncclinvalidargument", "nccl error*invalid usage", "duplicate gpu detected",
			"invalid device ordinal", "not compiled with cuda", "server socket has failed to listen",
			"shared memory*too many open files"),
		rows(MissingFile, ordinary, weightOfMissingFile,
			"no such file or directory", "no module named", "importerror: ",
			"cannot open shared object file", "error while loading shared libraries",
			"filenotfounde", "cannot find module", "cannot find package",
			"err_module_not_found", "enoent", "command not found", "sh: *: not found",
			"executable file not found", "could not find or load main class",
			"unable to access jarfile", "unsatisfiedlinkerror", "can't open file",
			"path does not exist", "file * does not exist", "no file named",
			"does not appear to have a file named", "nosuchkey", "glibc* not found",
			"unable to find the specified executable", "there is no package called", "can't locate * in @inc"),
	)
}

func memoryRows() []row {
	return slices.Concat(
		rows(HostMemory, ordinary, weightOfHostMemory,
			"out of memory", "outofmemoryerror", "memoryerror", "cannot allocate memory",
			"can't allocate memory", "bad_alloc", "unable to allocate #",
			"memory allocation of * failed", "not enough memory", "insufficient memory for the java",
			"running low on memory", "exceeding memory limits",
			"cannot allocate vector", "enomem", "malloc failed", "oomkilled", "memory exhausted"),
		rows(HostMemory, ordinary, weightOfExactCause, "defaultcpuallocator: "),
		rows(DeviceMemory, ordinary, weightOfDeviceMemory,
			"cuda out of memory", "hip out of memory", "xpu out of memory",
			"cuda error*out of memory", "cuda runtime error*out of memory",
			"cuda failure*out of memory", "hip error*out of memory", "cuda_error_out_of_memory",
			"cudaerrormemoryallocation", "hiperroroutofmemory",
			"cuda.outofmemoryerror", "torch.outofmemoryerror", "cuda.memory.outofmemoryerror",
			"cublas_status_alloc_failed", "cudnn_status_alloc_failed",
			"cudamalloc failed", "failed to cuda calloc", "failed to cuda malloc",
			"oom when allocating tensor", "resource_exhausted: *out of memory",
			"resource_exhausted: *allocat", "resourceexhaustederror",
			"memory space hbm", "memory space vmem", "failed to allocate * device memory",
			"no available memory for the cache blocks", "nrt_resource"),
		rows(SharedMemory, ordinary, weightOfStorage, "unable to open shared memory"),
		rows(SharedMemory, ordinary, weightOfExactCause,
			"bus error", "sigbus", "insufficient shared memory", "out of shared memory",
			"unable to write to file </torch_", "unable to allocate shared memory",
			"error while creating shared memory",
			"failed to extend /dev/shm", "no space left on device*/dev/shm",
			"dev/shm*no space left", "posix_fallocate failed"),
	)
}

func deviceRows() []row {
	return slices.Concat(
		rows(DeviceFault, ordinary, weightOfDeviceFault,
			"uncorrectable ecc", "ecc uncorrectable", "cudaerroreccuncorrectable",
			"cuda_error_ecc_uncorrectable", "hiperroreccnotcorrectable",
			// NVIDIA
			"double bit ecc", "double-bit ecc", "uncorrectable nvlink",
			"cudaerrornvlinkuncorrectable", "cuda_error_nvlink_uncorrectable",
			"gpu is lost", "nvmlerror_gpuislost", "fallen off the bus",
			"gpu requires reset", "unable to determine the device handle for gpu",
			// ROCm, TPU, Neuron
			"uncorrectable hardware error", "uncorrectable memory error",
			"uncorrectable error", "hbm uncorrectable", "nrt_exec_hw_err_hbm", "nrt_exec_hw_err_nc", "nrt_exec_hw_err_dma",
			"nrt_exec_hw_err_repairable",
			"hw exception by gpu*ecc"),
		rows(DeviceError, ordinary, weightOfDevice,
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
		rows(DeviceError, ordinary, weightOfExactCause, "illegal instruction was encountered", "cudaerrorillegalinstruction"),
		rows(DeviceError, ordinary, weightOfLibrary, "nccl error", "nccl failure", "rccl error"),
	)
}

func storageRows() []row {
	return slices.Concat(
		rows(DiskFull, ordinary, weightOfStorage,
			"no space left on device", "disk quota exceeded", "enospc", "not enough disk space",
			"not enough free disk space", "disk is full", "disk full"),
		rows(StorageError, ordinary, weightOfStorage,
			"input/output error", "remote i/o error", "stale file handle",
			"stale nfs file handle", "transport endpoint is not connected",
			"transport endpoint shutdown", "read-only file system",
			"structure needs cleaning", "eio: ", "estale", "erofs", "disk i/o error",
			"blockmissingexception", "errno 103*: '/"),
		rows(StorageError, ordinary, weightOfLibrary, "pytorchstreamwriter failed writing",
			"enforce fail at inline_container*unexpected pos"),
	)
}

func networkRows() []row {
	return slices.Concat(
		rows(NetworkError, ordinary, weightOfConnection,
			"connection reset", "connection refused", "connection timed out",
			"connection aborted", "connection abort", "connection closed",
			"connection broken", "broken pipe", "no route to host", "socket closed",
			"socket timeout", "connectionreseterror", "connectionrefusederror",
			"connection attempt failed", "connection failed", "connection failure", "can't connect", "connection lost",
			"failed to connect", "could not connect", "couldn't connect",
			"unable to connect", "deadline_exceeded", "deadline exceeded"),
		rows(NetworkError, ordinary, weightOfService,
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
			// An HTTP status, as various clients write it.
			"error 50#", "error: 50#", "http 50#", "http/1.1 50#", "status 50#", "status: 50#", "status=50#", "statuscode: 50#",
			"status_code=50#", "code 50#", "code: 50#", "http error 429", "error 429", "error: 429", "http 429", "status 429",
			"status: 429", "code 429", "code: 429", "statuscode: 429", "returned 50#", "(503)", "throttl",
			// A transfer that was cut short, and a name or a certificate that could not be checked.
			"timeouterror", "timed out$", "operation timed out", "request timed out", "timeout was reached", "timeout expired",
			"timeout exceeded", "peer closed connection", "remoteprotocolerror",
			"server disconnected", "empty reply from server",
			"transfer closed with", "end of response with", "unexpected eof$", "early eof", "remote end hung up", "stream error",
			"was not closed cleanly", "goaway", "no data received", "read error at byte", "enotfound", "name resolution",
			"translate host name", "unable to resolve host", "unknown host",
			"certificate has expired", "certificate verify failed",
			"certificate_verify_failed", "x509: ", "ssl certificate problem", "sslhandshakeexception", "tls: ",
			// A database or a broker that is full, is starting or has gone.
			"too many clients", "too many connections", "connection slots are reserved", "max number of clients",
			"database system is ", "due to administrator command", "connection to server was lost", "ssl syscall error",
			"server has gone away", "server shutdown in progress", "is loading the dataset", "serverselectiontimeout",
			"nobrokersavailable", "in a read-only transaction", "not allowed when used memory",
			"ncclsystemerror", "unhandled system error", "ibv_* failed", "net/ib", "net/ofi", "ucx  error", "ucx error"),
		rows(NetworkError, ordinary, weightOfExactCause, "got async event", "got async error", "async fatal event",
			"ibv_reg_mr", "rate limit", "ratelimit"),
	)
}

func accessRows() []row {
	return rows(AccessDenied, ordinary, weightOfDenial,
		"permission denied", "permissionerror", "permission_denied",
		"permissiondenied", "operation not permitted", "eacces", "eperm",
		"access denied", "accessdenied", "access is denied", "insufficient privilege", "must be owner of", "not authorized",
		"authentication failed", "authentication required",
		"authenticationerror", "failed to authenticate", "unauthenticated",
		"wrong password", "invalid password", "incorrect password",
		"no password supplied", "login failed", "noauth", "wrongpass",
		"no pg_hba.conf entry", "could not read username", "unauthorized",
		"forbidden", "error 401", "error: 401", "error 403",
		"error: 403", "http 401", "http 403", "status 401", "status 403",
		"status: 401", "status: 403", "code 401", "code 403",
		"code: 401", "code: 403", "statuscode: 401", "statuscode: 403", "invalidaccesskeyid", "signaturedoesnotmatch",
		"expiredtoken", "invalid api key", "incorrect api key", "invalid credentials", "bad credentials", "token has expired",
		"token is expired", "unable to locate credentials", "gatedrepoerror")
}

func platformRows() []row {
	return slices.Concat(
		rows(WrongPlatform, fatal, weightOfExactCause,
			"exec format error", "cannot execute binary file", "wrong elf class", "cpu does not support",
			"compiled to use * instructions, but", "built using avx instructions, which", "incompatible architecture"),
		rows(WrongPlatform, signalled, weightOfSignal, "illegal instruction", "sigill", "exitcode: -4)", "exitcode  : -4 "),
	)
}

func peerRows() []row {
	return slices.Concat(
		rows(PeerLost, ordinary, weightOfPeer,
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
			"daemon has unexpectedly failed", "ssh: connect to host *worker", "ssh: could not resolve hostname *worker", // MPI
			"horovod has been shut down", "horovodinternalerror", "stalled ranks", "ranks * stalled", // Horovod
			"actor died unexpectedly", "actordiederror", "rayactorerror", "actorunavailableerror",
			"nodediederror", "ownerdiederror", "workercrashederror",
			"objectlosterror", "node has died", "marked dead", "failed to connect to gcs", "raylet*died", // Ray
			// Spark
			"fetchfailedexception", "heartbeat timed out", "driver * disassociated",
			"timeout waiting for incoming connection", "missing collectives status"), // Neuron
		rows(PeerLost, ordinary, weightOfPeer,
			"application timeout caused pair closure", "nccl timeout in", "socketpollconnect", "nrt_exec_hw_err_collectives"),
		// These go on to list the signals that may have ended the other worker.
		rows(PeerLost, ordinary, weightOfLostWorker,
			"executorlostfailure", "lost executor", "killedworker", "worker exit type", "crashed unexpectedly due to sigsegv"),
	)
}

func launcherRows() []row {
	return slices.Concat(
		rows("", epilogue, weightOfEpilogue,
			"childfailederror", "failed (exitcode: ", "exitcode  : ", "exits with return code",
			"mpi_abort was invoked", "exited with non-zero status",
			"terminated normally, but", "has exited due to process rank", "processexitedexception",
			"processraisedexception", "check failure stack trace",
			"horovod detected that one or more processes exited", "trainingfailederror",
			// These tools say only that their child has failed.
			"exit status #", "exited with code", "exited with status", "exit code #",
			"exit code: #", "py4jjavaerror", "raytaskerror", "pythonexception:$",
			"execution halted", "hydra_full_error", "error executing job with overrides", "exiting with failure status",
			"^make*: * error #", "ninja: build stopped", "build failure",
			"build failed", "^fail$", "^failures:$", "^fail\t", "aborting job",
			"to see the full stack trace", "re-run maven", "for more information about the errors", "help #] http",
			"after correcting the problems", "completed with #", "done. pass=", "exiting because a job execution failed",
			"a complete log of this run", "error: could not compile", "aborting due to", "collect2: error", "rsync error: some"),
		// torchrun ends a node's other workers when one has failed. That is no kill from outside.
		rows("", epilogue, weightOfLostWorker, "closing signal sigterm", "unable to shutdown process"),
		rows(ProgramError, epilogue, weightOfProgram,
			"returned non-zero exit status", "aborted (core dumped)", "aborted$",
			"sigabrt", "exitcode: -6)", "exitcode  : -6 ", "signal 6 (aborted",
			"fatal python error: aborted", "terminate called after throwing", "return code = -6$"),
		rows(ProgramError, signalled, weightOfSignal,
			"exitcode: -11)", "exitcode  : -11 ", "return code = -11", "exitcode: -8)", "exited on signal 11"),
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
