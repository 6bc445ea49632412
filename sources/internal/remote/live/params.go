package live

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// defaultPageSize is kubectl's.
const defaultPageSize = 500

// ListParams say how fresh a list must be, and in what pieces it comes. The
// zero value asks for the most recent state, in pages.
type ListParams struct {
	PageSize int
	// Cached takes any state that the server has at hand, in one reply.
	Cached bool
	// Version is a resource version, and Match is NotOlderThan (the default) or Exact.
	Version, Match string
	// Progress is told now and then how many objects have arrived, and 0 at the end. It may be nil.
	Progress func(count int)
}

// WatchParams say how a watch starts and ends. They hold no resource version,
// so that no later list can go back to one.
type WatchParams struct {
	// Cached lets the first list take any state that the server has at hand.
	// Every later one asks for the most recent.
	Cached bool
	// UntilEmpty ends the watch once the reader keeps no object.
	UntilEmpty bool
}

// Validate refuses what the server would refuse, or silently ignore.
func (p ListParams) Validate() error {
	version, err := strconv.ParseUint(cmp.Or(p.Version, "0"), 10, 64)
	var message string
	switch {
	case p.PageSize < 0:
		message = "--page-size must be a positive number"
	case p.Cached && (p.Version != "" || p.Match != ""):
		message = "--cached takes any version, so it cannot go with --resource-version or --resource-version-match"
	case p.Cached && p.PageSize != 0:
		message = "--cached lists are not paged, so it cannot go with --page-size"
	case err != nil:
		message = "--resource-version must be a number, as in metadata.resourceVersion"
	case p.Match != "" && !p.isExact() && !strings.EqualFold(p.Match, string(metav1.ResourceVersionMatchNotOlderThan)):
		message = "--resource-version-match must be NotOlderThan or Exact"
	case p.Match != "" && p.Version == "":
		message = "--resource-version-match needs --resource-version"
	case p.isExact() && version == 0:
		message = "--resource-version-match Exact cannot go with --resource-version 0, which means any version"
	default:
		return nil
	}
	return failure.Failf(failure.ErrUsage, "%s", message)
}

func (p ListParams) isExact() bool {
	return strings.EqualFold(p.Match, string(metav1.ResourceVersionMatchExact))
}

// values returns the parameters for the page at a continue token, or the first.
func (p ListParams) values(query Query, token string, paged bool) url.Values {
	values := url.Values{"labelSelector": {query.Labels}, "fieldSelector": {query.Fields}}
	if paged && !p.Cached {
		values.Set("limit", strconv.Itoa(cmp.Or(p.PageSize, defaultPageSize)))
	}
	switch {
	case token != "":
		values.Set("continue", token) // it holds the version, and the server refuses another
	case p.Cached:
		values.Set("resourceVersion", "0")
	case p.Version != "":
		// Always sent: without it, a version means one thing with a limit and another without.
		match := metav1.ResourceVersionMatchNotOlderThan
		if p.isExact() {
			match = metav1.ResourceVersionMatchExact
		}
		values.Set("resourceVersion", p.Version)
		values.Set("resourceVersionMatch", string(match))
	}
	return values
}
