// Package helmfile reads the releases of a helmfile, once for each of its environments.
//
// It follows helmfile 1. What would come from the environment, a program or a secret store is
// a hole, written as a marker until a release is made of it. A template that decides on one is not followed.
package helmfile

import (
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// Format reads helmfiles.
var Format = input.Format{IsFile: isHelmfile, ReadFile: read}

var (
	environments = limits.Limit{Name: "helmfile environments", Max: 64, Unit: "environments"}
	evaluation   = limits.Limit{Name: "helmfile evaluation", Max: 20_000, Unit: "files, templates and releases"}
	depth        = limits.Limit{Name: "helmfile depth", Max: 16, Unit: "levels"}
)

const remedy = "pipe in its manifests: helmfile -e ENVIRONMENT template | fargatelint check . -"

func isHelmfile(name string) bool {
	plain := strings.TrimSuffix(name, ".gotmpl")
	if extension := path.Ext(plain); extension != ".yaml" && extension != ".yml" {
		return false
	}
	isWorkflow := path.Base(path.Dir(name)) == "workflows"
	return !isWorkflow && (strings.HasPrefix(path.Base(name), "helmfile") || path.Base(path.Dir(name)) == "helmfile.d")
}

var (
	helmfileText = lazy.Regexp(`(?m)^(?:releases|helmfiles|bases)\s*:`)
	// ownMachine is an environment that is not on EKS.
	ownMachine = lazy.Regexp(`(?i)(?:^|[^a-z])(?:local|kind|minikube|k3d|gke|gcp|aks|azure)(?:$|[^a-z])`)
)

// A reader reads one helmfile and all that it includes.
type reader struct {
	tree *filetext.Tree
	// doubts are by the numbers in their markers.
	doubts []*policy.Doubt
	// names holds the environments that have been seen, in order.
	names []string
	steps int
	// isPartial is set once the releases of some environment could not be told.
	isPartial bool
	// idle holds the charts of the releases that are not installed.
	idle  []string
	found input.Result
}

func read(tree *filetext.Tree, name string) (input.Result, bool) {
	source, err := tree.Source(name)
	if err != nil || !helmfileText().Match(filetext.Legible(source.Text)) {
		return input.Result{}, false
	}
	// A first pass finds the names of the environments. It fails where the default one lacks a value.
	survey := &reader{tree: tree}
	survey.deploy(source, "default", nil, 0)
	r, names := survey, survey.names
	if len(names) > environments.Max {
		return input.Result{Problems: []policy.Problem{environments.Problem(source.At(1, 0))}}, true
	}
	if len(names) > 0 && survey.steps <= evaluation.Max {
		r = &reader{tree: tree}
		for _, environment := range names {
			// A default environment that lacks what the others have is only their common part.
			isCommonPart := environment == "default" && len(names) > 1 && survey.isPartial
			if !ownMachine().MatchString(environment) && !isCommonPart {
				r.deploy(source, environment, nil, 0)
			}
		}
	}
	r.dropMostUnknown()
	r.claimWholeCharts()
	r.found.Claims = append(r.found.Claims, name) // it has been read, even if it installs nothing
	return r.found, true
}

// deploy adds the releases of a helmfile, and of those that it lists. given are the values that its parent gives it.
func (r *reader) deploy(source *filetext.Source, environment string, given *doctree.Node, level int) {
	s := &state{reader: r, environment: environment, dir: path.Dir(source.File), given: given}
	top, isRead := s.load(source, level)
	if !isRead {
		r.isPartial = true
		return
	}
	declared := top.Get("environments")
	if environment != "default" && len(declared.Items()) > 0 && declared.Get(environment) == nil {
		return
	}
	s.top = top
	for _, entry := range r.found.Expect(top.Get("helmfiles"), "helmfiles", doctree.List).Items() {
		s.include(entry, level)
	}
	if environment == "default" && len(r.names) > 0 && !slices.Contains(r.names, "default") {
		return // only the names were wanted
	}
	for _, release := range r.found.Expect(top.Get("releases"), "releases", doctree.List).Items() {
		if r.spend(release.Span) && r.found.Expect(release, "a release", doctree.Map).Is(doctree.Map) {
			s.addRelease(release)
		}
	}
}

// include deploys an entry of "helmfiles".
func (s *state) include(entry *doctree.Node, level int) {
	written := entry
	if entry.Is(doctree.Map) {
		written = entry.Get("path")
	}
	given, hasValues := s.layers(entry.Get("values"), s.data(nil), false)
	sources, areFound := s.sources(written, entry.Span)
	if !areFound || !hasValues {
		s.isPartial = true
		return
	}
	for _, source := range sources {
		first := len(s.found.Commands)
		s.deploy(source, s.environment, merge(given...), level+1)
		s.found.Claims = append(s.found.Claims, source.File)
		for i := first; entry.Get("selectors") != nil && i < len(s.found.Commands); i++ {
			doubt(&s.found.Commands[i], s.notFollowed(policy.MayNotExist, "its selectors are not evaluated", entry.Span))
		}
	}
}

func doubt(command *input.Command, why *policy.Doubt) {
	command.Uncertain = why
	if command.Release != nil {
		command.Release.Uncertain = why
	}
}

// claimWholeCharts lets the helmfile speak for each chart of which every release is known.
// The other charts are checked by themselves too.
func (r *reader) claimWholeCharts() {
	isOpen := map[string]bool{}
	for _, command := range r.found.Commands {
		isOpen[command.Path] = isOpen[command.Path] || command.IsPartial || command.Uncertain != nil
	}
	for i := range r.found.Commands {
		command := &r.found.Commands[i]
		command.IsDeclared = command.Release != nil && !r.isPartial && !isOpen[command.Path]
		if r.isPartial && command.Path != "" {
			r.found.Commands = append(r.found.Commands, input.Command{Path: command.Path, Kind: command.Kind, IsPartial: true})
		}
	}
	for _, chart := range r.idle {
		if chart != "" && !r.isPartial && !isOpen[chart] {
			r.found.Claims = append(r.found.Claims, chart)
		}
	}
}

// spend counts one step, and reports whether the reading may go on.
func (r *reader) spend(at filetext.Span) bool {
	r.steps++
	if r.steps == evaluation.Max+1 {
		r.found.Problems, r.isPartial = append(r.found.Problems, evaluation.Problem(at)), true
	}
	return r.steps <= evaluation.Max
}

// stop ends the reading at a limit.
func (r *reader) stop(limit limits.Limit, at filetext.Span) {
	r.found.Problems, r.isPartial, r.steps = append(r.found.Problems, limit.Problem(at)), true, evaluation.Max+1
}

// hole returns the marker for something that is not known, such as "the environment variable TAG".
func (r *reader) hole(name string, at filetext.Span) string {
	r.doubts = append(r.doubts, &policy.Doubt{
		Kind: policy.Unset, Ref: name + " of helmfile", Cause: "helmfile takes a value from " + name, Remedy: remedy, Origin: at,
	})
	return holes.Marker(len(r.doubts) - 1)
}

func (r *reader) notFollowed(kind policy.DoubtKind, reason string, at filetext.Span) *policy.Doubt {
	file := at.Source.File
	return &policy.Doubt{Kind: kind, Ref: file + ": " + reason, Cause: file + " is not followed in full: " + reason, Remedy: remedy, Origin: at}
}

// leaveUnchecked lists what cannot be followed, once for all environments.
func (r *reader) leaveUnchecked(kind policy.DoubtKind, reason string, at filetext.Span) {
	why := r.notFollowed(kind, reason, at)
	if !slices.ContainsFunc(r.found.Unchecked, func(other *policy.Doubt) bool { return other.ID() == why.ID() }) {
		r.found.Unchecked = append(r.found.Unchecked, why)
	}
}
