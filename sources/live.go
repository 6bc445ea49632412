package sources

import (
	"cmp"
	"context"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/eksapi"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/remote/live"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
)

// A LiveScope names a Kubernetes cluster, and the part of it to read.
type LiveScope struct {
	// Kubeconfig and Context override the configuration that kubectl would use.
	Kubeconfig, Context string
	// Namespaces is empty for all of them.
	Namespaces []string
	// Selector and FieldSelector are as kubectl takes them.
	Selector, FieldSelector string
	// Notice is told, in one line, what the user should know. It may be nil.
	Notice func(line string)
}

// LiveOptions say what to list from a cluster. The zero value lists the most
// recent state of every pod that has not finished.
type LiveOptions struct {
	LiveScope
	// Resources are names such as "rollouts.argoproj.io". The default is "pods".
	Resources []string
	// GapsOnly asks only for the pods that a profile may match and that are not on Fargate.
	GapsOnly bool

	// PageSize is 500 if it is zero.
	PageSize int
	// Cached takes any state that the server has at hand, in one reply.
	Cached bool
	// ResourceVersion asks for a state that is "NotOlderThan" it (the default) or
	// "Exact", as ResourceVersionMatch says.
	ResourceVersion, ResourceVersionMatch string
	// Progress is told now and then how many objects of a list have arrived, and
	// 0 when the list is over. It may be nil.
	Progress func(count int)
}

func (s *LiveScope) scope() live.Scope {
	return live.Scope{Namespaces: s.Namespaces, Labels: s.Selector, Fields: s.FieldSelector}
}

func (s *LiveScope) connect() (*live.Client, error) {
	client, err := live.Connect(s.Kubeconfig, s.Context)
	if err == nil {
		client.Notice = s.Notice
	}
	return client, err
}

func (o *LiveOptions) params() live.ListParams {
	return live.ListParams{PageSize: o.PageSize, Cached: o.Cached, Version: o.ResourceVersion, Match: o.ResourceVersionMatch, Progress: o.Progress}
}

// validate makes no request. No options at all are valid.
func (o *LiveOptions) validate() error {
	if o == nil {
		return nil
	}
	for _, name := range o.Resources {
		if err := live.ValidateResource(name); err != nil {
			return err
		}
		if o.GapsOnly && !live.IsPods(name) {
			return failure.Failf(ErrUsage, "--gaps-only cannot go with --resource %s: only a pod can be a gap", name)
		}
	}
	return cmp.Or(o.scope().Validate(), o.params().Validate())
}

// readLive lists the resources, and the storage that they need. clusters are those that they will be held against.
func readLive(ctx context.Context, opts *LiveOptions, clusters []*policy.Cluster) (all input.Result, err error) {
	client, err := opts.connect()
	if err != nil {
		return all, err
	}
	names := opts.Resources
	if len(names) == 0 {
		names = []string{"pods"}
	}
	for _, name := range names {
		resource, err := client.Find(ctx, name)
		if err != nil {
			return all, err
		}
		queries, read := opts.scope().Queries(resource), liveReader(resource)
		if opts.GapsOnly {
			queries, read = opts.scope().GapQueries(clusters), possibleGapReader(clusters)
		}
		results, err := live.List(ctx, client, queries, opts.params(), read)
		if err != nil {
			return all, err
		}
		if len(queries) == 0 {
			client.Notify("no pod was listed: no profile selects any of the namespaces asked for")
		} else if len(results) == 0 && !opts.GapsOnly {
			client.Notify("the list of " + resource.String() + " held no workload")
		}
		for _, result := range results {
			all.Add(*result)
		}
	}
	need := storageNeedOf(all.Workloads, clusters)
	storage, err := need.read(ctx, client, opts.params())
	all.Objects = append(all.Objects, storage...)
	return all, err
}

func liveReader(resource live.Resource) live.Reader[*input.Result] {
	return func(raw []byte) (*input.Result, bool) {
		var result input.Result
		if resource == live.Pods {
			result = manifest.ReadPod(raw, nil)
		} else {
			result = readLiveObject(resource, raw)
		}
		return &result, len(result.Workloads)+len(result.Problems) > 0
	}
}

func readLiveObject(resource live.Resource, raw []byte) (result input.Result) {
	documents, err := yamljson.ParseJSON(filetext.NewSource("", raw))
	if err != nil {
		result.Invalidf(nil, "leave it out with --selector", "an object among %s cannot be read: %v", resource, err)
		return result
	}
	// It is in no file, and its text, which may hold secrets, belongs in no report.
	documents[0].Walk(func(n *doctree.Node) { n.Span = filetext.Span{} })
	// The items of a built-in list do not say what they are.
	root := documents[0].With(doctree.NewString(resource.Kind, filetext.Span{}), "kind").With(doctree.NewString(resource.APIVersion(), filetext.Span{}), "apiVersion")
	result, _ = manifest.Read(input.Document{Root: root, Context: input.Context{FromCluster: true}})
	return result
}

// possibleGapReader does the part of the filtering that a server cannot: wildcards and exemptions.
func possibleGapReader(clusters []*policy.Cluster) live.Reader[*input.Result] {
	return func(raw []byte) (*input.Result, bool) {
		result := manifest.ReadPod(raw, nil)
		return &result, len(result.Problems) > 0 || slices.ContainsFunc(clusters, func(c *policy.Cluster) bool {
			return c.Place(result.Workloads[0]).Class != policy.Unmatched
		})
	}
}

func (o *Options) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.Timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, o.Timeout)
}

func fetchProfiles(ctx context.Context, opts *Options) ([]*policy.Profile, error) {
	if opts.EKS.Cluster == "" {
		return nil, nil
	}
	ctx, cancel := opts.withTimeout(ctx)
	defer cancel()
	return eksapi.Fetch(ctx, eksapi.Options(opts.EKS))
}

// listLive returns the pods of the live cluster, if the options ask for them. The groupings are those of the sides.
func listLive(ctx context.Context, opts *Options, groupings ...*group.Grouping) (input.Result, error) {
	if opts.Live == nil {
		return input.Result{}, nil
	}
	var clusters []*policy.Cluster
	for _, g := range groupings {
		if g == nil {
			continue
		}
		for _, c := range g.LiveCandidates() {
			clusters = append(clusters, c.Cluster)
		}
	}
	ctx, cancel := opts.withTimeout(ctx)
	defer cancel()
	return readLive(ctx, opts.Live, clusters)
}
