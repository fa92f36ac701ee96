package conformance

import (
	"bufio"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// process is a controller's real binary.
type process struct {
	path, log, metrics string
	args               []string
	cmd                *exec.Cmd
}

func (c *process) start() error {
	log, err := os.OpenFile(c.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	c.cmd = exec.Command(c.path, c.args...)
	c.cmd.Stdout, c.cmd.Stderr = log, log
	return errors.Join(c.cmd.Start(), log.Close())
}

// kill gives the process no chance to finish what it is doing.
func (c *process) kill() {
	if c.cmd != nil && c.cmd.Process != nil {
		_ = c.cmd.Process.Kill() // it may have ended already
		_ = c.cmd.Wait()
	}
}

// controller builds an example, installs its manifests, and readies it to run as the service account that those make.
func (p *plane) controller(t testing.TB, name string, buildFlags ...string) *process {
	t.Helper()
	c := &process{path: filepath.Join(p.dir, name), log: filepath.Join(t.TempDir(), name+".log")}
	if len(buildFlags) > 0 {
		c.path += "-variant"
	}
	if out, err := exec.Command("go",
		append(append([]string{"build", "-o", c.path}, buildFlags...), "../"+name)...).CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", name, err, out)
	}
	p.kubectl(t, "apply", "-f", "../deploy/namespace.yaml")
	p.kubectl(t, "apply", "-k", "../"+name)
	kubeconfig, err := p.kubeconfig(envtest.User{Name: serviceAccount(name)})
	must(t, err)
	port, err := freePort()
	must(t, err)
	c.metrics, c.args = "http://127.0.0.1:"+port+"/metrics", []string{
		"-kubeconfig", kubeconfig, "-metrics-bind-address", "127.0.0.1:" + port,
	}
	t.Cleanup(func() {
		c.kill()
		log, _ := os.ReadFile(c.log) // none if it never started
		if strings.Contains(string(log), "is forbidden: User") {
			t.Errorf("%s lacks a permission", name)
		}
		if t.Failed() {
			t.Logf("the end of %s's log:\n%s", name, log[max(0, len(log)-3000):])
		}
	})
	return c
}

func serviceAccount(controller string) string {
	return "system:serviceaccount:jobverdict:" + controller
}

// withFirstRole makes the controller run with only the role that the first release gave it.
func (p *plane) withFirstRole(t *testing.T, name string) *process {
	t.Helper()
	c, role := p.controller(t, name), fromFile[rbacv1.ClusterRole](t, "testdata/first-roles/"+name+".yaml")
	p.grant(t, role)
	var err error
	c.args[1], err = p.kubeconfig(envtest.User{Name: role.Name})
	must(t, err)
	return c
}

// grant creates the role, and gives it to the user of the same name.
func (p *plane) grant(t *testing.T, role *rbacv1.ClusterRole) {
	t.Helper()
	must(t, client.IgnoreAlreadyExists(p.Create(t.Context(), role)))
	must(t, client.IgnoreAlreadyExists(p.Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: role.Name},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name}, Subjects: []rbacv1.Subject{
			{Kind: "User", Name: role.Name},
		},
	})))
}

// kubectl runs as the administrator, and returns all that kubectl printed.
func (p *plane) kubectl(t testing.TB, args ...string) string {
	t.Helper()
	output, err := exec.Command(asset("kubectl"), append([]string{
		"--kubeconfig", p.admin, "--cache-dir", filepath.Join(p.dir, "cache"),
	}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("kubectl %v: %v\n%s", args, err, output)
	}
	return string(output)
}

func (c *process) awaitLog(t *testing.T, text string) {
	t.Helper()
	await(t, time.Minute, func() error {
		if log, err := os.ReadFile(c.log); err != nil || strings.Contains(string(log), text) {
			return err
		}
		return fmt.Errorf("the log lacks %q", text)
	})
}

// run starts the process with more arguments, which stay for a later restart.
func (c *process) run(t testing.TB, args ...string) *process {
	t.Helper()
	c.args = append(c.args, args...)
	must(t, c.start())
	return c
}

// scraper is for servers on loopback, whose certificates have just been made up.
func scraper() *http.Client {
	return &http.Client{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true},
	}
}

// metric adds up the samples whose line begins with the prefix.
func (c *process) metric(prefix string) (sum float64, err error) {
	response, err := scraper().Get(c.metrics)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		if line := lines.Text(); strings.HasPrefix(line, prefix) {
			value, err := strconv.ParseFloat(line[strings.LastIndex(line, " ")+1:], 64)
			if err != nil {
				return 0, err
			}
			sum += value
		}
	}
	return sum, lines.Err()
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}
