package live

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// An exchange is a request that a test expects, and the reply to it. The request
// is the path and the parameters, sorted and unescaped.
type exchange struct {
	request string
	reply   http.HandlerFunc
}

// script returns a client of a server that expects exactly these requests. Equal
// requests are answered in order.
func script(t *testing.T, exchanges ...exchange) *Client {
	t.Helper()
	var mu sync.Mutex
	t.Cleanup(func() {
		for _, left := range exchanges {
			t.Errorf("never asked for %s", left.request)
		}
	})
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		params := r.URL.Query()
		params.Del("timeoutSeconds") // random
		query, _ := url.QueryUnescape(params.Encode())
		request := strings.TrimSuffix(r.URL.Path+"?"+query, "?")
		answer := status(http.StatusInternalServerError, "InternalError", "unexpected request")
		mu.Lock()
		if i := slices.IndexFunc(exchanges, func(e exchange) bool { return e.request == request }); i >= 0 {
			answer = exchanges[i].reply
			exchanges = slices.Delete(exchanges, i, i+1)
		} else {
			t.Errorf("unexpected request %s", request)
		}
		mu.Unlock()
		answer(w, r)
	})
}

func serve(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("a %s request", r.Method)
		}
		w.Header().Set("Content-Type", "application/json")
		handler(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	client, err := Connect(kubeconfig(t, fmt.Sprintf(
		`{current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: %q}}]}`, server.URL)), "")
	if err != nil {
		t.Fatal(err)
	}
	client.pause = 5 * time.Millisecond
	return client
}

// kubeconfig writes a configuration, and hides every other from client-go.
func kubeconfig(t *testing.T, text string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBECONFIG", name)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	return name
}

func reply(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
}

func statusJSON(code int, reason, message string) string {
	return fmt.Sprintf(`{"kind":"Status","apiVersion":"v1","status":"Failure","code":%d,"reason":%q,"message":%q}`, code, reason, message)
}

func status(code int, reason, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(code)
		fmt.Fprint(w, statusJSON(code, reason, message))
	}
}

func hang(w http.ResponseWriter, r *http.Request) {
	w.(http.Flusher).Flush()
	<-r.Context().Done()
}

func pod(name, version string) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Pod","metadata":{"namespace":"n","name":%q,"uid":%[1]q,"resourceVersion":%q}}`, name, version)
}

func page(version, token string, names ...string) http.HandlerFunc {
	var items []string
	for _, name := range names {
		items = append(items, pod(name, "1"))
	}
	return reply(fmt.Sprintf(`{"kind":"PodList","metadata":{"resourceVersion":%q,"continue":%q},"items":[%s]}`, version, token, strings.Join(items, ",")))
}

// readName keeps every object but those named "other".
func readName(raw []byte) (string, bool) {
	id, _ := identify(raw)
	return id.Name, id.Name != "other"
}

var allPods = []Query{{Resource: Pods}}

func wantFailure(t *testing.T, err, kind error, says string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), says) || strings.ContainsAny(err.Error(), "\n\x1b") {
		t.Errorf("got %q, want one line of kind %q with %q", err, kind, says)
	}
}
