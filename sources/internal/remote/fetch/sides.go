package fetch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// callers remembers what the working tree fetched for each [remote.Source.Caller]. A caller
// has several sources if it is read for several environments.
type callers struct {
	mu sync.Mutex
	// names holds the name in the tree of each source, which is empty for one that failed.
	names map[string]map[remote.Source]string
}

func (c *callers) add(source remote.Source, name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.names == nil {
		c.names = map[string]map[remote.Source]string{}
	}
	if c.names[source.Caller] == nil {
		c.names[source.Caller] = map[remote.Source]string{}
	}
	c.names[source.Caller][source] = name
}

// replacements returns the names of what the caller of a source asks for in its place, in order.
// There are none if it still asks for that source.
func (c *callers) replacements(source remote.Source) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	names := c.names[source.Caller]
	if _, isUnchanged := names[source]; isUnchanged {
		return nil
	}
	return slices.Sorted(maps.Values(names))
}

// ForWorkingTree returns the function with which the inputs are read as they are.
func (f *Fetcher) ForWorkingTree(ctx context.Context) remote.Func {
	return func(source remote.Source) (remote.Fetched, error) {
		fetched, err := f.Fetch(ctx, source)
		if source.Caller != "" {
			f.callers.add(source, fetched.Name)
		}
		return fetched, err
	}
}

// ForBase returns the function for the side before a change, which is read second. If a change takes a module
// from version 1 to version 2 and only one of them can be had, the difference must not count as the change's doing.
func (f *Fetcher) ForBase(ctx context.Context) remote.Func {
	return func(source remote.Source) (remote.Fetched, error) {
		newer := f.callers.replacements(source)
		if slices.Contains(newer, "") {
			return remote.Fetched{}, remote.ErrSkipped
		}
		fetched, err := f.Fetch(ctx, source)
		if failed, ok := errors.AsType[*remote.Error](err); ok && len(newer) > 0 {
			own := *failed // other callers share the error
			own.Newer = newer[0]
			return fetched, &own
		}
		return fetched, err
	}
}
