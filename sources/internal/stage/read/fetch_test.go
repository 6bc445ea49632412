package read

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// The address is a real one, so the fetcher here is only a function that makes no request.
func TestFetchedChartReplacesItsDescription(t *testing.T) {
	files := fstest.MapFS{
		"copy/Chart.yaml":       {Data: []byte("{apiVersion: v2, name: metrics-server, version: 3.12.0}")},
		"copy/templates/a.yaml": {Data: []byte("{apiVersion: v1, kind: Pod, metadata: {name: rendered}, spec: {containers: [{name: a, image: a}]}}")},
	}
	repository, chart := policy.Known("https://kubernetes-sigs.github.io/metrics-server"), policy.Known("metrics-server")
	release := input.Release{
		Name: chart,
		Remote: input.Remote{
			RemoteChart: chart.Text,
			Address:     input.ChartAddress(repository, chart),
			Download:    input.ChartDownload(repository, chart, policy.Value{}),
		},
	}
	failing := func(reason error) remote.Func {
		return func(source remote.Source) (remote.Fetched, error) {
			return remote.Fetched{}, &remote.Error{Source: source, Reason: reason}
		}
	}
	for _, c := range []struct {
		fetcher remote.Func
		want    string
	}{
		{nil, "metrics-server assumed=true"},
		{func(remote.Source) (remote.Fetched, error) { return remote.Fetched{Name: "copy"}, nil }, "rendered assumed=false"},
		{failing(errors.New("it is down")), "metrics-server assumed=true; unresolved: " + repository.Text + "/metrics-server was not fetched: it is down"},
		{failing(remote.ErrDigest), "metrics-server assumed=true; a problem"},
	} {
		scope := &Scope{Files: &Files{Tree: &filetext.Tree{FS: files, Fetcher: c.fetcher}}, Namespace: "default"}
		var part input.Result
		for _, p := range scope.Charts(t.Context(), []Chart{{Release: release}})[0].Parts {
			part.Add(p.Result)
		}
		var got []string
		for _, w := range part.Workloads {
			got = append(got, fmt.Sprintf("%s assumed=%v", w.Name, w.Assumed != nil))
		}
		for _, why := range part.Unresolved {
			if why != policy.Malformed {
				got = append(got, "unresolved: "+why.Cause)
			}
		}
		for range part.Problems {
			got = append(got, "a problem")
		}
		if got := strings.Join(got, "; "); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
