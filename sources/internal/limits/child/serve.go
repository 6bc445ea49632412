package child

import (
	"encoding/gob"
	"errors"
	"net/http"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

const (
	jobVariable = "FARGATELINT_CHILD"
	exitMemory  = 71
)

// Serve returns at once, unless this process was started to do the job: then it
// answers requests and never returns. Called from init, it makes any program that
// links the package, a test too, able to be its own child.
func (j *Job[Request, Reply]) Serve() {
	if os.Getenv(jobVariable) != j.Name {
		return
	}
	http.DefaultTransport = offline{}
	debug.SetGCPercent(400) // nearly all that a renderer allocates is soon garbage, and the memory limit still holds
	go watchMemory()

	// Reading goes on during the work, so that a child does not outlive its parent.
	requests := make(chan Request)
	go func() {
		for decoder := gob.NewDecoder(os.Stdin); ; {
			var request Request
			if decoder.Decode(&request) != nil {
				os.Exit(0)
			}
			requests <- request
		}
	}()
	answers := gob.NewEncoder(os.Stdout)
	for request := range requests {
		reply, err := j.Do(request)
		done := answer[Reply]{Reply: reply}
		if limit, past := errors.AsType[limits.Limit](err); past {
			done.Limit = &limit
		} else if err != nil {
			done.Failure = err.Error()
		}
		if answers.Encode(done) != nil {
			os.Exit(1)
		}
	}
}

// offline is the second line of defence: no URL should reach a library at all.
type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("nothing is fetched while rendering")
}

// watchMemory ends the process once it holds too much. An address-space limit
// would be exact, but is not to be had on every system.
func watchMemory() {
	debug.SetMemoryLimit(int64(Memory.Max) / 4 * 3)
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(20 * time.Millisecond) {
		metrics.Read(samples)
		if samples[0].Value.Uint64()-samples[1].Value.Uint64() > uint64(Memory.Max) {
			os.Exit(exitMemory)
		}
	}
}
