package read

import (
	"bytes"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/readers"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/parallel"
)

// Roots evaluates the Terraform roots among dirs. The plans and states among files replace theirs.
// named holds the directories of the Terraform files that the user named.
func (s *Scope) Roots(ctx context.Context, dirs []string, named map[string]bool, opts terraform.Options, files []*Unit) []*Unit {
	var snapshots []input.Root
	var snapshotFiles []string
	for _, u := range files {
		if len(u.snapshots) > 0 {
			snapshots, snapshotFiles = append(snapshots, u.snapshots...), append(snapshotFiles, u.Name)
		}
	}
	key := memoKey{scope: s.ID, kind: input.RootUnit, name: strings.Join(slices.Concat(dirs, snapshotFiles), "\x00")}
	return s.remember(key, func(tree *filetext.Tree) []*Unit {
		tree.DependOn(snapshotFiles...)
		roots := tfresource.Replace(terraform.Read(tree, dirs, opts), snapshots)
		units := make([]*Unit, len(roots))
		parallel.Each(len(roots), func(i int) {
			units[i] = s.newUnit(ctx, tree, input.RootUnit, roots[i].Dir, roots[i].Dir, func(d *deployer, p *Part) {
				root := roots[i]
				d.unit.Modules, d.unit.BearsOnFargate = root.Modules, named[root.Dir] || root.IsSnapshot
				d.unit.Environment, d.unit.Unfetched = root.Environment, root.Unfetched
				d.weighProblems(&root)
				p.Problems = append(p.Problems, root.FetchProblems...)
				d.follow(p, tfresource.Read(root), nil)
			})
		})
		return units
	})
}

var (
	profileText    = lazy.Regexp(`(?i)fargate.?profile|eks.?fargate`)
	ecsText        = lazy.Regexp(`(?i)(^|[^a-z])ecs([^a-z]|$)|aws_batch|launch_type`)
	kubernetesText = lazy.Regexp(`(resource|data)"?[\s:{]+"?(kubernetes_|kubectl_|helm_release)`)
	commentLine    = lazy.Regexp(`(?m)^\s*(#|//).*`)
	// hclTemplateText is Jinja, or a placeholder that has a line to itself.
	hclTemplateText = lazy.Regexp(`(?m)\{%|\{\{-?\s*cookiecutter|(^|=)\s*\{\{|^\s*` + ownLinePlaceholder + `\s*$`)
)

// weighProblems says of what is malformed in a root whether it bears on Fargate, going by the words
// of its files, since those that are malformed cannot be evaluated. A template is only unknown.
func (d *deployer) weighProblems(root *input.Root) {
	if len(root.Found.Problems) == 0 {
		return
	}
	var text []byte
	for _, dir := range append([]string{root.Dir}, root.Modules...) {
		entries, _ := fs.ReadDir(d.tree.FS, dir) // what cannot be listed has been reported
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); readers.KindOf(name) == input.RootUnit || strings.Contains(entry.Name(), ".tfvars") {
				saved, _ := d.tree.Bytes(name)
				text = append(append(text, filetext.DecodeBytes(saved)...), '\n')
			}
		}
	}
	text = commentLine().ReplaceAll(text, nil)
	unrelated := policy.Yes
	switch hasProfile := slices.ContainsFunc(root.Resources, tfresource.IsProfile); {
	// Fargate is also a way to run ECS tasks.
	case hasProfile || d.unit.BearsOnFargate || len(text) == 0 || profileText().Match(text) || fargateText().Match(text) && !ecsText().Match(text):
		unrelated = policy.No
	case kubernetesText().Match(text):
		unrelated = policy.Maybe
	}

	var problems []policy.Problem
	root.MoreProfiles = slices.DeleteFunc(slices.Clone(root.MoreProfiles), func(why *policy.Doubt) bool { return why == policy.Malformed })
	for _, problem := range root.Found.Problems {
		why := d.templateIn(problem)
		if why == nil {
			problem.Unrelated, why = unrelated, policy.Malformed
			problems = append(problems, problem)
		} else if unrelated == policy.Maybe {
			why.Missing = filledTemplates
			root.Found.Unresolved = append(slices.Clip(root.Found.Unresolved), why)
		}
		if unrelated == policy.No && !slices.Contains(root.MoreProfiles, why) {
			root.MoreProfiles = append(root.MoreProfiles, why)
		}
	}
	// Of many templates, the one that speaks of Fargate is the one to name.
	speaksOfFargate := func(why *policy.Doubt) bool {
		saved, _ := d.tree.Bytes(policy.Locate(why.Origin).File)
		return profileText().Match(saved)
	}
	if slices.ContainsFunc(root.MoreProfiles, func(why *policy.Doubt) bool { return why.Missing == filledProfiles && speaksOfFargate(why) }) {
		root.MoreProfiles = slices.DeleteFunc(root.MoreProfiles, func(why *policy.Doubt) bool { return why.Missing == filledProfiles && !speaksOfFargate(why) })
	}
	// These are settled, whichever cluster the root belongs to.
	d.unit.RootProblems, root.Found.Problems = problems, nil
}

// templateIn says so if the file of a problem is a template, or returns nil.
func (d *deployer) templateIn(problem policy.Problem) *policy.Doubt {
	at := policy.Locate(problem.Origin)
	source, err := d.tree.Source(at.File)
	if err != nil || problem.Kind == policy.PastLimit {
		return nil
	}
	// A heredoc may hold any of this, so only a file that does not parse is looked at, and only up to the fault.
	for line := 1; line <= at.Line && strings.HasPrefix(problem.Message, "malformed "); line++ {
		text := source.Line(line)
		if hclTemplateText().Match(text) && (line == at.Line || bytes.Contains(text, []byte("cookiecutter"))) || line == at.Line && bytes.Contains(text, []byte("{{")) {
			return isTemplate(source, line)
		}
	}
	if strings.Contains(at.File, "{{") {
		return isTemplate(source, 1)
	}
	return nil
}
