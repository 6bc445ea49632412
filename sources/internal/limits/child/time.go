package child

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

var (
	// Time is the limit on one chart or overlay.
	Time = limits.Limit{Name: "rendering time", Max: 20, Unit: "seconds"}
	// shortTime keeps a run from waiting for many more that never end.
	shortTime = limits.Limit{Name: "rendering time", Max: 2, Unit: "seconds, which holds once two others have run out of time"}
)

type timeoutsKey struct{}

// CountTimeouts returns the context of a run, in which [WithTimeLimit] gives less time after two timeouts.
func CountTimeouts(ctx context.Context) context.Context {
	return context.WithValue(ctx, timeoutsKey{}, new(atomic.Int32))
}

// WithTimeLimit returns a context that ends with a limit as its cause.
func WithTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return WithLongerTimeLimit(ctx, 1)
}

// WithLongerTimeLimit is [WithTimeLimit] for large work, which gets factor times the usual [Time].
func WithLongerTimeLimit(ctx context.Context, factor float64) (context.Context, context.CancelFunc) {
	limit := Time
	limit.Max = int(float64(Time.Max) * factor)
	timeouts, isCounted := ctx.Value(timeoutsKey{}).(*atomic.Int32)
	if isCounted && timeouts.Load() >= 2 {
		limit = shortTime
	}
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(limit.Max)*time.Second, limit)
	return ctx, func() {
		if cancel(); isCounted && errors.Is(context.Cause(ctx), limit) {
			timeouts.Add(1)
		}
	}
}
