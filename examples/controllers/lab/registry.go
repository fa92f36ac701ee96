//go:build linux

package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/util/cert"
)

// registry serves busybox under any name. The start of the name says how the registry should fail.
type registry struct {
	mutex      sync.Mutex
	busybox    []byte
	blobs      map[string]blob
	firstAsked map[string]time.Time
}

// serveRegistry listens on port 5000, and on 5443 with a certificate that nobody trusts.
func serveRegistry() error {
	busybox, readErr := os.ReadFile("/bin/busybox")
	certificate, key, certErr := cert.GenerateSelfSignedCertKey("tls.test", nil, nil)
	pair, pairErr := tls.X509KeyPair(certificate, key)
	plain, plainErr := net.Listen("tcp", "127.0.0.1:5000")
	secure, secureErr := tls.Listen("tcp", "127.0.0.1:5443", &tls.Config{Certificates: []tls.Certificate{pair}})
	if err := errors.Join(readErr, certErr, pairErr, plainErr, secureErr); err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("/v2/{name}/{kind}/{reference}",
		&registry{busybox: busybox, blobs: map[string]blob{}, firstAsked: map[string]time.Time{}})
	server := &http.Server{Handler: routes, ErrorLog: log.New(io.Discard, "", 0)}
	for _, listener := range []net.Listener{plain, secure} {
		go func() { log.Print("the registry has stopped: ", server.Serve(listener)) }()
	}
	return nil
}

func (r *registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	name, isLayer := request.PathValue("name"), request.PathValue("kind") == "blobs"
	content, age := r.find(name, request.PathValue("reference"))
	refuse := func(status int, code, message string) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, `{"errors":[{"code":%q,"message":%q}]}`, code, message) // the client may have gone
	}
	sent := content.data
	switch asks := func(failure string) bool { return strings.HasPrefix(name, failure) }; {
	case asks("absent"):
		refuse(http.StatusNotFound, "MANIFEST_UNKNOWN", "manifest unknown")
		return
	case asks("private"):
		w.Header().Set("WWW-Authenticate", `Basic realm="lab"`)
		refuse(http.StatusUnauthorized, "UNAUTHORIZED", "authentication required")
		return
	case asks("forbidden"):
		refuse(http.StatusForbidden, "DENIED", "requested access to the resource is denied")
		return
	case asks("throttled"):
		refuse(http.StatusTooManyRequests, "TOOMANYREQUESTS", "slow down")
		return
	case asks("flaky") && age < 40*time.Second:
		refuse(http.StatusServiceUnavailable, "UNAVAILABLE", "try again later")
		return
	case asks("hangs-up"):
		panic(http.ErrAbortHandler)
	case asks("slow") && isLayer:
		time.Sleep(100*time.Second - age)
	case asks("truncated") && isLayer:
		sent = sent[:len(sent)/2]
	}
	w.Header().Set("Content-Type", content.MediaType)
	w.Header().Set("Content-Length", strconv.Itoa(content.Size))
	w.Header().Set("Docker-Content-Digest", content.Digest)
	_, _ = w.Write(sent) // the client may have gone
}

// find returns the blob for a digest or the manifest for a tag, and how long ago that name was first asked for.
func (r *registry) find(name, reference string) (_ blob, age time.Duration) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if _, asked := r.firstAsked[name]; !asked {
		r.firstAsked[name] = time.Now()
		blobs := busyboxImage(name, r.busybox)
		for _, b := range blobs {
			r.blobs[b.Digest] = b
		}
		r.blobs[name] = blobs[len(blobs)-1]
	}
	if !strings.HasPrefix(reference, "sha256:") {
		reference = name
	}
	return r.blobs[reference], time.Since(r.firstAsked[name])
}
