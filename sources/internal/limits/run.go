package limits

import (
	"maps"
	"sync"
)

// A Run adds up what the inputs of one run use, for the limits that they share.
// It is safe for concurrent use.
//
// Each input has an allowance that does not count, so an ordinary one is
// checked whatever the others do.
type Run struct {
	mu     sync.Mutex
	totals map[Limit]*total
}

type total struct {
	amount int
	inputs map[string]bool
	// isClosed is set once the limit has been passed. No input gets more than its allowance after that.
	isClosed bool
}

// An Account is one input of a run. The zero Account has no limits.
type Account struct {
	Run *Run
	// Input is the name of its file or directory.
	Input string
}

func (a Account) spend(limit Limit, amount int) bool {
	r := a.Run
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.totals[limit]
	if t == nil {
		t = &total{inputs: map[string]bool{}}
		if r.totals == nil {
			r.totals = map[Limit]*total{}
		}
		r.totals[limit] = t
	}
	if !t.isClosed {
		t.amount, t.inputs[a.Input] = t.amount+amount, true
	}
	return !t.isClosed && t.amount <= limit.Max
}

// Restart clears the totals, and closes the limits that were passed. It returns the inputs that counted
// toward those. Which of them were refused depended on the order of the work, so all have to be read again.
func (r *Run) Restart() map[string]bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	inputs := map[string]bool{}
	for limit, t := range r.totals {
		if t.amount > limit.Max {
			t.isClosed = true
			maps.Copy(inputs, t.inputs)
		}
		t.amount = 0
		clear(t.inputs)
	}
	return inputs
}

// HasRefused reports whether [Run.Restart] has closed any limit.
func (r *Run) HasRefused() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, t := range r.totals {
		if t.isClosed {
			return true
		}
	}
	return false
}

// A Counter counts one piece of work toward a limit of the run. The zero Counter never refuses.
type Counter struct {
	account Account
	limit   Limit
	left    int
}

// Counter returns one that takes the allowance first.
func (a Account) Counter(limit Limit, allowance int) Counter { return Counter{a, limit, allowance} }

// Add reports whether the work may go on.
func (c *Counter) Add(amount int) bool {
	c.left -= amount
	if c.left >= 0 || c.account.Run == nil {
		return true
	}
	// Taking a little ahead keeps the lock out of inner loops.
	ahead := c.limit.Max / 100_000
	if !c.account.spend(c.limit, ahead-c.left) {
		return false
	}
	c.left = ahead
	return true
}
