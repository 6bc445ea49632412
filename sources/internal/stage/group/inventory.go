package group

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// A builder fills an inventory, part by part.
type builder struct {
	*assignment
	inventory *policy.Inventory
	tree      *filetext.Tree
	// problems holds the index of each, since a module or a base that many share is reported once.
	problems map[[2]string]int
	// unparsed are the malformed files that something deploys to Fargate.
	unparsed []string
}

// Inventory gives the clusters their workloads and objects. It may be called once.
func (g *Grouping) Inventory(tree *filetext.Tree, live input.Result) *policy.Inventory {
	chosen := g.clusters
	if g.opts.Cluster != "" {
		chosen = named(g.clusters, g.opts.Cluster)
	}
	b := builder{
		assignment: newAssignment(g.clusters, chosen, g.foreign, !g.opts.givesProfiles()), tree: tree, problems: map[[2]string]int{},
		inventory: &policy.Inventory{Ignores: tree.Ignores(), Problems: g.problems},
	}
	projects := g.findProjects()
	for _, sc := range g.scopes {
		for _, u := range sc.Units {
			for _, problem := range u.RootProblems {
				if g.opts.FargateOnly || sc.Configured != nil && sc.Configured.FargateOnly {
					problem.Unrelated = policy.No
				}
				b.addProblem(problem)
			}
			for _, p := range u.Parts {
				c := b.choose(sc, u, p)
				owners := b.referredTo(u, p.In, c.owners)
				if why := b.otherDestination(p.Target); why != nil && sc.Configured == nil {
					doubt(&p.Result, why)
				}
				for _, w := range p.Workloads {
					if w.AssignedBy = c.by; c.by == input.ByDirectory && w.Uncertain == nil && !w.FromCluster {
						w.Uncertain = missingEnvironment(u.Dir(), owners)
					}
				}
				// Pods that exist are those of the cluster that the user asks AWS about.
				if g.opts.EKSCluster != "" && slices.ContainsFunc(p.Workloads, (*policy.Workload).Observed) {
					if asked := named(owners, g.opts.EKSCluster); asked != nil {
						owners = asked
					}
				}
				isNamed := u.BearsOnFargate || sc.Named[u.Name]
				b.add(u, p, owners, sc.Namespace, isNamed, !isNamed && projects.isApart(u.Dir(), c.shared, owners))
				for i := 0; i < len(owners) && slices.ContainsFunc(p.Workloads, isDeclared); i++ {
					owners[i].WorkloadsIn = append(owners[i].WorkloadsIn, u.Name)
				}
			}
		}
	}
	b.add(nil, &read.Part{Result: live}, g.liveCandidates(), g.scopes[len(g.scopes)-1].Namespace, true, false)
	deployed := workspace.SetOf(b.unparsed)
	for i, problem := range b.inventory.Problems {
		if deployed[policy.Locate(problem.Origin).File] {
			b.inventory.Problems[i].Unrelated = policy.No
		}
	}
	for _, c := range chosen {
		if c.tried != nil {
			c.Profiles = c.tried
		}
		for _, u := range c.units {
			c.DeclaredIn = append(c.DeclaredIn, g.opts.Title(u.Name))
		}
		c.Workloads, c.WorkloadsIn = distinct(c.Workloads), slices.Compact(c.WorkloadsIn)
		b.inventory.Clusters = append(b.inventory.Clusters, c.Cluster)
	}
	return b.inventory
}

func isDeclared(w *policy.Workload) bool { return w.Assumed == nil || !w.Assumed.Default }

// add gives a part to its owners. Its faults count if they always do, or if they could change what those run on Fargate.
func (b *builder) add(u *read.Unit, p *read.Part, owners []*cluster, namespace string, always, isOtherProject bool) {
	matters := always || !isOtherProject && slices.ContainsFunc(owners, func(c *cluster) bool { return c.mayTake(p.Namespaces, namespace) })
	for _, problem := range p.Problems {
		if !matters {
			problem.Unrelated = policy.Yes
		}
		b.addProblem(problem)
	}
	if matters {
		b.unparsed = append(b.unparsed, p.Unparsed...)
	}
	for _, w := range p.Workloads {
		w.OtherProject = isOtherProject && !w.FromCluster
	}
	if !isOtherProject {
		b.assignObjects(u, p.Objects, owners, namespace)
	}
	if b.assignWorkloads(p.Workloads, owners, namespace) {
		b.inventory.Ignores = append(b.inventory.Ignores, p.Ignores...)
		for _, why := range p.Unresolved {
			if p.Namespaces != nil && !slices.ContainsFunc(owners, func(c *cluster) bool { return c.mayTake(p.Namespaces, namespace) }) {
				why = why.Harmless()
			}
			if matters || why.IsFailedFetch() {
				b.inventory.Unresolved = append(b.inventory.Unresolved, why)
			}
		}
	}
}

func (b *builder) addProblem(problem policy.Problem) {
	if problem.Kind == policy.PastLimit || problem.Kind == policy.FetchFailed {
		problem.Unrelated = policy.No
	}
	at := policy.Locate(problem.Origin)
	key := [2]string{problem.Message, at.String()}
	if i, seen := b.problems[key]; seen {
		b.inventory.Problems[i].Unrelated = min(b.inventory.Problems[i].Unrelated, problem.Unrelated)
		return
	}
	problem.Digest = b.tree.Digest(at.File)
	b.problems[key], b.inventory.Problems = len(b.inventory.Problems), append(b.inventory.Problems, problem)
}

// mayTake reports whether a workload in one of the namespaces of a [read.Part] could matter to Fargate here.
func (c *cluster) mayTake(namespaces []policy.Value, assumed string) bool {
	if c.FargateOnly {
		return true
	}
	for _, profile := range slices.Concat(c.Profiles, c.tried) {
		for _, selector := range profile.Selectors {
			if namespaces == nil || slices.ContainsFunc(namespaces, func(namespace policy.Value) bool {
				if namespace.Is("") {
					namespace = policy.Known(assumed)
				}
				return policy.MatchValue(selector.Namespace, namespace) != policy.No
			}) {
				return true
			}
		}
	}
	return false
}
