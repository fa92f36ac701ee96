package podstate_test

import (
	"slices"
	"testing"

	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

func TestByName(t *testing.T) {
	pods := fixture.Pods("b uid=1; a uid=3; a uid=2; a uid=4")
	pods[3].Namespace = "earlier"
	var uids string
	for _, pod := range slices.SortedFunc(slices.Values(pods), podstate.ByName) {
		uids += string(pod.UID)
	}
	if uids != "4231" {
		t.Error(uids)
	}
}

func TestIsBareBackOff(t *testing.T) {
	for message, want := range map[string]bool{
		"": true, `Back-off pulling image "app"`: true, `odd "app"`: false,
		`Back-off pulling image "app": ErrImagePull: no "app"`: false,
	} {
		if podstate.IsBareBackOff("ImagePullBackOff", message) != want || podstate.IsBareBackOff("ErrImagePull", message) {
			t.Errorf("%q is not %v", message, want)
		}
	}
}
