// Package readers is the one list of the formats that are read.
package readers

import (
	"bytes"
	"path"
	"slices"
	"sync"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/albcontroller"
	"github.com/fargatelint/fargatelint/sources/internal/format/argocd"
	"github.com/fargatelint/fargatelint/sources/internal/format/cloudformation"
	"github.com/fargatelint/fargatelint/sources/internal/format/eksapi"
	"github.com/fargatelint/fargatelint/sources/internal/format/eksctl"
	"github.com/fargatelint/fargatelint/sources/internal/format/exported"
	"github.com/fargatelint/fargatelint/sources/internal/format/flux"
	"github.com/fargatelint/fargatelint/sources/internal/format/helmfile"
	"github.com/fargatelint/fargatelint/sources/internal/format/kustomize"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest"
	"github.com/fargatelint/fargatelint/sources/internal/format/operator"
	"github.com/fargatelint/fargatelint/sources/internal/format/pipeline"
	"github.com/fargatelint/fargatelint/sources/internal/format/pulumi"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform"
	"github.com/fargatelint/fargatelint/sources/internal/format/tfplan"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// formats is tried in order. The manifest reader takes every Kubernetes object, so it is last.
var formats = []input.Format{
	helmfile.Format,
	pipeline.Makefiles,
	pipeline.Scripts,
	pipeline.GitHub,
	pipeline.GitLab,
	tfplan.Format,
	pulumi.Format,
	cloudformation.Format,
	cloudformation.Stacks,
	cloudformation.Nodes,
	eksapi.Format,
	exported.Format,
	eksctl.Format,
	operator.Format,
	argocd.Format,
	flux.Format,
	manifest.Format,
}

// TakesFile reports whether a format may read a file of that name as a whole.
func TakesFile(name string) bool {
	return slices.ContainsFunc(formats, func(f input.Format) bool { return f.IsFile != nil && f.IsFile(name) })
}

// ReadFile reads a file with the first format that takes it as a whole.
func ReadFile(tree *filetext.Tree, name string) (input.Result, bool) {
	for _, f := range formats {
		if f.IsFile == nil || !f.IsFile(name) {
			continue
		}
		if result, taken := f.ReadFile(tree, name); taken {
			return result, true
		}
	}
	return input.Result{}, false
}

func hasAny(text []byte, markers []string) bool {
	return slices.ContainsFunc(markers, func(marker string) bool { return bytes.Contains(text, []byte(marker)) })
}

// Read is the [input.Reader] for every format.
func Read(doc input.Document) (input.Result, bool) {
	for _, f := range formats {
		if f.Read == nil {
			continue
		}
		if result, taken := f.Read(doc); taken {
			result.Objects = append(result.Objects, albcontroller.ReadDeployment(doc.Root)...)
			return result, true
		}
	}
	return input.Result{}, false
}

// allMarkers holds those of every format, each once. Most files are manifests, so those come first.
var allMarkers = sync.OnceValue(func() (markers []string) {
	for _, f := range slices.Backward(formats) {
		for _, marker := range f.Markers {
			if !slices.Contains(markers, marker) {
				markers = append(markers, marker)
			}
		}
	}
	return markers
})

// MayTake lets a walk pass over most files without parsing them.
func MayTake(text []byte) bool { return hasAny(text, allMarkers()) }

// MayHoldProfiles reports whether a text is in a format that declares profiles.
func MayHoldProfiles(text []byte) bool {
	return slices.ContainsFunc(formats, func(f input.Format) bool { return f.HoldsProfiles && hasAny(text, f.Markers) })
}

// KindOf says, by a file's name, whether it stands for its directory.
func KindOf(name string) input.UnitKind {
	switch {
	case terraform.IsConfigFile(name):
		return input.RootUnit
	case path.Base(name) == "Chart.yaml":
		return input.ChartUnit
	case kustomize.IsKustomization(name):
		return input.OverlayUnit
	}
	return input.FileUnit
}
