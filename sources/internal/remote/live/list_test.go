package live

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

func wantList(t *testing.T, client *Client, queries []Query, params ListParams, want string) {
	t.Helper()
	names, err := List(t.Context(), client, queries, params, readName)
	if got := strings.Join(names, " "); err != nil || got != want {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestListFreshness(t *testing.T) {
	for first, params := range map[string]ListParams{
		"limit=500": {},
		"limit=500&resourceVersion=7&resourceVersionMatch=NotOlderThan": {Version: "7"},
		"limit=500&resourceVersion=7&resourceVersionMatch=Exact":        {Version: "7", Match: "exact"},
	} {
		wantList(t, script(t,
			exchange{"/api/v1/pods?" + first, page("7", "t", "b", "other")},
			exchange{"/api/v1/pods?continue=t&limit=500", page("7", "", "a")},
		), allPods, params, "a b")
	}
	wantList(t, script(t, exchange{"/api/v1/pods?resourceVersion=0", page("7", "", "a")}), allPods, ListParams{Cached: true}, "a")
}

func TestListParamsValidate(t *testing.T) {
	for says, params := range map[string]ListParams{
		"positive":                 {PageSize: -1},
		"takes any version":        {Cached: true, Version: "5"},
		"not paged":                {Cached: true, PageSize: 5},
		"must be a number":         {Version: "latest"},
		"NotOlderThan or Exact":    {Version: "5", Match: "Newest"},
		"needs --resource-version": {Match: "NotOlderThan"},
		"means any version":        {Version: "00", Match: "Exact"},
	} {
		wantFailure(t, params.Validate(), failure.ErrUsage, says)
	}
	for _, params := range []ListParams{{}, {Cached: true}, {Version: "0", Match: "NotOlderThan"}, {Version: "5", Match: "Exact", PageSize: 1}} {
		if err := params.Validate(); err != nil {
			t.Errorf("%+v: %v", params, err)
		}
	}
}

func TestListRestartsWhenAContinueTokenExpires(t *testing.T) {
	expired := status(410, "Expired", "too old")
	wantList(t, script(t,
		exchange{"/api/v1/pods?limit=2", page("1", "t1", "a", "deleted")},
		exchange{"/api/v1/pods?continue=t1&limit=2", expired},
		exchange{"/api/v1/pods?limit=2", page("2", "t2", "a", "b")},
		exchange{"/api/v1/pods?continue=t2&limit=2", expired},
		exchange{"/api/v1/pods", page("3", "", "a", "b", "c")},
	), allPods, ListParams{PageSize: 2}, "a b c")
}

func TestListCountsAPodOnce(t *testing.T) {
	replaced := `{"kind":"PodList","items":[{"metadata":{"namespace":"n","name":"b","uid":"new"}}]}`
	wantList(t, script(t,
		exchange{"/api/v1/namespaces/n/pods?labelSelector=x=1&limit=500", page("1", "", "a", "b")},
		exchange{"/api/v1/pods?labelSelector=y=1&limit=500", page("1", "", "a", "c")},
		exchange{"/api/v1/pods?labelSelector=z=1&limit=500", reply(replaced)},
	), []Query{{Pods, "n", "x=1", ""}, {Pods, "", "y=1", ""}, {Pods, "", "z=1", ""}}, ListParams{}, "a b c")
}

func TestListHandsOverItemsBeforeTheReplyEnds(t *testing.T) {
	seen := make(chan struct{}, 2)
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, `{"kind":"PodList","items":[`+pod("a", "1")+",")
		w.(http.Flusher).Flush()
		select {
		case <-seen:
			fmt.Fprint(w, pod("b", "1")+"]}")
		case <-r.Context().Done():
		}
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	names, err := List(ctx, client, allPods, ListParams{Cached: true}, func(raw []byte) (string, bool) {
		seen <- struct{}{}
		return readName(raw)
	})
	if len(names) != 2 {
		t.Errorf("got %v and %v", names, err)
	}
}

func TestAPartialListIsAnError(t *testing.T) {
	for says, second := range map[string]http.HandlerFunc{
		"--live-namespace":         status(403, "Forbidden", "pods is forbidden\x1b[2J\nmore"),
		"may have expired":         status(401, "Unauthorized", "Unauthorized"),
		"etcd is down":             status(500, "InternalError", "etcd is down"),
		"was cut off":              reply(`{"kind":"PodList","items":[` + pod("b", "1")),
		"the reply was cut":        reply(``),
		"not that of a Kubernetes": reply(`<html>Sign in</html>`),
		"is not that of":           reply(`{"status":"ok"}`),
		"cannot read from":         func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		client := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("continue") {
				second(w, r)
			} else {
				page("1", "t", "a")(w, r)
			}
		})
		names, err := List(t.Context(), client, allPods, ListParams{}, readName)
		if wantFailure(t, err, failure.ErrUnavailable, says); names != nil {
			t.Errorf("%s: got %v", says, names)
		}
	}
}

func TestListTimeout(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := List(ctx, serve(t, hang), allPods, ListParams{}, readName)
	wantFailure(t, err, failure.ErrUnavailable, "raise --timeout")
}

func TestRefusedFieldSelector(t *testing.T) {
	refused := status(400, "BadRequest", "field label not supported: spec.size")
	widgets := Resource{id: schema.GroupVersionResource{Group: "g", Version: "v1", Resource: "widgets"}}
	list := func(namespace string) http.HandlerFunc {
		return reply(strings.ReplaceAll(`{"kind":"WidgetList","items":[
			{"metadata":{"name":"NS1"},"spec":{"size":10000000}},
			{"metadata":{"name":"NS2"},"spec":{"size":10000000,"paused":true}},
			{"metadata":{"name":"NS3"},"spec":7}]}`, "NS", namespace))
	}
	client := script(t,
		exchange{"/apis/g/v1/namespaces/a/widgets?fieldSelector=spec.size=10000000,spec.paused!=true&limit=500", refused},
		exchange{"/apis/g/v1/namespaces/a/widgets?limit=500", list("a")},
		exchange{"/apis/g/v1/namespaces/b/widgets?limit=500", list("b")},
	)
	notices := 0
	client.Notice = func(string) { notices++ }
	scope := Scope{Namespaces: []string{"b", "a", "b"}, Fields: "spec.size=10000000,spec.paused!=true"}
	if wantList(t, client, scope.Queries(widgets), ListParams{}, "a1 b1"); notices != 1 {
		t.Errorf("%d notices", notices)
	}

	_, err := List(t.Context(), serve(t, refused), scope.Queries(Pods), ListParams{}, readName)
	wantFailure(t, err, failure.ErrUsage, "field label not supported")
}

func TestFind(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		answer, found := map[string]string{
			"/apis/g.io":    `{"versions":[{"version":"v2"},{"version":"v1"}]}`,
			"/apis/g.io/v2": `{"resources":[{"name":"things","kind":"Thing","verbs":["list"]},{"name":"reviews","verbs":["create"]}]}`,
			"/apis/g.io/v1": `{"resources":[{"name":"rollouts","singularName":"rollout","shortNames":["ro"],"kind":"Rollout","namespaced":true,"verbs":["list"]}]}`,
		}[r.URL.Path]
		if !found {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, answer)
	})
	for name, want := range map[string]string{
		"po":           "/api/v1/namespaces/n/pods",
		"Rollout.g.io": "/apis/g.io/v1/namespaces/n/rollouts",
		"ro.g.io":      "/apis/g.io/v1/namespaces/n/rollouts",
		"things.g.io":  "/apis/g.io/v2/things",
	} {
		resource, err := client.Find(t.Context(), name)
		query := Scope{Namespaces: []string{"n"}}.Queries(resource)[0]
		if got := resource.path(query.Namespace); err != nil || got != want {
			t.Errorf("%s: got %s and %v", name, got, err)
		}
	}
	for _, name := range []string{"reviews.g.io", "rollouts.other.io", "rollouts"} {
		_, err := client.Find(t.Context(), name)
		wantFailure(t, err, failure.ErrUsage, "has no resource")
	}
	wantFailure(t, ValidateResource("x/../secrets"), failure.ErrUsage, "PLURAL.GROUP")
}

func TestConnectFailures(t *testing.T) {
	for says, connect := range map[string][2]string{
		"no Kubernetes cluster is configured": {kubeconfig(t, ""), ""},
		"cannot use the kubeconfig":           {kubeconfig(t, "clusters: ["), ""},
		"absent":                              {kubeconfig(t, "") + "-absent", ""},
		"typo":                                {kubeconfig(t, "contexts: [{name: a}]"), "typo"},
	} {
		_, err := Connect(connect[0], connect[1])
		wantFailure(t, err, failure.ErrUsage, says)
	}
}

// FuzzDecodeList holds the streaming decoder to the standard one.
func FuzzDecodeList(f *testing.F) {
	recorded, err := os.ReadFile("../../../../testdata/fixtures/kubernetes/podlist.raw.page1.json")
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{string(recorded), `{"items":null,"kind":"List"}`, `{"kind":"List","items":[1,{}}`, `{"kind":"List","items":[]]`, `[]`, `{"items":{}}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := []json.RawMessage{}
		_, err := decodeList(strings.NewReader(text), func(raw []byte) error {
			got = append(got, append([]byte(nil), raw...))
			return nil
		})
		if err != nil {
			return
		}
		var members map[string]json.RawMessage
		if err := json.NewDecoder(strings.NewReader(text)).Decode(&members); err != nil {
			t.Fatalf("took what is not a JSON object: %v", err)
		}
		var want []json.RawMessage
		if json.Unmarshal(members["items"], &want) == nil && len(want) > 0 {
			if diff := cmp.Diff(want, got[max(0, len(got)-len(want)):]); diff != "" {
				t.Error(diff)
			}
		}
	})
}
