package eksapi

import (
	"context"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/smithy-go/logging"
	"golang.org/x/sync/errgroup"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// parallelDescribes covers a default quota of profiles in two rounds, well
// under the rate at which EKS throttles.
const parallelDescribes = 5

// Options name a cluster. Region and Profile override the SDK's default configuration.
type Options struct{ Cluster, Region, Profile string }

// Fetch returns every profile of a cluster, whatever its status, sorted by name.
func Fetch(ctx context.Context, opts Options) ([]*policy.Profile, error) {
	cfg, err := config.LoadDefaultConfig(ctx,
		config.WithRegion(opts.Region), config.WithSharedConfigProfile(opts.Profile), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, failure.Failf(failure.ErrUsage, "cannot load the AWS configuration: %s", failure.OneLine(err.Error()))
	}
	if cfg.Region == "" {
		return nil, failure.Failf(failure.ErrUsage, "no AWS region is set for cluster %q: pass --region, or set AWS_REGION", opts.Cluster)
	}
	opts.Region = cfg.Region
	// Asked for first, because within a call this failure has no type of its own.
	if _, err := cfg.Credentials.Retrieve(ctx); err != nil {
		return nil, credentialsFailure(ctx, err)
	}
	profiles, err := fetchAll(ctx, eks.NewFromConfig(cfg), opts.Cluster)
	if err != nil {
		return nil, callFailure(ctx, opts, err)
	}
	return profiles, nil
}

func fetchAll(ctx context.Context, client *eks.Client, cluster string) ([]*policy.Profile, error) {
	var names []string
	pages := eks.NewListFargateProfilesPaginator(client, &eks.ListFargateProfilesInput{ClusterName: &cluster})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		names = append(names, page.FargateProfileNames...)
	}
	slices.Sort(names)
	names = slices.Compact(names)

	profiles := make([]*policy.Profile, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelDescribes)
	for i, name := range names {
		group.Go(func() error {
			reply, err := client.DescribeFargateProfile(ctx, &eks.DescribeFargateProfileInput{ClusterName: &cluster, FargateProfileName: &name})
			switch {
			case isNotFound(err):
				return nil // deleted since the list
			case err != nil:
				return err
			case reply.FargateProfile == nil:
				return errors.New("the description of profile " + name + " is empty")
			}
			profiles[i] = convert(name, reply.FargateProfile)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(profiles, func(p *policy.Profile) bool { return p == nil }), nil
}

func convert(name string, from *types.FargateProfile) *policy.Profile {
	subnets := &doctree.Node{Kind: doctree.List}
	for _, subnet := range from.Subnets {
		subnets.Children = append(subnets.Children, doctree.NewString(subnet, filetext.Span{}))
	}
	profile := &policy.Profile{
		Name:     policy.Known(name),
		Status:   string(from.Status),
		Settings: input.ProfileSettings(doctree.NewString(aws.ToString(from.PodExecutionRoleArn), filetext.Span{}), subnets),
	}
	for _, selector := range from.Selectors {
		var labels policy.Labels
		for key, value := range selector.Labels {
			labels.Items = append(labels.Items, policy.Label{Key: policy.Known(key), Value: policy.Known(value)})
		}
		input.SortLabels(labels.Items)
		profile.Selectors = append(profile.Selectors, policy.Selector{Namespace: policy.Known(aws.ToString(selector.Namespace)), Labels: labels})
	}
	return profile
}
