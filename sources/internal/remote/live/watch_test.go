package live

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

const recentList = "/api/v1/pods?limit=500"

func watchFrom(version string) string {
	return "/api/v1/pods?allowWatchBookmarks=true&resourceVersion=" + version + "&watch=true"
}

func event(kind, object string) string {
	return fmt.Sprintf(`{"type":%q,"object":%s}`+"\n", kind, object)
}

func thenHang(events string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, events)
		hang(w, r)
	}
}

// follow watches until the watch ends, or until a report or notice starts with stopAt.
func follow(t *testing.T, client *Client, queries []Query, params WatchParams, stopAt string) (reports string, remaining []string, err error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	client.Notice = func(line string) {
		if stopAt != "" && strings.HasPrefix(line, stopAt) {
			cancel()
		}
	}
	remaining, err = Watch(ctx, client, queries, params, readName, func(name string, present bool) {
		line := map[bool]string{true: "+", false: "-"}[present] + name
		reports += " " + line
		client.Notice(line)
	})
	return strings.TrimSpace(reports), remaining, err
}

func TestWatchResumesAtABookmarkAndRelistsAtTheMostRecentState(t *testing.T) {
	client := script(t,
		exchange{"/api/v1/pods?resourceVersion=0", page("10", "", "b", "a", "other")},
		exchange{watchFrom("10"), reply(event("ADDED", pod("c", "11")) + event("MODIFIED", pod("c", "12")) + event("DELETED", pod("a", "13")) +
			event("DELETED", pod("other", "14")) + event("BOOKMARK", pod("", "20")))},
		exchange{watchFrom("20"), reply(event("ERROR", statusJSON(410, "Expired", "too old")))},
		exchange{recentList, page("30", "", "c", "d")},
		exchange{watchFrom("30"), thenHang(event("ADDED", pod("e", "31")))},
	)
	reports, remaining, err := follow(t, client, allPods, WatchParams{Cached: true}, "+e")
	if reports != "+a +b +c -a +d -b +e" || strings.Join(remaining, " ") != "c d e" || err != nil {
		t.Errorf("got %q, %v and %v", reports, remaining, err)
	}
}

func TestWatchKeepsAPodWhileAnyQueryHasIt(t *testing.T) {
	started := make(chan struct{})
	client := script(t,
		exchange{"/api/v1/pods?labelSelector=x&limit=500", page("1", "", "a")},
		exchange{"/api/v1/pods?labelSelector=y&limit=500", page("1", "", "a")},
		exchange{"/api/v1/pods?allowWatchBookmarks=true&labelSelector=x&resourceVersion=1&watch=true", func(w http.ResponseWriter, r *http.Request) {
			close(started)
			hang(w, r)
		}},
		exchange{"/api/v1/pods?allowWatchBookmarks=true&labelSelector=y&resourceVersion=1&watch=true", func(w http.ResponseWriter, r *http.Request) {
			<-started
			thenHang(event("DELETED", pod("a", "2"))+event("ADDED", pod("b", "3")))(w, r)
		}},
	)
	reports, _, err := follow(t, client, []Query{{Resource: Pods, Labels: "x"}, {Resource: Pods, Labels: "y"}}, WatchParams{}, "+b")
	if reports != "+a +b" || err != nil {
		t.Errorf("got %q and %v", reports, err)
	}
}

func TestUntilEmptyNeedsAFreshEmptyList(t *testing.T) {
	// The cache is stale, and the stream never tells.
	client := script(t,
		exchange{"/api/v1/pods?resourceVersion=0", page("1", "")},
		exchange{watchFrom("1"), hang},
		exchange{recentList, page("2", "", "replacement")},
		exchange{recentList, status(500, "InternalError", "down")},
		exchange{recentList, page("3", "", "other")},
	)
	client.pause = 50 * time.Millisecond
	if _, remaining, err := follow(t, client, allPods, WatchParams{Cached: true, UntilEmpty: true}, ""); remaining != nil || err != nil {
		t.Errorf("got %v and %v", remaining, err)
	}

	client = script(t, exchange{recentList, page("1", "", "a")}, exchange{watchFrom("1"), thenHang(event("DELETED", pod("a", "2")))})
	_, _, err := follow(t, client, allPods, WatchParams{UntilEmpty: true}, "-a")
	wantFailure(t, err, failure.ErrUnavailable, "had confirmed")
}

func TestWatchFailures(t *testing.T) {
	forbidden, down := status(403, "Forbidden", "cannot watch"), status(503, "ServiceUnavailable", "down")
	// afterOneWatch lists, lets one watch end, and then gives every request to then.
	afterOneWatch := func(then http.HandlerFunc) http.HandlerFunc {
		var requests atomic.Int32
		return func(w http.ResponseWriter, r *http.Request) {
			[]http.HandlerFunc{page("1", ""), reply(event("BOOKMARK", pod("", "2"))), then}[min(requests.Add(1), 3)-1](w, r)
		}
	}
	for name, test := range map[string]struct {
		handler      http.HandlerFunc
		stopAt, says string
	}{
		"no first list": {down, "", "cannot read from"},
		"may list but not watch": {func(w http.ResponseWriter, r *http.Request) {
			map[bool]http.HandlerFunc{true: forbidden, false: page("1", "")}[r.URL.Query().Has("watch")](w, r)
		}, "", "cannot watch"},
		"denied for good":   {afterOneWatch(status(401, "Unauthorized", "Unauthorized")), "", "may have expired"},
		"ends in an outage": {afterOneWatch(down), "lost", "could not be read: down"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := follow(t, serve(t, test.handler), allPods, WatchParams{}, test.stopAt)
			wantFailure(t, err, failure.ErrUnavailable, test.says)
		})
	}
}

func TestWatchRidesOutABriefDenial(t *testing.T) {
	client := script(t,
		exchange{recentList, page("1", "", "a")},
		exchange{watchFrom("1"), reply(event("BOOKMARK", pod("", "2")))},
		exchange{watchFrom("2"), status(401, "Unauthorized", "Unauthorized")},
		exchange{recentList, status(403, "Forbidden", "not yet")},
		exchange{recentList, page("5", "", "a", "b")},
		exchange{watchFrom("5"), hang},
	)
	if reports, _, err := follow(t, client, allPods, WatchParams{}, "following"); reports != "+a +b" || err != nil {
		t.Errorf("got %q and %v", reports, err)
	}
}
