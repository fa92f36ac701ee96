package conformance

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Today's schemas must neither refuse nor prune what the first release stored.
func TestStoredObjectsFitTheSchemas(t *testing.T) {
	p := controlPlane(t)
	for _, file := range []string{"pendingpolicy.yaml", "rolloutgate.yaml"} {
		want := fromFile[unstructured.Unstructured](t, "../api/v1alpha1/testdata/"+file)
		got := want.DeepCopy()
		p.create(t, p.namespace(t), got)
		got.Object["status"] = want.DeepCopy().Object["status"]
		must(t, p.Status().Update(t.Context(), got))
		for _, field := range []string{"spec", "status"} {
			if diff := cmp.Diff(want.Object[field], got.Object[field]); diff != "" {
				t.Errorf("%s (-stored +read back):\n%s", file, diff)
			}
		}
	}
}
