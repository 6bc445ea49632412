package read

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/readers"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

var (
	profileText    = lazy.Regexp(`(?i)fargate.?profile|eks.?fargate`)
	ecsText        = lazy.Regexp(`(?i)(^|[^a-z])ecs([^a-z]|$)|aws_batch|launch_type`)
	kubernetesText = lazy.Regexp(`(resource|data)"?[\s:{]+"?(kubernetes_|kubectl_|helm_release|argocd_application)`)
	eksText        = lazy.Regexp(`(resource|data)"?[\s:{]+"?aws(cc)?_eks_|source"?\s*[=:].*\beks\b`)
	hclComment     = lazy.Regexp(`(?m)^\s*(?:(?:#|//).*|/\*(?s:.*?)\*/)`)
	// hclTemplateText is Jinja, ERB, or a placeholder that has a line to itself.
	hclTemplateText = lazy.Regexp(`\{%|\{\{|<%|^\s*` + ownLinePlaceholder + `\s*$`)
	cookiecutterTag = lazy.Regexp(`\{[{%].*cookiecutter`)
)

// weighProblems says of what is malformed in a root whether it bears on Fargate. A template is only unknown.
func (d *deployer) weighProblems(root *input.Root) {
	if len(root.Found.Problems) == 0 {
		return
	}
	text := d.textOf(root)
	unrelated := d.isUnrelated(root, text)
	var problems []policy.Problem
	var templates []*policy.Doubt
	for _, problem := range root.Found.Problems {
		if why := d.templateIn(problem); why != nil {
			templates = append(templates, why)
			continue
		}
		problem.Unrelated = unrelated
		// A limit stops the whole root, so it is harmless only in one that has nothing of Kubernetes.
		if problem.Kind == policy.PastLimit && (unrelated == policy.Maybe || eksText().Match(text)) {
			problem.Unrelated = policy.No
		}
		problems = append(problems, problem)
	}
	root.MoreProfiles = slices.DeleteFunc(slices.Clone(root.MoreProfiles), func(why *policy.Doubt) bool { return why == policy.Malformed })
	switch unrelated {
	case policy.No:
		if len(problems) > 0 {
			root.MoreProfiles = append(root.MoreProfiles, policy.Malformed)
		}
		root.MoreProfiles = append(root.MoreProfiles, d.likeliestForProfiles(templates)...)
	case policy.Maybe:
		for _, why := range templates {
			why.Missing = filledTemplates
		}
		root.Found.Unresolved = slices.Concat(root.Found.Unresolved, templates)
	case policy.Yes:
		root.Found.Unchecked = slices.Concat(root.Found.Unchecked, unreadUnit(root, problems))
	}
	// These are settled, whichever cluster the root belongs to.
	d.unit.RootProblems, root.Found.Problems = problems, nil
}

// unreadUnit lists a Terragrunt unit that does not parse. Its words cannot show that it is harmless, since its module holds the resources.
func unreadUnit(root *input.Root, problems []policy.Problem) []*policy.Doubt {
	for _, problem := range problems {
		at := policy.Locate(problem.Origin)
		isTerragrunt := strings.HasSuffix(strings.TrimSuffix(at.File, ".json"), ".hcl")
		if problem.IsSyntax && isTerragrunt && len(root.Modules) == 0 {
			return []*policy.Doubt{{
				Kind: policy.Invalid, Ref: at.File, Origin: problem.Origin,
				Cause: at.File + " does not parse, so what it deploys is not known", Remedy: "correct its syntax",
			}}
		}
	}
	return nil
}

// textOf returns the configuration and var files of a root and of its modules, without their comments.
func (d *deployer) textOf(root *input.Root) []byte {
	var text []byte
	for _, dir := range append([]string{root.Dir}, root.Modules...) {
		entries, _ := fs.ReadDir(d.tree.FS, dir) // what cannot be listed has been reported
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); readers.KindOf(name) == input.RootUnit || strings.Contains(entry.Name(), ".tfvars") {
				saved, _ := d.tree.Bytes(name)
				text = append(append(text, filetext.Legible(filetext.DecodeBytes(saved))...), '\n')
			}
		}
	}
	return hclComment().ReplaceAll(text, nil)
}

// isUnrelated says whether a root has no bearing on Fargate. It goes by its words, since a malformed file cannot be evaluated.
func (d *deployer) isUnrelated(root *input.Root, text []byte) policy.Match {
	hasProfile := slices.ContainsFunc(root.Resources, tfresource.IsProfile)
	// Fargate is also a way to run ECS tasks.
	speaksOfFargate := profileText().Match(text) || fargateText().Match(text) && !ecsText().Match(text)
	switch {
	case hasProfile || speaksOfFargate || d.unit.BearsOnFargate || len(text) == 0:
		return policy.No
	case kubernetesText().Match(text):
		return policy.Maybe
	}
	return policy.Yes
}

// likeliestForProfiles returns the templates that speak of profiles, or all if none does.
func (d *deployer) likeliestForProfiles(templates []*policy.Doubt) []*policy.Doubt {
	speaking := slices.DeleteFunc(slices.Clone(templates), func(why *policy.Doubt) bool {
		saved, _ := d.tree.Bytes(policy.Locate(why.Origin).File)
		return !profileText().Match(filetext.DecodeBytes(saved))
	})
	if len(speaking) == 0 {
		return templates
	}
	return speaking
}

// templateIn says so if the file of a problem is a template, or returns nil.
func (d *deployer) templateIn(problem policy.Problem) *policy.Doubt {
	at := policy.Locate(problem.Origin)
	source, err := d.tree.Source(at.File)
	if err != nil || problem.Kind == policy.PastLimit {
		return nil
	}
	// A heredoc may hold any of this, so only a file that does not parse is looked at, and only up to the fault.
	for line := 1; problem.IsSyntax && line <= at.Line; line++ {
		text := source.Line(line)
		if cookiecutterTag().Match(text) || line == at.Line && hclTemplateText().Match(bytes.TrimSpace(text)) {
			return isTemplate(source, line)
		}
	}
	if strings.Contains(at.File, "{{") {
		return isTemplate(source, 1)
	}
	return nil
}
