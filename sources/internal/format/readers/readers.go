// Package readers is the one list of the formats that are read.
package readers

import (
	"bytes"
	"path"
	"slices"

	"github.com/fargatelint/fargatelint/sources/internal/format/albcontroller"
	"github.com/fargatelint/fargatelint/sources/internal/format/argocd"
	"github.com/fargatelint/fargatelint/sources/internal/format/cloudformation"
	"github.com/fargatelint/fargatelint/sources/internal/format/eksapi"
	"github.com/fargatelint/fargatelint/sources/internal/format/eksctl"
	"github.com/fargatelint/fargatelint/sources/internal/format/exported"
	"github.com/fargatelint/fargatelint/sources/internal/format/flux"
	"github.com/fargatelint/fargatelint/sources/internal/format/kustomize"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest"
	"github.com/fargatelint/fargatelint/sources/internal/format/operator"
	"github.com/fargatelint/fargatelint/sources/internal/format/pulumi"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform"
	"github.com/fargatelint/fargatelint/sources/internal/format/tfplan"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

type reader struct {
	read input.Reader
	// markers are substrings of which each such file holds one. A format with none is read only when named.
	markers     []string
	hasProfiles bool
}

// all is tried in order. The manifest reader takes every Kubernetes object, so it is last.
var all = []reader{
	{read: tfplan.Read},
	{read: pulumi.Read},
	{read: cloudformation.Read, markers: cloudformation.Markers, hasProfiles: true},
	{read: cloudformation.Read, markers: cloudformation.StackMarkers},
	{read: eksapi.Read, markers: eksapi.Markers, hasProfiles: true},
	{read: exported.Read, markers: exported.Markers, hasProfiles: true},
	{read: eksctl.Read, markers: eksctl.Markers, hasProfiles: true},
	{read: operator.Read, markers: operator.Markers, hasProfiles: true},
	{read: argocd.Read, markers: manifest.Markers},
	{read: flux.Read, markers: manifest.Markers},
	{read: manifest.Read, markers: manifest.Markers},
}

// Read is the [input.Reader] for every format.
func Read(doc input.Document) (input.Result, bool) {
	for _, r := range all {
		if result, taken := r.read(doc); taken {
			result.Objects = append(result.Objects, albcontroller.ReadDeployment(doc.Root)...)
			return result, true
		}
	}
	return input.Result{}, false
}

func (r reader) marks(text []byte) bool {
	return slices.ContainsFunc(r.markers, func(marker string) bool { return bytes.Contains(text, []byte(marker)) })
}

// MayTake lets a walk pass over most files without parsing them.
func MayTake(text []byte) bool {
	for _, r := range slices.Backward(all) { // most files are manifests
		if r.marks(text) {
			return true
		}
	}
	return false
}

// MayHoldProfiles reports whether a text is in a format that declares profiles.
func MayHoldProfiles(text []byte) bool {
	return slices.ContainsFunc(all, func(r reader) bool { return r.hasProfiles && r.marks(text) })
}

// A Format says whether a file is read by itself, or stands for its directory.
type Format int

// The formats.
const (
	Document Format = iota
	Terraform
	Chart
	Kustomization
)

// FormatOf goes by a file's name.
func FormatOf(name string) Format {
	switch {
	case terraform.IsConfigFile(name):
		return Terraform
	case path.Base(name) == "Chart.yaml":
		return Chart
	case kustomize.IsKustomization(name):
		return Kustomization
	}
	return Document
}
