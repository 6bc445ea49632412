package live

import (
	"context"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
)

// An update is one piece of news from the stream of one query.
type update[T any] struct {
	stream int
	kind   updateKind
	kept   objects[T] // listed, changed
	id     identity   // changed: the object, which is gone unless it is in kept
	err    error      // failed
}

type updateKind int

const (
	listed    updateKind = iota // kept is the whole state
	changed                     // one object came, changed or went
	following                   // a watch has begun
	failed                      // a list or watch could not be made
)

// A stream follows one query with client-go's reflector, which resumes from the
// last event or bookmark, lists again when it cannot, and backs off. The stream
// is both its source and its store, and passes on all that it learns.
type stream[T any] struct {
	index  int
	query  Query
	pause  time.Duration
	lister lister[T]
	send   func(update[T])
	// endedInError is set if the last watch was accepted, and then ended by an error event.
	endedInError atomic.Bool
}

func (s *stream[T]) run(ctx context.Context) {
	backoff := &wait.Backoff{Duration: s.pause / 2, Factor: 2, Jitter: 0.5, Cap: 8 * s.pause, Steps: math.MaxInt32}
	source := cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{ListWithContextFunc: s.list, WatchFuncWithContext: s.watch}, s)
	cache.NewReflectorWithOptions(source, nil, s, cache.ReflectorOptions{Name: s.query.Resource.String(), Backoff: backoff}).RunWithContext(ctx)
}

// IsWatchListSemanticsUnSupported makes the reflector list, which is paged and
// works on every server, rather than have the state sent as events.
func (*stream[T]) IsWatchListSemanticsUnSupported() bool { return true }

// A state carries a whole list through the reflector as its only item.
type state[T any] struct {
	metav1.TypeMeta
	kept objects[T]
}

// DeepCopyObject implements [runtime.Object]. A state is never changed.
func (s *state[T]) DeepCopyObject() runtime.Object { return s }

// list ignores the version that the reflector suggests, which is an earlier one.
func (s *stream[T]) list(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	kept, version, err := s.lister.list(ctx, s.query)
	// From here on the reflector retries, so that each refusal is reported.
	s.lister.params, s.lister.client = ListParams{}, s.lister.client.withoutRetries()
	if err != nil {
		s.fail(ctx, err)
		return nil, err
	}
	return &metainternalversion.List{ListMeta: metav1.ListMeta{ResourceVersion: version}, Items: []runtime.Object{&state[T]{kept: kept}}}, nil
}

func (s *stream[T]) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.LabelSelector, options.FieldSelector = s.query.Labels, s.query.Fields
	events, err := dynamic.New(s.lister.client.rest).Resource(s.query.Resource.id).Namespace(s.query.Namespace).Watch(ctx, options)
	if _, streaming := events.(*watch.StreamWatcher); err == nil && !streaming {
		// client-go answers a dropped connection with a watch that is already over.
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		if !isExpired(err) {
			s.fail(ctx, err)
		}
		return nil, err
	}
	passed := make(chan watch.Event)
	proxy := watch.NewProxyWatcher(passed)
	go s.relay(ctx, events, passed, proxy.StopChan())
	return proxy, nil
}

// relay passes events on to the reflector, which would keep an error among them to itself.
func (s *stream[T]) relay(ctx context.Context, events watch.Interface, passed chan<- watch.Event, stopped <-chan struct{}) {
	defer close(passed)
	defer events.Stop()
	// A server may accept every watch and then refuse it in the first event.
	// After one such, the next counts only once it has an event or has lasted.
	var lasted <-chan time.Time
	begin := sync.OnceFunc(func() { s.send(update[T]{stream: s.index, kind: following}) })
	if s.endedInError.Swap(false) {
		lasted = time.After(2 * s.pause)
	} else {
		begin()
	}
	for {
		select {
		case <-stopped:
			return
		case <-lasted:
			begin()
		case event, open := <-events.ResultChan():
			if !open {
				return
			}
			if event.Type != watch.Error {
				begin()
			} else if err := apierrors.FromObject(event.Object); !isExpired(err) {
				s.endedInError.Store(true)
				lasted = nil
				s.fail(ctx, err)
			}
			select {
			case passed <- event:
			case <-stopped:
				return
			}
		}
	}
}

// fail reports an error, and waits for as long as the server asks.
func (s *stream[T]) fail(ctx context.Context, err error) {
	s.send(update[T]{stream: s.index, kind: failed, err: err})
	if seconds, asked := apierrors.SuggestsClientDelay(err); asked {
		select {
		case <-time.After(time.Duration(seconds) * s.pause):
		case <-ctx.Done():
		}
	}
}

// Replace implements [cache.ReflectorStore], as do the methods below.
func (s *stream[T]) Replace(items []any, _ string) error {
	s.send(update[T]{stream: s.index, kind: listed, kept: items[0].(*state[T]).kept})
	return nil
}

func (s *stream[T]) Add(object any) error    { return s.change(object, true) }
func (s *stream[T]) Update(object any) error { return s.change(object, true) }
func (s *stream[T]) Delete(object any) error { return s.change(object, false) }
func (*stream[T]) Resync() error             { return nil }

func (s *stream[T]) change(item any, exists bool) error {
	object, ok := item.(*unstructured.Unstructured)
	if !ok {
		return errNotKubernetes
	}
	news := update[T]{stream: s.index, kind: changed, id: identity{object.GetNamespace(), object.GetName(), string(object.GetUID())}}
	if exists {
		raw, err := object.MarshalJSON()
		if err != nil {
			return err
		}
		if value, keep := s.lister.read(raw); keep {
			news.kept = objects[T]{news.id: value}
		}
	}
	s.send(news)
	return nil
}
