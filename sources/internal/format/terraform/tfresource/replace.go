package tfresource

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// Replace returns the snapshots, which are plans and states, after the roots
// that none of them came from. A snapshot takes over its root's directory,
// problems and claims, and points into its configuration.
func Replace(roots, snapshots []input.Root) []input.Root {
	replaced := make([]bool, len(roots))
	snapshots = slices.Clone(snapshots)
	for i, snapshot := range snapshots {
		source := sourceOf(snapshot, roots)
		if source < 0 {
			continue
		}
		root := roots[source]
		// Of a root's environments it replaces the one with its cluster, or if none has that, all.
		if isSameCluster(root, snapshot) {
			snapshots[i].Environment = root.Environment
		} else {
			for j := range roots {
				replaced[j] = replaced[j] || j != source && roots[j].Dir == root.Dir
			}
		}
		var found input.Result
		found.Add(snapshot.Found)
		if !replaced[source] {
			found.Add(input.Result{Problems: root.Found.Problems, Claims: root.Found.Claims, Ignores: root.Found.Ignores})
		}
		replaced[source], snapshots[i].IdleReleases, snapshots[i].Modules = true, root.IdleReleases, root.Modules
		snapshots[i].Dir, snapshots[i].Found, snapshots[i].Resources = root.Dir, found, relocate(snapshot.Resources, root)
	}
	var all []input.Root
	for i, root := range roots {
		if !replaced[i] {
			all = append(all, root)
		}
	}
	return append(all, snapshots...)
}

// sourceOf returns the index of the root that a snapshot came from, or -1.
func sourceOf(snapshot input.Root, roots []input.Root) int {
	if snapshot.File == "" {
		return -1 // it could not be read, so the configuration is all there is
	}
	blocks, names := map[string]bool{}, ClusterNames(snapshot)
	for _, resource := range snapshot.Resources {
		blocks[BlockAddress(resource.Address)] = !resource.Data && !NeedsProfile(resource.Type)
	}
	if i := slices.IndexFunc(roots, func(root input.Root) bool {
		return root.Dir == snapshot.Dir && root.Environment != nil && isSameCluster(root, snapshot)
	}); i >= 0 {
		return i
	}
	neighbour := -1
	var sameName, noName []int
	for i, root := range roots {
		shares := slices.ContainsFunc(root.Resources, func(r input.Resource) bool { return blocks[BlockAddress(r.Address)] })
		own := ClusterNames(root)
		switch {
		case root.Dir == snapshot.Dir && shares:
			return i
		case root.Dir == snapshot.Dir:
			neighbour = i
		case !shares:
		case len(own) == 0 || len(names) == 0:
			noName = append(noName, i)
		case slices.ContainsFunc(own, func(name string) bool { return slices.Contains(names, name) }):
			sameName = append(sameName, i)
		}
	}
	switch {
	case len(sameName) == 1:
		return sameName[0]
	case len(sameName) == 0 && len(noName) == 1:
		return noName[0]
	}
	return neighbour
}

func isSameCluster(a, b input.Root) bool {
	return slices.ContainsFunc(ClusterNames(a), func(name string) bool { return slices.Contains(ClusterNames(b), name) })
}

// ClusterNames returns the known names of the clusters that the root creates or names.
func ClusterNames(r input.Root) []string {
	var names []string
	for _, name := range clusterNames(r) {
		names = append(names, name.Text)
	}
	return slices.Compact(names)
}

// ClusterTitle returns the first of the [ClusterNames], of which there must be one, in a form that is safe to print.
func ClusterTitle(r input.Root) string { return clusterNames(r)[0].String() }

func clusterNames(r input.Root) []policy.Value {
	var names []policy.Value
	for _, resource := range r.Resources {
		argument := "cluster_name"
		if IsCluster(resource) {
			argument = "name"
		}
		if resource.Body.Scalar(argument) != "" {
			names = append(names, resource.Body.Get(argument).Value())
		}
	}
	slices.SortStableFunc(names, func(a, b policy.Value) int { return strings.Compare(a.Text, b.Text) })
	return names
}

var instanceKey = regexp.MustCompile(`\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\]`)

// BlockAddress returns an address without the keys of count and for_each.
func BlockAddress(address string) string { return instanceKey.ReplaceAllString(address, "") }

// places lists the keys under which a resource's block may be found, best first.
func places(address string) []string {
	block := BlockAddress(address)
	if steps := strings.SplitN(block, ".", 3); len(steps) == 3 && steps[0] == "module" {
		return []string{address, block, "module." + steps[1]}
	}
	return []string{address, block}
}

func relocate(resources []input.Resource, root input.Root) []input.Resource {
	bodies, configured := map[string]*doctree.Node{}, map[string]input.Resource{}
	for _, resource := range slices.Backward(root.Resources) {
		configured[resource.Address] = resource
		for _, place := range places(resource.Address) {
			bodies[place] = resource.Body
		}
	}
	lines := map[*doctree.Node]map[argument][]filetext.Span{}
	resources = slices.Clone(resources)
	for i, resource := range resources {
		// A plan does not say what the providers are given.
		same := configured[resource.Address]
		resources[i].Region, resources[i].ClusterAddress = cmp.Or(resource.Region, same.Region), cmp.Or(resource.ClusterAddress, same.ClusterAddress)
		for _, place := range places(resource.Address) {
			if written := bodies[place]; written != nil && written.Span.Source != nil {
				if lines[written] == nil {
					lines[written] = linesOf(written)
				}
				resources[i].Body = pointAt(resource.Body, written, lines[written])
				break
			}
		}
	}
	return resources
}

type argument struct{ key, text string }

// linesOf returns where a block gives each of its known values.
func linesOf(written *doctree.Node) map[argument][]filetext.Span {
	lines := map[argument][]filetext.Span{}
	written.Walk(func(n *doctree.Node) {
		if n.Text != "" && n.Unknown == nil && !n.Sensitive && n.Span.Source != nil {
			lines[argument{n.Key, n.Text}] = append(lines[argument{n.Key, n.Text}], n.Span)
		}
	})
	return lines
}

// pointAt places a planned body at its block, and each of its values at the
// line of the block that gives the same one, if only one does.
func pointAt(planned, written *doctree.Node, lines map[argument][]filetext.Span) *doctree.Node {
	moved := map[*policy.Doubt]*policy.Doubt{nil: nil, policy.Malformed: policy.Malformed}
	move := func(why *policy.Doubt) *policy.Doubt {
		if _, done := moved[why]; !done {
			placed := *why
			placed.Origin = written
			moved[why] = &placed
		}
		return moved[why]
	}
	return planned.Rewrite(func(n *doctree.Node) {
		n.Span, n.Unknown, n.Uncertain = written.Span, move(n.Unknown), move(n.Uncertain)
		if same := lines[argument{n.Key, n.Text}]; len(same) == 1 && !n.Sensitive {
			n.Span = same[0]
		}
	})
}
