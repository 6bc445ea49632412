package live

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

var throttledEvent = reply(event("ERROR", statusJSON(429, "TooManyRequests", "slow down")))

// throttled answers as the server's flow control does.
func throttled(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Retry-After", "1")
	status(429, "TooManyRequests", "slow down")(w, r)
}

// inTurn gives each request to the next handler, and all that remain to the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var requests atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(requests.Add(1)), len(handlers))-1](w, r)
	}
}

func TestAThrottledWatchFails(t *testing.T) {
	expired := reply(event("ERROR", statusJSON(410, "Expired", "too old")))
	for name, handlers := range map[string][]http.HandlerFunc{
		"with Retry-After":    {throttled, throttled},
		"without Retry-After": {status(429, "TooManyRequests", "slow down"), throttled},
		"in an event":         {throttledEvent, throttledEvent, throttledEvent},
		"on listing again":    {expired, throttled},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			// The watch is ended while it makes one more attempt.
			end := func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() }
			client := serve(t, inTurn(append(append([]http.HandlerFunc{page("1", "")}, handlers...), end)...))
			client.pause = 50 * time.Millisecond
			_, err := Watch(ctx, client, allPods, WatchParams{}, readName, func(string, bool) {})
			wantFailure(t, err, failure.ErrUnavailable, "could not be read: slow down")
		})
	}
}

func TestAWatchThatIsNeverAnsweredFails(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	client := serve(t, inTurn(page("1", ""), func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	_, err := Watch(ctx, client, allPods, WatchParams{}, readName, func(string, bool) {})
	wantFailure(t, err, failure.ErrUnavailable, "raise --timeout")
}

func TestWatchRidesOutThrottling(t *testing.T) {
	client := serve(t, inTurn(page("1", "", "a"), throttledEvent, throttled, hang))
	if reports, _, err := follow(t, client, allPods, WatchParams{}, "following"); reports != "+a" || err != nil {
		t.Errorf("got %q and %v", reports, err)
	}
}
