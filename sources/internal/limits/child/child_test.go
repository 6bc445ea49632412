package child

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

var job = Job[string, string]{Name: "test", Do: func(request string) (string, error) {
	switch verb, argument, _ := strings.Cut(request, " "); verb {
	case "spin":
		select {}
	case "grow":
		Memory.Max = 64 << 20
		var held [][]byte
		for {
			held = append(held, make([]byte, 1<<20)) //nolint:staticcheck // it is there to be held
		}
	case "panic":
		panic("a secret")
	case "limit":
		return "", Output
	case "get":
		_, err := http.Get(argument)
		return "", err
	case "env":
		return os.Getenv(argument), nil
	}
	return request, nil
}}

func init() { job.Serve() }

func TestConcurrentRunsGetTheirOwnAnswers(t *testing.T) {
	var group sync.WaitGroup
	for worker := range 3 {
		group.Go(func() {
			for i := range 20 {
				want := strconv.Itoa(worker*100 + i)
				if got, err := job.Run(t.Context(), want); got != want || err != nil {
					t.Errorf("got %q, %v; want %q", got, err, want)
				}
			}
		})
	}
	group.Wait()
}

func TestFailuresLeaveTheJobUsable(t *testing.T) {
	late, cancel := context.WithTimeoutCause(t.Context(), 0, Time)
	defer cancel()
	for _, c := range []struct {
		ctx           context.Context
		request, want string
	}{
		{late, "spin", Time.Error()},
		{t.Context(), "grow", Memory.Error()},
		{t.Context(), "limit", Output.Error()},
		{t.Context(), "panic", "the renderer crashed"},
	} {
		if _, err := job.Run(c.ctx, c.request); err == nil || err.Error() != c.want {
			t.Errorf("%s: got %v, want %s", c.request, err, c.want)
		}
		if got, err := job.Run(t.Context(), "again"); got != "again" || err != nil {
			t.Errorf("after %s: got %q, %v", c.request, got, err)
		}
	}
	if _, err := job.Run(t.Context(), "limit"); !errors.Is(err, Output) {
		t.Errorf("a limit came back as %T", err)
	}
}

func TestARunGivesLessTimeAfterTwoTimeouts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		run := CountTimeouts(t.Context())
		for _, want := range []error{Time, Time, shortTime} {
			_, inTime := WithTimeLimit(run)
			inTime()
			ctx, cancel := WithTimeLimit(run)
			<-ctx.Done()
			if cancel(); !errors.Is(context.Cause(ctx), want) {
				t.Errorf("got %v, want %v", context.Cause(ctx), want)
			}
		}
	})
}

func TestLargeWorkGetsLonger(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		ctx, cancel := WithLongerTimeLimit(t.Context(), 2.5)
		defer cancel()
		<-ctx.Done()
		if waited, cause := time.Since(start), context.Cause(ctx); waited != 50*time.Second || !strings.Contains(cause.Error(), "50 seconds") {
			t.Errorf("after %v: %v", waited, cause)
		}
	})
}

func TestChildHasNoNetworkOrEnvironment(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the child made a request") }))
	defer server.Close()
	if _, err := job.Run(t.Context(), "get "+server.URL); err == nil || !strings.Contains(err.Error(), "nothing is fetched") {
		t.Errorf("got %v", err)
	}
	if got, err := job.Run(t.Context(), "env PATH"); got != "" || err != nil {
		t.Errorf("the child has PATH %q, %v", got, err)
	}
}
