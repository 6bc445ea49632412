package commands

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/kustomize"
	"github.com/fargatelint/fargatelint/sources/internal/format/pipeline/shell"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

func (c *command) apply() {
	for _, written := range c.all("-k", "--kustomize") {
		c.applyPath(c.Dir, written, input.OverlayUnit)
	}
	for _, written := range c.list("-f", "--filename") {
		if written == "-" {
			c.applyInput(c.Call)
		} else {
			c.applyPath(c.Dir, written, input.FileUnit)
		}
	}
}

// applyPath records that the files or the overlay at a path are applied.
func (c *command) applyPath(dir shell.Dir, written string, kind input.UnitKind) {
	found := c.Find(dir, written, func(name string) bool {
		return kind == input.FileUnit || kustomize.FileIn(c.Tree, name) != ""
	})
	namespace := cmp.Or(c.last("-n", "--namespace"), c.namespace)
	var gap string
	switch {
	case strings.Contains(written, "://") || strings.HasPrefix(written, "github.com/"):
		c.leaveUnchecked(policy.Remote, "its manifests are at a URL")
	case c.Why(written) != nil:
		gap = c.dependsOn("its path", written)
	case len(found) == 0:
		gap = "its manifests are not in the repository"
	case c.Why(namespace) != nil:
		gap = c.dependsOn("its namespace", namespace)
	case len(c.operands) > 1:
		gap = "some of its arguments are not understood"
	case c.has("-l", "--selector"):
		gap = "it picks objects by their labels"
	case kind == input.OverlayUnit && slices.Contains(c.edited, found[0]):
		gap = "kustomize edit changes its namespace"
	}
	if gap != "" {
		c.leaveUnchecked(policy.NotEvaluated, gap)
	}
	for _, name := range found {
		c.Found.Commands = append(c.Found.Commands, input.Command{
			Context: c.context(namespace), Path: name, Kind: kind, Recurse: c.isOn("-R", "--recursive"), IsPartial: gap != "",
		})
	}
}

// mayMakePods tells the manifests that matter from a Namespace or a Secret.
var mayMakePods = lazy.Regexp(`\b(?:containers|template|chart|source)"?:|^\s*\w*\s*$`)

// applyInput follows what a call reads from its standard input, back through the commands that only fill in placeholders.
func (c *command) applyInput(call *shell.Call) {
	switch {
	case call.InputFile != "":
		c.applyPath(call.Dir, call.InputFile, input.FileUnit)
	case call.InputText != "":
		if mayMakePods().MatchString(call.InputText) {
			c.leaveUnchecked(policy.Unsupported, "its manifests are in a here-document")
		}
	case call.Piped == nil:
		c.leaveUnchecked(policy.NotEvaluated, "its manifests come from standard input")
	default:
		c.applyOutput(call.Piped)
	}
}

func (c *command) applyOutput(call *shell.Call) {
	if slices.Contains([]string{"cat", "envsubst", "sed"}, path.Base(call.Words[0])) {
		files := parseArguments(call.Words[1:], "-e").operands
		switch {
		case call.Words[0] == "envsubst":
			files = nil
		case call.Words[0] == "sed" && !slices.Contains(call.Words, "-e") && len(files) > 0:
			files = files[1:] // the first is its program
		}
		for _, file := range files {
			c.applyPath(call.Dir, file, input.FileUnit)
		}
		if len(files) == 0 {
			c.applyInput(call)
		}
		return
	}
	source := cmp.Or(c.parse(call), &command{})
	switch source.title {
	case "kustomize build", "kubectl kustomize":
		c.applyPath(call.Dir, cmp.Or(source.operand(1), "."), input.OverlayUnit)
	case "helm template":
		rendered, applied := source.last("-n", "--namespace"), cmp.Or(c.last("-n", "--namespace"), c.namespace)
		if rendered != applied || source.has("-s", "--show-only") {
			// The templates see one namespace, and the objects without one go to another.
			source.doubt = input.MayNotRun(c.At)
		}
		source.installIn(cmp.Or(rendered, applied))
	case "kubectl create":
		if slices.Contains([]string{"deployment", "deploy", "job", "cronjob"}, source.operand(1)) {
			c.leaveUnchecked(policy.NotEvaluated, "another command makes its manifests")
		}
	default:
		c.leaveUnchecked(policy.NotEvaluated, "another command makes its manifests")
	}
}
