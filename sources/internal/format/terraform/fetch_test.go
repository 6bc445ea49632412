package terraform

import (
	"errors"
	"testing"
	"testing/fstest"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// The addresses are real ones, so the fetcher here is only a function that makes no request.
func TestOutageCountsIfTheModuleMayBearOnFargate(t *testing.T) {
	down := func(source remote.Source) (remote.Fetched, error) {
		return remote.Fetched{}, &remote.Error{Source: source, Reason: errors.New("it is down"), IsOutage: true}
	}
	for source, want := range map[string]policy.DoubtKind{
		"acme/dns/aws":                        policy.Unreachable,
		"terraform-aws-modules/eks/aws":       policy.Unreachable,
		"aws-ia/eks-blueprints-addons/aws":    policy.Unreachable,
		"terraform-aws-modules/vpc/aws":       policy.FetchFailed,
		"terraform-aws-modules/s3-bucket/aws": policy.FetchFailed,
	} {
		files := fstest.MapFS{"main.tf": {Data: []byte(`module "m" { source = "` + source + `" }`)}}
		root := Read(&filetext.Tree{FS: files, Fetcher: down, Run: &limits.Run{}}, []string{"."}, Options{})[0].Roots[0]
		if doubts := root.Found.Unresolved; len(doubts) != 1 || !doubts[0].Is(want) || doubts[0].Ref != source {
			t.Errorf("%s: got %+v, want one doubt of the kind %s", source, doubts, want)
		}
		if len(root.MoreProfiles) > 0 {
			t.Errorf("%s: the failure leaves room for more profiles: %s", source, root.MoreProfiles[0].Cause)
		}
	}
}
