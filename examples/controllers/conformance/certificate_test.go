package conformance

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	certutil "k8s.io/client-go/util/cert"
)

func TestMetricsAreServedWithTheGivenCertificate(t *testing.T) {
	p, dir := controlPlane(t), t.TempDir()
	certificate, key, err := certutil.GenerateSelfSignedCertKey("metrics.jobverdict.svc", nil, nil)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "tls.crt"), certificate, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600))
	roots, err := certutil.NewPoolFromBytes(certificate)
	must(t, err)
	for _, name := range []string{"rolloutgate", "training"} {
		t.Run(name, func(t *testing.T) {
			p.controller(t, name).run(t, "-metrics-secure", "-metrics-cert-dir", t.TempDir()).awaitLog(t,
				"tls.crt: no such file")
			controller := p.controller(t, name).run(t, "-metrics-secure", "-metrics-cert-dir", dir)
			await(t, time.Minute, func() error {
				verified, err := tls.Dial("tcp", controller.args[3],
					&tls.Config{RootCAs: roots, ServerName: "metrics.jobverdict.svc"})
				if err != nil {
					return err
				}
				return verified.Close()
			})
		})
	}
}

func TestTheComponentMountsTheCertificate(t *testing.T) {
	p, dir := controlPlane(t), t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "deploy"), os.DirFS("../deploy")))
	must(t, os.CopyFS(filepath.Join(dir, "base"), os.DirFS("../training")))
	kustomization := []byte("{resources: [base], components: [deploy/metrics-certificate]}")
	must(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), kustomization, 0o600))
	p.kubectl(t, "apply", "-f", "../deploy/namespace.yaml")
	accepted := p.kubectl(t, "apply", "-k", dir, "--dry-run=server", "--warnings-as-errors", "-o", "yaml")
	for _, want := range []string{
		"- -metrics-cert-dir=/certificate", "mountPath: /certificate", "secretName: metrics-certificate",
	} {
		if !strings.Contains(accepted, want) {
			t.Errorf("the Deployment lacks %q", want)
		}
	}
}
