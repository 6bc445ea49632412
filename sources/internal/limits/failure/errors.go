// Package failure holds the errors that end a run, and words other failures for the user.
package failure

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/fargatelint/fargatelint/policy"
)

// The kinds of failure that end a run. A malformed input is not among them: it
// is a [policy.Problem], and the other inputs are still checked.
var (
	ErrUsage       = errors.New("bad usage")
	ErrMissing     = errors.New("missing input")
	ErrUnavailable = errors.New("service unavailable")
)

// ErrOutside is what a file system gives for a path that leaves the repository.
var ErrOutside = errors.New("it is outside the repository")

type failure struct {
	kind    error
	message string
}

func (f failure) Error() string { return f.message }
func (f failure) Unwrap() error { return f.kind }

// Failf returns an error of the given kind, whose text is one line for the user.
func Failf(kind error, format string, args ...any) error {
	return failure{kind, fmt.Sprintf(format, args...)}
}

// Crash makes a finding of a panic, so that the other inputs are still checked.
func Crash(at policy.Location, cause any) policy.Problem {
	return policy.Problem{
		Message: fmt.Sprintf("fargatelint failed on this input: %v", cause),
		Fix:     "report this bug, and meanwhile leave the input out with --exclude", Origin: at,
	}
}

// Unreadable says why a file or directory could not be opened.
func Unreadable(name string, err error) *policy.Doubt {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	remedy := "make it readable, or leave it out with --exclude"
	if errors.Is(err, ErrOutside) {
		remedy = "name its target on the command line, or leave it out with --exclude"
	}
	return &policy.Doubt{
		Kind: policy.Unreadable, Ref: name,
		Cause: name + " cannot be read: " + err.Error(), Remedy: remedy, Origin: policy.Location{File: name, Line: 1, Column: 1},
	}
}
