package conformance

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// auditLog is the API server's own record of writes to a Job's status, so that
// neither controller is trusted to say whether one was refused.
type auditLog struct {
	mutex   sync.Mutex
	lines   *bufio.Reader
	partial []byte
	// refusals has the messages of status 422 by user, and lastRefusal by namespace while no write has succeeded since.
	refusals    map[string][]string
	lastRefusal map[string]string
}

const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: Metadata, verbs: [update], resources: [{group: batch, resources: [jobs/status]}]}
`

func newAuditLog(dir string, server *envtest.APIServer) (*auditLog, error) {
	policyPath, logPath := filepath.Join(dir, "audit.yaml"), filepath.Join(dir, "audit.log")
	server.Configure().Set("audit-policy-file", policyPath).Set("audit-log-path",
		logPath).Set("audit-log-maxsize", "10000")
	file, err := os.Create(logPath)
	log := &auditLog{lines: bufio.NewReader(file), refusals: map[string][]string{}, lastRefusal: map[string]string{}}
	return log, errors.Join(err, os.WriteFile(policyPath, []byte(auditPolicy), 0o600))
}

func (a *auditLog) refusalsOf(user string) ([]string, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	err := a.catchUp()
	return a.refusals[user], err
}

// wedged returns why the Job in that namespace cannot write its status, if it cannot.
func (a *auditLog) wedged(namespace string) (string, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	err := a.catchUp()
	return a.lastRefusal[namespace], err
}

func (a *auditLog) catchUp() error {
	for {
		line, err := a.lines.ReadBytes('\n')
		a.partial = append(a.partial, line...)
		if errors.Is(err, io.EOF) {
			return nil
		}
		var entry struct {
			User           struct{ Username string }
			ObjectRef      struct{ Namespace string }
			ResponseStatus metav1.Status
		}
		if err := errors.Join(err, json.Unmarshal(a.partial, &entry)); err != nil {
			return err
		}
		a.partial = a.partial[:0]
		switch status := entry.ResponseStatus; status.Code {
		case http.StatusUnprocessableEntity:
			a.refusals[entry.User.Username] = append(a.refusals[entry.User.Username], status.Message)
			a.lastRefusal[entry.ObjectRef.Namespace] = status.Message
		case http.StatusOK:
			delete(a.lastRefusal, entry.ObjectRef.Namespace)
		}
	}
}
