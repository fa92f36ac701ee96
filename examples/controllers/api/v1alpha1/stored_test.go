package v1alpha1_test

import (
	"errors"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

func TestStoredObjectsOpenWhole(t *testing.T) {
	for file, object := range map[string]runtime.Object{
		"pendingpolicy.yaml": &v1alpha1.PendingPolicy{}, "rolloutgate.yaml": &v1alpha1.RolloutGate{},
	} {
		stored, readErr := os.ReadFile("testdata/" + file)
		decodeErr := yaml.UnmarshalStrict(stored, object)
		written, encodeErr := yaml.Marshal(object.DeepCopyObject())
		want, wantErr := yaml.YAMLToJSON(stored)
		got, gotErr := yaml.YAMLToJSON(written)
		if err := errors.Join(readErr, decodeErr, encodeErr, wantErr, gotErr); err != nil {
			t.Fatal(file, err)
		}
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Errorf("%s (-stored +written again):\n%s", file, diff)
		}
	}
}
