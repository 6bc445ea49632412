package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
)

const (
	// pagedAttempts is how often a list may outlive its continue token before
	// it is asked for in one reply, which cannot expire.
	pagedAttempts = 2
	progressEvery = 500
)

// objects holds what a reader kept.
type objects[T any] map[identity]T

func (o objects[T]) identities() []identity {
	return slices.SortedFunc(maps.Keys(o), func(a, b identity) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.UID, b.UID))
	})
}

func (o objects[T]) sorted() []T {
	values := make([]T, 0, len(o))
	for _, id := range o.identities() {
		values = append(values, o[id])
	}
	return values
}

// List runs queries for one resource, one after the other, and returns what read
// keeps, sorted by namespace and name. An object that several find counts once.
// If any part fails, it returns nothing.
func List[T any](ctx context.Context, c *Client, queries []Query, params ListParams, read Reader[T]) ([]T, error) {
	return listAll(ctx, c, queries, params, read, func(error) bool { return false })
}

// ListIfAllowed is [List] for what a run can do without. It passes over the
// queries that the server forbids or does not serve, and says so once.
func ListIfAllowed[T any](ctx context.Context, c *Client, queries []Query, params ListParams, read Reader[T]) ([]T, error) {
	told := false
	return listAll(ctx, c, queries, params, read, func(err error) bool {
		isRefused := apierrors.IsForbidden(err) || apierrors.IsNotFound(err)
		if isRefused && !told {
			told = true
			c.Notify(fmt.Sprintf("going on without %s: %s", queries[0].Resource, reason(err)))
		}
		return isRefused
	})
}

func listAll[T any](ctx context.Context, c *Client, queries []Query, params ListParams, read Reader[T], passOver func(error) bool) ([]T, error) {
	lister := lister[T]{client: c, params: params, read: read}
	if params.Progress != nil {
		defer params.Progress(0)
	}
	all := objects[T]{}
	for _, query := range queries {
		found, err := lister.listFiltered(ctx, query)
		if err != nil && !passOver(err) {
			return nil, c.failure(ctx, query.Namespace, err)
		}
		for id, value := range found {
			id.UID = "" // a pod that was replaced between two queries is still one pod
			all[id] = value
		}
	}
	return all.sorted(), nil
}

type lister[T any] struct {
	client *Client
	params ListParams
	read   Reader[T]

	received int
	// ownFields is set once the server has refused the field selector.
	ownFields fields.Selector
}

// listFiltered lists, and applies the field selector itself where the server
// cannot. For pods it is a mistake in the selector: their fields are fixed.
func (l *lister[T]) listFiltered(ctx context.Context, query Query) (objects[T], error) {
	if l.ownFields == nil {
		found, _, err := l.list(ctx, query)
		if !apierrors.IsBadRequest(err) || query.Fields == "" || query.Resource == Pods {
			return found, err
		}
		l.client.Notify(fmt.Sprintf("the server cannot select %s by %s (%s), so all are listed and filtered here", query.Resource, query.Fields, reason(err)))
		if l.ownFields, err = fields.ParseSelector(query.Fields); err != nil {
			return nil, err
		}
	}
	query.Fields = ""
	found, _, err := l.list(ctx, query)
	return found, err
}

// list returns one consistent state and its resource version. When a continue
// token expires it starts again, since the rest would be of another state.
func (l *lister[T]) list(ctx context.Context, query Query) (objects[T], string, error) {
	found, token, attempt := objects[T]{}, "", 1
	for {
		meta, err := l.page(ctx, query, token, attempt <= pagedAttempts, found)
		switch {
		case isExpired(err) && token != "" && attempt <= pagedAttempts:
			found, token, attempt = objects[T]{}, "", attempt+1
		case err != nil:
			return nil, "", err
		case meta.Continue == "":
			return found, meta.ResourceVersion, nil
		default:
			token = meta.Continue
		}
	}
}

func (l *lister[T]) page(ctx context.Context, query Query, token string, paged bool, found objects[T]) (metav1.ListMeta, error) {
	body, err := l.client.get(ctx, query.Resource.path(query.Namespace), l.params.values(query, token, paged))
	if err != nil {
		return metav1.ListMeta{}, err
	}
	defer body.Close()
	return decodeList(body, func(raw []byte) error {
		if l.received++; l.received%progressEvery == 0 && l.params.Progress != nil {
			l.params.Progress(l.received)
		}
		if l.ownFields != nil && !matchesFields(l.ownFields, raw) {
			return nil
		}
		value, keep := l.read(raw)
		if !keep {
			return nil
		}
		id, err := identify(raw)
		found[id] = value
		return err
	})
}
