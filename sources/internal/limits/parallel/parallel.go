// Package parallel spreads work over the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do for each index below count, on every core. A panic is
// raised again in the caller, which can recover from it.
func Each(count int, do func(index int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	panics := make(chan any, runtime.GOMAXPROCS(0))
	for range min(count, cap(panics)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panics <- cause
				}
			}()
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	if workers.Wait(); len(panics) > 0 {
		panic(<-panics)
	}
}

// Start calls do beside the caller. The function that it returns waits for the result, and raises a panic again.
func Start[T any](do func() (T, error)) (wait func() (T, error)) {
	wait = sync.OnceValues(do)
	go func() {
		defer func() { _ = recover() }() // whoever waits gets the same panic
		_, _ = wait()
	}()
	return wait
}
