package eksapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

func isNotFound(err error) bool {
	_, found := errors.AsType[*types.ResourceNotFoundException](err)
	return found
}

func unavailable(format string, args ...any) error {
	return failure.Failf(failure.ErrUnavailable, format, args...)
}

func credentialsFailure(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return unavailable("no AWS credentials were found before the timeout: sign in, pass --aws-profile, or raise --timeout")
	}
	// The SDK ends its search at the instance role, so that error means "nothing else was set".
	if call, ok := errors.AsType[*smithy.OperationError](err); ok && call.Service() == "ec2imds" {
		return unavailable("no AWS credentials were found: sign in, pass --aws-profile, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	// This error can quote the program's output, which holds the secret key.
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		return unavailable("the credential_process of the AWS profile gave no credentials: run it by hand to see why")
	}
	return unavailable("cannot get AWS credentials: %s", reason(err))
}

func callFailure(ctx context.Context, opts Options, err error) error {
	cluster := fmt.Sprintf("EKS cluster %q in %s", opts.Cluster, opts.Region)
	var code string
	if reply, ok := errors.AsType[smithy.APIError](err); ok {
		code = reply.ErrorCode()
	}
	switch code {
	case "ExpiredToken", "ExpiredTokenException":
		return unavailable("the AWS credentials have expired: sign in again")
	case "UnrecognizedClientException", "InvalidClientTokenId", "InvalidSignatureException":
		return unavailable("AWS does not accept the credentials: %s", reason(err))
	}
	reply, answered := errors.AsType[*smithyhttp.ResponseError](err)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return unavailable("%s did not answer in time: raise --timeout", cluster)
	case ctx.Err() != nil:
		return unavailable("interrupted while reading %s", cluster)
	case isNotFound(err):
		return unavailable("there is no %s: check --eks-cluster, --region and the account of the credentials", cluster)
	case code == "AccessDeniedException" || answered && reply.HTTPStatusCode() == http.StatusForbidden:
		return unavailable("access to %s was denied: allow eks:ListFargateProfiles and eks:DescribeFargateProfile (%s)", cluster, reason(err))
	case retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err) == aws.TrueTernary:
		return unavailable("AWS kept throttling the calls for %s: try again later, or raise AWS_MAX_ATTEMPTS", cluster)
	}
	return unavailable("cannot read %s: %s", cluster, reason(err))
}

// reason returns the part of an SDK error that tells the user something.
func reason(err error) string {
	if reply, ok := errors.AsType[smithy.APIError](err); ok {
		return failure.OneLine(reply.ErrorCode() + ": " + reply.ErrorMessage())
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return failure.OneLine(request.Err.Error())
	}
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return fmt.Sprintf("the reply, with HTTP status %d, is not that of the EKS API", reply.HTTPStatusCode())
	}
	return failure.OneLine(err.Error())
}
