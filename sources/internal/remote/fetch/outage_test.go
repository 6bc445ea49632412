package fetch

import (
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

func retryAtOnce(t *testing.T) {
	usual := retries.MaxWait
	retries.MaxWait = time.Millisecond
	t.Cleanup(func() { retries.MaxWait = usual })
}

// failing answers the first requests with a status, and leaves the rest to a handler.
func failing(count int64, status int, handler http.Handler) http.HandlerFunc {
	var seen atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		if seen.Add(1) <= count {
			w.WriteHeader(status)
			return
		}
		handler.ServeHTTP(w, r)
	}
}

func (u *user) expectOutage(source remote.Source, want bool) {
	u.t.Helper()
	_, _, err := u.fetch(source)
	if failed, ok := errors.AsType[*remote.Error](err); !ok || failed.IsOutage != want {
		u.t.Errorf("got %v, want a failure whose IsOutage is %v", err, want)
	}
}

func TestBusyServerIsAskedAgain(t *testing.T) {
	retryAtOnce(t)
	for _, status := range []int{408, 429, 500, 502, 503} {
		s := serve(t, failing(5, status, chartPages(t, "1.0.0")))
		newUser(t, s.host).expect(chart(s.URL+"/charts", "api", "1.0.0"), "Chart.yaml", "1.0.0")
	}
}

func TestOutageIsToldFromMissingAndDenied(t *testing.T) {
	retryAtOnce(t)
	for status, wantRequests := range map[int]int{503: 6, 429: 6, 404: 1, 401: 1, 403: 1} {
		s := serve(t, failing(1000, status, nil))
		u := newUser(t, s.host)
		for _, source := range []remote.Source{
			chart(s.URL, "api", "1.0.0"), chart("oci://"+s.host, "api", "1.0.0"),
			module(s.URL+"/m.tgz", ""), module(s.host+"/acme/m/aws", "1.0.0"), resource(s.URL + "/a.yaml"),
		} {
			u.expectOutage(source, wantRequests > 1)
			if got := len(s.taken()); got != wantRequests {
				t.Errorf("%s: %d led to %d requests, want %d", source, status, got, wantRequests)
			}
		}
		newUser(t).expectOutage(module(s.URL+"/m.tgz", ""), false) // the guard refuses it
	}
}

func TestBrokenConnectionIsAnOutage(t *testing.T) {
	retryAtOnce(t)
	s := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/half.yaml":
			w.Header().Set("Content-Length", "100")
			_, _ = w.Write([]byte("kind: Pod"))
		case "/never.yaml":
			<-r.Context().Done()
		default:
			panic(http.ErrAbortHandler)
		}
	}))
	u := newUser(t, s.host)
	u.expectOutage(resource(s.URL+"/half.yaml"), true)
	u.expectOutage(resource(s.URL+"/dropped.yaml"), true)
	u.opts.Timeout = 50 * time.Millisecond
	u.expectOutage(resource(s.URL+"/never.yaml"), true)
}
