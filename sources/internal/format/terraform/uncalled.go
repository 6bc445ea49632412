package terraform

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// doubtUncalled marks what a reusable module deploys, if it was evaluated as a root and took a default.
// Its callers are out of sight, and may give other values. Its clusters and profiles stay
// certain, since a doubt there would leave every placement open.
func (r *root) doubtUncalled() {
	// Many real roots have neither a provider nor a backend, so its place must say so too.
	isReusable := slices.Contains(strings.Split(path.Dir(r.Dir), "/"), "modules") && r.hasNoSetUp
	if !isReusable || !r.tookDefault || r.tookSetting {
		return
	}
	why := &policy.Doubt{
		Kind: policy.MayNotExist, Ref: r.Dir,
		Cause: "nothing calls the module " + r.Dir + ", so its variables have their defaults", Remedy: "check it with its caller, or pass --var-file",
	}
	for i := range r.Resources {
		if resource := &r.Resources[i]; !strings.HasPrefix(resource.Type, "aws") || strings.HasSuffix(resource.Type, "_eks_addon") {
			resource.Uncertain = cmp.Or(resource.Uncertain, why)
		}
	}
}
