package helm

import (
	"reflect"
	"testing"

	"helm.sh/helm/v4/pkg/strvals"
)

func TestParseSetRefusesWhatHelmDoes(t *testing.T) {
	for _, flag := range []string{"a", "a=1,b", "a={1", "a[x]=1"} {
		if _, err := ParseSet(flag, false); err == nil {
			t.Errorf("%q was accepted", flag)
		}
	}
}

// The settings, applied one by one, must give what the whole flag gives Helm.
func FuzzParseSet(f *testing.F) {
	for _, seed := range []string{"a=1", `a.b=x\,y,c={1,2},d=`, `a\.b[0].c=x=y`, "a={x}b=1", "a=1,"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, flag string) {
		settings, err := ParseSet(flag, false)
		if err != nil {
			return
		}
		want, _ := strvals.Parse(flag)
		got := map[string]any{}
		for _, set := range settings {
			err = strvals.ParseInto(set.Name.Text+"="+set.Value.Text, got)
		}
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	})
}
