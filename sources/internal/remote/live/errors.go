package live

import (
	"context"
	"errors"
	"io"
	"net/url"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

var errNotKubernetes = errors.New("the reply is not that of a Kubernetes API server")

func unavailable(format string, args ...any) error {
	return failure.Failf(failure.ErrUnavailable, format, args...)
}

func isExpired(err error) bool { return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) }
func isDenied(err error) bool  { return apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) }

// failure words, in one line, the error of a request that went to a namespace
// or, if that is empty, to all of them.
func (c *Client) failure(ctx context.Context, namespace string, err error) error {
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return unavailable("the Kubernetes API server at %s did not finish answering in time: raise --timeout", c.server)
	case ctx.Err() != nil:
		return unavailable("interrupted before the Kubernetes API server at %s had answered in full", c.server)
	case apierrors.IsUnauthorized(err):
		return unavailable("the Kubernetes API server at %s does not accept the credentials, which may have expired: sign in again", c.server)
	case apierrors.IsForbidden(err) && namespace == "":
		return unavailable("%s: grant it, or name the namespaces that you may read with --live-namespace", reason(err))
	case apierrors.IsForbidden(err):
		return unavailable("%s: grant it with a Role in that namespace", reason(err))
	case apierrors.IsBadRequest(err) || apierrors.IsInvalid(err):
		return failure.Failf(failure.ErrUsage, "the Kubernetes API server refuses the query: %s", reason(err))
	case isExpired(err):
		return unavailable("the Kubernetes API server no longer holds that resource version: ask for a newer one")
	case apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge):
		return unavailable("the Kubernetes API server has not reached that resource version (%s)", reason(err))
	case strings.HasPrefix(reason(err), "getting credentials: "):
		return unavailable("the credential plugin of the kubeconfig failed: %s", strings.TrimPrefix(reason(err), "getting credentials: "))
	}
	return unavailable("cannot read from the Kubernetes API server at %s: %s", c.server, reason(err))
}

func reason(err error) string {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return "the reply was cut off"
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return failure.OneLine(err.Error())
}
