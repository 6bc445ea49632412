package remote

import (
	"errors"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// A Func fetches a source. It is safe for concurrent use, and fetches a source once however
// often it is asked. Its error is an [*Error], or [ErrSkipped].
type Func func(Source) (Fetched, error)

// Fetched is a source that is at hand.
type Fetched struct {
	// Name is that of its directory or file in the tree.
	Name string
	// HasStaleDigest is set for a chart that differs from its digest in index.yaml.
	HasStaleDigest bool
}

// Warnings returns what the user should know of a source that was fetched all the same.
func (f Fetched) Warnings(source Source, at policy.Locator) []*policy.Doubt {
	if !f.HasStaleDigest {
		return nil
	}
	return []*policy.Doubt{{
		Kind: policy.StaleDigest, Ref: source.String(), Origin: at,
		Cause:  source.String() + " differs from its digest in index.yaml",
		Remedy: "ask its publisher whether it was replaced",
	}}
}

var (
	// ErrDigest is the reason for a source that is not what its digest says.
	ErrDigest = errors.New("its digest does not match")
	// ErrSkipped tells a reader of the base to go on as it would without --fetch, since the working tree failed
	// to fetch what the same caller asks for. What only the base held would otherwise seem to have been removed.
	ErrSkipped = errors.New("its newer version was not fetched")
)

// An Error says why a source was not fetched.
type Error struct {
	Source Source
	Reason error
	// Remedy is empty if there is none but to check the source in some other way.
	Remedy string
	// IsOutage is set if the server kept failing or did not answer, so that a later run may get the source.
	IsOutage bool
	// Newer is set only in the base. It is the name in the tree of what the working tree fetched for the same caller.
	Newer string
}

func (e *Error) Error() string {
	return e.Source.String() + " was not fetched: " + failure.OneLine(Redact(e.Reason.Error()))
}

func (e *Error) Unwrap() error { return e.Reason }

// Newer returns [Error.Newer], or "" for any other error.
func Newer(err error) string {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Newer
	}
	return ""
}

// Report returns the doubt that stands for a source which a [Func] failed to give. A wrong digest
// or a limit is a problem instead, which is added to problems. otherwise is the remedy that needs no fetching.
func Report(err error, at policy.Locator, otherwise string, problems *[]policy.Problem) *policy.Doubt {
	if _, isPast := errors.AsType[limits.Limit](err); isPast {
		*problems = append(*problems, policy.Problem{Kind: policy.PastLimit, Message: err.Error(), Fix: otherwise, Origin: at})
		return policy.Malformed
	}
	if errors.Is(err, ErrDigest) {
		const fix = "ask its publisher whether it was replaced, and use it only then"
		*problems = append(*problems, policy.Problem{Kind: policy.FetchFailed, Message: err.Error(), Fix: fix, Origin: at})
		return policy.Malformed
	}
	why := &policy.Doubt{Kind: policy.FetchFailed, Cause: err.Error(), Remedy: otherwise, Origin: at, Missing: err.Error()}
	if failed, ok := errors.AsType[*Error](err); ok {
		why.Ref = failed.Source.String()
		if failed.IsOutage {
			why.Kind = policy.Unreachable
		}
		if failed.Remedy != "" {
			why.Remedy = failed.Remedy + ", or " + otherwise
		}
	}
	return why
}
