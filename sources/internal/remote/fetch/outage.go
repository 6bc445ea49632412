package fetch

import (
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/fargatelint/fargatelint/sources/internal/remote/fetch/guard"
)

// retries tries five more times, as Helm does. The waits add up to about three seconds, unless Retry-After asks for more.
var retries = &retry.GenericPolicy{
	Retryable: func(response *http.Response, err error) (bool, error) {
		if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
			return false, nil // it has been waited for long enough
		}
		return retry.DefaultPredicate(response, err)
	},
	Backoff: retry.ExponentialBackoff(100*time.Millisecond, 2, 0.1), MaxWait: 3 * time.Second, MaxRetry: 5,
}

func withRetries(transport http.RoundTripper) http.RoundTripper {
	return &retry.Transport{Base: transport, Policy: func() retry.Policy { return retries }}
}

// retried applies the same policy to work that makes its own requests, and fails with a [statusError].
func (j job) retried(do func() error) error {
	for attempt := 0; ; attempt++ {
		err := do()
		status, isStatus := errors.AsType[statusError](err)
		if !isStatus {
			return err
		}
		wait, _ := retries.Retry(attempt, &http.Response{StatusCode: int(status)}, nil) // it only passes on an error that it is given
		if wait < 0 {
			return err
		}
		select {
		case <-time.After(wait):
		case <-j.ctx.Done():
			return err
		}
	}
}

// An outage is a failure to reach a server, where no type of the standard library says so.
type outage struct{ error }

// isOutage reports whether a download failed because its server is down, busy or out of reach. A
// source that is missing or denied is no outage, and nor is a host that does not exist or a bad certificate.
func isOutage(err error) bool {
	if _, isRefused := errors.AsType[*guard.Refusal](err); isRefused {
		return false
	}
	if status, ok := errors.AsType[statusError](err); ok {
		return isBusy(int(status))
	}
	if status, ok := errors.AsType[guard.ProxyStatus](err); ok {
		return isBusy(int(status))
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Op == "dial" || network.Op == "read" || network.Op == "write" // the others are alerts of TLS
	}
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		return true
	}
	_, isMarked := errors.AsType[outage](err)
	return isMarked
}

func isBusy(status int) bool {
	isRetried, _ := retry.DefaultPredicate(&http.Response{StatusCode: status}, nil) // it only passes on an error that it is given
	return isRetried
}

// cutOff marks the error of a reply that ended too early. An archive that does so gives the same error, and is no outage.
func cutOff(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return outage{errors.New("the server closed the connection before its reply was complete")}
	}
	return err
}
