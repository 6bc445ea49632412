package manifest

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Only the pods far into a dump are pruned, so each of these is read before a long one and after it.
func TestPruningChangesNoPod(t *testing.T) {
	const pod = `{"kind": "Pod", "metadata": {"name": "a", "uid": "u", "labels": {"env": "prod"}, "creationTimestamp": "2026-01-31T12:00:00Z",
		"ownerReferences": [{"kind": "Job", "name": "j", "uid": "v", "controller": true}]},
		"spec": {"schedulerName": "fargate-scheduler", "tolerations": [{"operator": "Exists", "tolerationSeconds": 1}],
			"containers": [{"name": "c", "image": "app", "env": [{"name": "AWS_ROLE_ARN", "value": "x"}], "resources": {"limits": {"cpu": "1"}}}],
			"volumes": [{"name": "token", "projected": {"sources": [{}]}}, {"name": "logs", "hostPath": {"path": "/"}}]},
		"status": {"phase": "Running", "conditions": [{"type": "PodScheduled", "status": "False", "message": "Pod not supported on Fargate"}]}}`
	long := `{"apiVersion": "v1", "kind": "Event", "message": "` + strings.Repeat("x", exactPlacesWithin) + `"}`
	for name, c := range map[string]struct {
		changes []string
		pods    int
	}{
		"running":           {nil, 2},
		"refused":           {[]string{"Running", "Pending"}, 2},
		"calls AWS":         {[]string{`"app"`, `"eks/aws-load-balancer-controller:v2"`}, 2},
		"malformed by hand": {[]string{`"uid": "u",`, "", `"x"`, "1"}, 0},
	} {
		item := strings.NewReplacer(c.changes...).Replace(pod)
		streamed, _ := StreamJSON(strings.NewReader(`{"apiVersion": "v1", "kind": "List", "items": [`+item+","+long+","+item+"]}"), "f", false)
		result := readAll(streamed)
		if len(result.Workloads) != c.pods || len(result.Problems) != 2-c.pods {
			t.Errorf("%s: got %d pods and the problems %v", name, len(result.Workloads), result.Problems)
		} else if c.pods == 2 {
			whole, pruned := *result.Workloads[0], *result.Workloads[1]
			whole.Source, pruned.Source = nil, nil
			if diff := cmp.Diff(whole, pruned); diff != "" {
				t.Errorf("%s: -whole +pruned:\n%s", name, diff)
			}
		}
	}
}

func pruneDecoded(value any, unread memberTree) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			pruneDecoded(item, unread)
		}
	case map[string]any:
		for key, below := range unread {
			if pruneDecoded(value[key], below); below == nil {
				delete(value, key)
			}
		}
	}
}

func FuzzPrune(f *testing.F) {
	f.Add(`{"spec": {"containers": [{"env": [{"value": "}]\"\\"}], "name": "env"}, {"env": 1, "lifecycle": null}], "env": true}, "status": {"conditions": {}}}`)
	f.Add("{\r\n\t\"metadata\" : {\n          \"labels\": {\"managedFields\": \"a\"} ,\n\"managedFields\":[\n         [\n ]]\n  }\n }")
	f.Add(`[-1.5e3, "", [], {}, {"status": [{"conditions": "x"}, 2]}]`)
	f.Add(`12`)
	f.Fuzz(func(t *testing.T, text string) {
		var want, got any
		input := bytes.TrimSpace([]byte(text))
		// A key that is spelled with an escape is kept, which does no harm.
		if json.Unmarshal(input, &want) != nil || bytes.Contains(input, []byte(`\u`)) {
			return
		}
		pruneDecoded(want, unreadInPod)
		pruned, rest := appendPruned(nil, input, unreadInPod)
		if err := json.Unmarshal(pruned, &got); err != nil || len(rest) > 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("got %s and then %q (%v), want %v", pruned, rest, err, want)
		}
	})
}
