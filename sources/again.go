package sources

import (
	"context"
	"maps"
	"reflect"
	"sync"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// Edited returns the inputs as they would be if some files had other contents, also where they are
// read through a link. Its keys are names as in [policy.Location]. It writes nothing, and reads again
// only the inputs that use those files.
func (in Inputs) Edited(ctx context.Context, files map[string][]byte) (Inputs, error) {
	edits := maps.Clone(files)
	for link, target := range in.head.links() {
		if text, isEdited := files[target]; isEdited {
			edits[link] = text
		}
	}
	return in.again(ctx, in.head.over(in.head.files.Edited(edits)))
}

// Under returns the working tree as other options have it read, with no base. The
// directories, standard input, and what AWS and the cluster gave, are as they were.
func (in Inputs) Under(ctx context.Context, opts Options) (Inputs, error) {
	opts.Dir, opts.Root = in.head.opts.Dir, in.head.opts.Root
	if len(opts.Paths) == 0 {
		opts.Paths = []string{"."}
	}
	// A Terraform root looks at its neighbours, so the paths decide more than whether it is read.
	readsAlike := differOnlyInPaths(opts, in.head.opts)
	head := in.head.over(in.head.files.Without(func(kind input.UnitKind) bool { return !readsAlike || kind == input.RootUnit }))
	head.opts = opts
	head.links = sync.OnceValue(head.findLinks)
	in.Before, in.base, in.uncompared = nil, nil, nil
	return in.again(ctx, head)
}

func differOnlyInPaths(a, b Options) bool {
	a.Paths, a.Exclude, a.Cluster = b.Paths, b.Exclude, b.Cluster
	return reflect.DeepEqual(a, b)
}

// WithoutDefaults returns the working tree as it would be if no variable of a Terraform root had a default, with no base.
// What differs rests on a default, which a pipeline may overrule with -var.
func (in Inputs) WithoutDefaults(ctx context.Context) (Inputs, error) {
	head := in.head.over(in.head.files.Without(func(kind input.UnitKind) bool { return kind == input.RootUnit }))
	head.withoutDefaults = true
	in.Before, in.base, in.uncompared = nil, nil, nil
	return in.again(ctx, head)
}

func (in Inputs) again(ctx context.Context, head *side) (Inputs, error) {
	in.head = head
	if err := head.read(ctx); err != nil {
		return Inputs{}, err
	}
	clusters := head.group(in.liveProfiles, in.base)
	if err := clusters.Validate(); err != nil {
		return Inputs{}, err
	}
	in.After = in.after(clusters)
	return in, nil
}

// WithProfiles returns the inputs as they are in Before, and in After as they would be
// if each cluster had other profiles. Nothing is read again, and no workload changes its cluster.
func (in Inputs) WithProfiles(profilesOf func(*policy.Cluster) []*policy.Profile) Inputs {
	clusters := in.head.group(in.liveProfiles, in.base)
	asRead := in.After
	in.profilesOf = profilesOf
	in.Before, in.After = asRead, in.after(clusters)
	return in
}
