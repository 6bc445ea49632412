package live

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

// deniedAttempts is how often in a row a running watch may be denied. Once is
// normal: a token expires, or a server starts before it has read its roles.
const deniedAttempts = 5

// Watch follows the queries until ctx ends, and returns the objects that read
// keeps at that time. It calls report whenever one joins or leaves them, at first
// for all that there are. It rides out a lost connection, but returns an error if
// it ends without one, since what it knows may then be out of date.
func Watch[T any](ctx context.Context, c *Client, queries []Query, params WatchParams, read Reader[T], report func(value T, present bool)) ([]T, error) {
	ctx, cancel := context.WithCancel(ctx)
	var reading sync.Mutex
	defer func() {
		// The streams are not waited for, as one may be stuck in a credential plugin.
		reading.Lock()
		defer reading.Unlock()
		cancel()
	}()
	w := watcher[T]{client: c, queries: queries, report: report, streams: make([]streamState[T], len(queries)), all: objects[T]{}}
	w.read = func(raw []byte) (value T, keep bool) {
		reading.Lock()
		defer reading.Unlock()
		if ctx.Err() != nil {
			return value, false
		}
		return read(raw)
	}
	updates := make(chan update[T])
	send := func(news update[T]) {
		select {
		case updates <- news:
		case <-ctx.Done():
		}
	}
	for i, query := range queries {
		s := &stream[T]{index: i, query: query, pause: c.pause, send: send, lister: lister[T]{client: c, params: ListParams{Cached: params.Cached}, read: w.read}}
		go s.run(ctx)
	}
	return w.run(ctx, params, updates)
}

type watcher[T any] struct {
	client  *Client
	queries []Query
	read    Reader[T]
	report  func(value T, present bool)

	streams []streamState[T]
	// all is the union of the streams, from when each has been listed.
	all     objects[T]
	started bool
}

type streamState[T any] struct {
	kept     objects[T] // nil until it is listed
	followed bool       // a watch has begun at least once
	err      error      // why it is not being followed now
	denials  int
}

func (w *watcher[T]) run(ctx context.Context, params WatchParams, updates <-chan update[T]) ([]T, error) {
	for !w.start() {
		select {
		case news := <-updates:
			if err := w.apply(ctx, news); err != nil {
				return nil, err
			}
		case <-ctx.Done():
			return nil, w.client.failure(ctx, "", ctx.Err())
		}
	}
	if params.UntilEmpty && len(w.all) == 0 && !params.Cached {
		return nil, nil
	}
	var settled <-chan time.Time
	for {
		switch {
		case !params.UntilEmpty || len(w.all) > 0:
			settled = nil
		case settled == nil:
			settled = time.After(2 * w.client.pause)
		}
		select {
		case news := <-updates:
			if err := w.apply(ctx, news); err != nil {
				return nil, err
			}
		case <-settled:
			settled = nil
			if w.confirmEmpty(ctx) {
				return nil, nil
			}
		case <-ctx.Done():
			return w.end(ctx, params)
		}
	}
}

// confirmEmpty asks for the most recent state. The streams are no proof: one may
// lag, and between a pod's deletion and its replacement there is no pod.
func (w *watcher[T]) confirmEmpty(ctx context.Context) bool {
	found, err := List(ctx, w.client, w.queries, ListParams{}, w.read)
	return err == nil && len(found) == 0 && ctx.Err() == nil
}

func (w *watcher[T]) end(ctx context.Context, params WatchParams) ([]T, error) {
	if err := w.outage(); err != nil {
		return nil, unavailable("the watch ended while the Kubernetes API server at %s could not be read: %s", w.client.server, reason(err))
	}
	// A server under load holds a request in a queue before it refuses it.
	if errors.Is(ctx.Err(), context.DeadlineExceeded) && slices.ContainsFunc(w.streams, func(s streamState[T]) bool { return !s.followed }) {
		return nil, unavailable("the watch ended before the Kubernetes API server at %s had accepted it: raise --timeout", w.client.server)
	}
	if params.UntilEmpty && len(w.all) == 0 {
		return nil, unavailable("the watch ended before the Kubernetes API server at %s had confirmed that nothing remains", w.client.server)
	}
	return w.all.sorted(), nil
}

func (w *watcher[T]) outage() error {
	for _, s := range w.streams {
		if s.err != nil {
			return s.err
		}
	}
	return nil
}

// start reports the first state, in order, once it is whole.
func (w *watcher[T]) start() bool {
	if slices.ContainsFunc(w.streams, func(s streamState[T]) bool { return s.kept == nil }) {
		return false
	}
	w.started = true
	first := objects[T]{}
	for _, s := range w.streams {
		maps.Copy(first, s.kept)
	}
	w.reconcile(first.identities()...)
	return true
}

// apply takes in one update. It returns an error if the watch cannot go on.
func (w *watcher[T]) apply(ctx context.Context, news update[T]) error {
	if ctx.Err() != nil {
		return nil // what was cut short is not news
	}
	s := &w.streams[news.stream]
	switch news.kind {
	case listed:
		before := s.kept
		s.kept = news.kept
		w.reconcile(append(news.kept.identities(), before.identities()...)...)
	case changed:
		delete(s.kept, news.id)
		maps.Copy(s.kept, news.kept)
		w.reconcile(news.id)
	case following:
		wasLost := s.err != nil
		s.followed, s.err, s.denials = true, nil, 0
		if wasLost && w.outage() == nil {
			w.client.Notify("following the cluster again")
		}
	case failed:
		if s.denials++; !isDenied(news.err) {
			s.denials = 0
		}
		if s.kept == nil || !s.followed && s.denials > 0 || s.denials >= deniedAttempts {
			return w.client.failure(ctx, w.queries[news.stream].Namespace, news.err)
		}
		if w.outage() == nil {
			w.client.Notify("lost the Kubernetes API server, and will keep trying: " + reason(news.err))
		}
		s.err = news.err
	}
	return nil
}

// reconcile brings the union up to date for some objects, and reports changes.
func (w *watcher[T]) reconcile(ids ...identity) {
	if !w.started {
		return
	}
	for _, id := range ids {
		last, was := w.all[id]
		delete(w.all, id)
		for _, s := range w.streams {
			if value, found := s.kept[id]; found {
				w.all[id], last = value, value
			}
		}
		if _, is := w.all[id]; is != was {
			w.report(last, is)
		}
	}
}
