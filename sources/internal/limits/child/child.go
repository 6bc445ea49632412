// Package child runs work that cannot be trusted to end, or to stay small and
// quiet, in a copy of this program that can be killed.
//
// Helm's engine cannot be cancelled. Kustomize prints to standard error, exits
// on some faults and keeps its schemas in globals.
package child

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// The limits on rendering one chart or building one overlay.
var (
	Memory = limits.Limit{Name: "rendering memory", Max: 1 << 30, Unit: "bytes"}
	Output = limits.Limit{Name: "rendered size", Max: 32 << 20, Unit: "bytes"}
)

// idleTime is how long a process waits for more work. Starting one costs more
// than most charts and overlays do.
const idleTime = time.Second

// A Job is a function that runs in a child process. Its package must call
// [Job.Serve] from init. Requests and replies travel as gob.
type Job[Request, Reply any] struct {
	Name string
	Do   func(Request) (Reply, error)

	mu   sync.Mutex
	idle []*process
}

// An answer is what a child sends back.
type answer[Reply any] struct {
	Reply   Reply
	Failure string
	Limit   *limits.Limit
}

// Run does the job in a child process, which is killed if ctx ends. The error is
// an [limits.Limit] if one was passed. It is safe for concurrent use.
func (j *Job[Request, Reply]) Run(ctx context.Context, request Request) (Reply, error) {
	var got answer[Reply]
	p, err := j.take()
	if err != nil {
		return got.Reply, fmt.Errorf("the renderer could not be started: %w", err)
	}
	cancelKill := context.AfterFunc(ctx, p.kill)
	if err = p.requests.Encode(request); err == nil {
		err = p.answers.Decode(&got)
	}
	if !cancelKill() {
		_ = p.stop() // it was killed, and the context says why
		return got.Reply, context.Cause(ctx)
	}
	if err != nil {
		return got.Reply, p.stop()
	}
	j.release(p)
	switch {
	case got.Limit != nil:
		return got.Reply, *got.Limit
	case got.Failure != "":
		return got.Reply, errors.New(got.Failure)
	}
	return got.Reply, nil
}

func (j *Job[Request, Reply]) take() (*process, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for len(j.idle) > 0 {
		p := j.idle[len(j.idle)-1]
		j.idle = j.idle[:len(j.idle)-1]
		if p.idleTimer.Stop() {
			return p, nil
		}
	}
	return start(j.Name)
}

func (j *Job[Request, Reply]) release(p *process) {
	j.mu.Lock()
	defer j.mu.Unlock()
	p.idleTimer = time.AfterFunc(idleTime, func() { _ = p.stop() })
	j.idle = append(j.idle, p)
}
