package helm

import (
	"cmp"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// Created returns those of a chart's documents that a release creates.
func Created(release input.Release, documents []input.Document) (created []input.Document) {
	if release.Creates != nil {
		return release.Creates(documents)
	}
	for _, document := range documents {
		if installed, why := isInstalled(document.Root, release.Hooks); installed {
			document.Uncertain = cmp.Or(document.Uncertain, why)
			created = append(created, document)
		}
	}
	return created
}

func hookOf(object *doctree.Node) *doctree.Node {
	return object.Get("metadata", "annotations", "helm.sh/hook")
}

// isInstalled reports whether Helm may create an object. If that depends on an unknown setting, it returns that too.
func isInstalled(object *doctree.Node, hooks input.Hooks) (bool, *policy.Doubt) {
	events := hookOf(object)
	if !events.Is(doctree.String) {
		return true, nil
	}
	runs := false
	var mayRun *policy.Doubt
	for event := range strings.SplitSeq(strings.ToLower(events.Text), ",") {
		var disabled *doctree.Node
		switch strings.TrimSpace(event) {
		case "test", "test-success":
			runs = runs || hooks.RunsTest != nil && hooks.RunsTest(object.Scalar("metadata", "name"))
			continue
		case "pre-install", "post-install":
			disabled = hooks.NoInstall
		case "pre-upgrade", "post-upgrade":
			disabled = hooks.NoUpgrade
		case "pre-rollback", "post-rollback":
			disabled = hooks.NoRollback
		case "pre-delete", "post-delete":
			disabled = hooks.NoDelete
		default:
			return false, nil // Helm skips an object that has any hook which it does not know
		}
		if why := disabled.FirstUnknown(); why != nil {
			mayRun = why
		} else if disabled.Scalar() != "true" {
			runs = true
		}
	}
	if runs {
		return true, nil
	}
	return mayRun != nil, mayRun
}
