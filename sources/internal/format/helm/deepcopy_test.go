package helm

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/common"
)

func TestDeepCopyGivesWhatSprigDoes(t *testing.T) {
	context := func() common.Values {
		return common.Values{
			"Values":  map[string]any{"list": []any{map[string]any{"a": 1.0}, nil, false}, "null": nil, "none": map[string]any(nil), "names": []string{"a", ""}},
			"Files":   map[string][]byte{"a.txt": []byte("text")},
			"Version": &common.KubeVersion{Major: "1"},
		}
	}
	original := context()
	got, err := deepCopy(original)
	want, sprigErr := sprigDeepCopy()(original)
	if err != nil || sprigErr != nil {
		t.Fatal(err, sprigErr)
	}
	same := cmp.AllowUnexported(common.KubeVersion{})
	if diff := cmp.Diff(want, got, same); diff != "" {
		t.Errorf("-Sprig's +ours:\n%s", diff)
	}
	got.(common.Values)["Values"].(map[string]any)["list"].([]any)[0].(map[string]any)["a"] = "changed"
	if diff := cmp.Diff(context(), original, same); diff != "" {
		t.Errorf("a change to the copy reached the original:\n%s", diff)
	}
}
