package tfresource

import (
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/readertest"
)

func TestReplacePicksTheRoot(t *testing.T) {
	root := func(dir, text string) input.Root {
		return input.Root{Dir: dir, Resources: resources(readertest.Parse(t, text))}
	}
	roots := []input.Root{
		root("dev", "aws_eks_cluster.this: {name: dev}"), root("prod", "aws_eks_cluster.this: {name: prod}"),
		root("a", "module.m.aws_eks_fargate_profile.p: {cluster_name: '?'}\naws_eks_cluster.twin: {name: '?'}"),
		root("b", "aws_eks_cluster.twin: {name: '?'}"),
	}
	for _, c := range []struct{ name, dir, text, want string }{
		{"same directory, whatever the name", "dev", "aws_eks_cluster.this: {name: prod}", "prod a b dev"},
		{"same directory, nothing in common", "dev", "aws_eks_cluster.old: {name: x}", "prod a b dev"},
		{"address and name", "out", "aws_eks_cluster.this: {name: prod}", "dev a b prod"},
		{"address alone", "out", `module.m["x"].aws_eks_fargate_profile.p[0]: {cluster_name: c}`, "dev prod b a"},
		{"another name", "out", "aws_eks_cluster.this: {name: test}", "dev prod a b out"},
		{"two fit", "out", "aws_eks_cluster.twin: {name: c}", "dev prod a b out"},
	} {
		plan := root(c.dir, c.text)
		plan.File = "plan.json"
		var dirs []string
		for _, kept := range Replace(roots, []input.Root{plan}) {
			dirs = append(dirs, kept.Dir)
		}
		if got := strings.Join(dirs, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
	if got := Replace(roots, []input.Root{{Dir: "dev"}}); len(got) != len(roots)+1 {
		t.Error("a file that could not be read replaced a root")
	}
}

func TestReplacePointsAtTheConfiguration(t *testing.T) {
	root := input.Root{Dir: "infra", Resources: resources(readertest.Parse(t, `
aws_eks_fargate_profile.p:
  selector:
    - namespace: "?"
    - namespace: shop`))}
	root.Found.Claims = []string{"infra/modules/m"}
	root.Found.Invalidf(nil, "mend it", "a file is broken")
	plan := input.Root{Dir: "infra", File: "infra/plan.json", Resources: resources(readertest.Parse(t,
		"aws_eks_fargate_profile.p[0]: {selector: [{namespace: shop}, {namespace: computed}, {namespace: '?'}]}"))}

	var result input.Result
	for _, kept := range Replace([]input.Root{root}, []input.Root{plan, plan}) {
		result.Add(Read(kept))
	}
	if len(result.Claims) != 1 || len(result.Problems) != 1 {
		t.Errorf("claims %v and problems %v, want one of each", result.Claims, result.Problems)
	}
	profile := result.Clusters[0].Profiles[0]
	for i, want := range []int{5, 2, 2} {
		if got := profile.Selectors[i].Locate().Line; got != want {
			t.Errorf("selector %d is on line %d, want %d", i, got, want)
		}
	}
	if got := profile.Unknowns()[0].Origin.Locate().Line; got != 2 || profile.Address != "aws_eks_fargate_profile.p[0]" {
		t.Errorf("the unknown is on line %d, and the address is %s", got, profile.Address)
	}
}

func TestReplaceKeepsWhatADoubtIs(t *testing.T) {
	written := readertest.Parse(t, "name: a")
	why := &policy.Doubt{Kind: policy.AfterApply, Ref: "aws_eks_cluster.a.name"}
	if got := pointAt(doctree.NewUnknown(why, written.Span), written, nil).Unknown.ID(); got != why.ID() {
		t.Errorf("got %v, want %v", got, why.ID())
	}
}
