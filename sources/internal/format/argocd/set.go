package argocd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

var applications = limits.Limit{Name: "ApplicationSet size", Max: 5000, Unit: "applications"}

// A set is an ApplicationSet that is being evaluated.
type set struct {
	doc     input.Document
	tree    *filetext.Tree
	isOther func(url string) bool
	// filesWith is as in [input.Repository], and registered holds the clusters that it has led to.
	filesWith  func(text string) []string
	registered []cluster
	// unknown is the one cause of all that is unknown about it.
	unknown *policy.Doubt
	// listings holds what is below a directory of the tree.
	listings map[string]listing
	// elsewhere is set for a second try, after the git generators matched no file here. They
	// are then taken to list another repository, and their parameters are unknown.
	elsewhere bool
	// matchedNothing is set once a git generator has found nothing in the tree.
	matchedNothing bool
	// values counts what has been copied or compared, and stopped is set once a limit is passed.
	values   int
	stopped  bool
	unpacker input.Unpacker
	result   input.Result
}

func readSet(doc input.Document, repository input.Repository) input.Result {
	s := set{doc: doc, tree: repository.Tree, isOther: repository.IsOther, filesWith: repository.FilesWith, listings: map[string]listing{}, unknown: &policy.Doubt{
		Kind: policy.NotEvaluated, Ref: "ApplicationSet " + value(doc.Root, "metadata", "name").String(),
		Cause:  "the ApplicationSet " + value(doc.Root, "metadata", "name").String() + " has parameters that cannot be worked out from the files",
		Remedy: "pipe in its applications: argocd appset generate FILE -o yaml | fargatelint check . -",
		Origin: cmp.Or(doc.Root.Get("metadata", "name"), doc.Root),
	}}
	spec, count := doc.Root.Get("spec"), 0
	if !spec.Get("template").Is(doctree.Map) {
		return s.result // a patch
	}
	for _, generator := range spec.Get("generators").Items() {
		s.elsewhere, s.matchedNothing = false, false
		all := s.evaluate(generator)
		if len(all) == 0 && s.matchedNothing {
			s.elsewhere = true
			all = s.evaluate(generator)
		}
		template := spec.Get("template")
		for _, kind := range generator.Items() {
			if own := kind.Get("template"); own.Is(doctree.Map) {
				template = mergePatch(template, own.Rewrite(func(n *doctree.Node) { n.Children = slices.DeleteFunc(n.Children, isZero) }))
			}
		}
		count += len(all)
		if !s.within(applications, count, generator) || !s.spend(len(all)*(size(template)+size(spec.Get("templatePatch"))), generator) {
			return input.Result{Problems: s.result.Problems}
		}
		for _, given := range all {
			s.generate(template, given)
		}
	}
	return s.result
}

// size counts the values of n, and a long text as several.
func size(n *doctree.Node) (total int) {
	if n != nil {
		n.Walk(func(n *doctree.Node) { total += 1 + len(n.Text)/256 })
	}
	return total
}

// within reports whether the evaluation may go on.
func (s *set) within(limit limits.Limit, count int, at *doctree.Node) bool {
	if count > limit.Max && !s.stopped {
		s.result.Problems, s.stopped = append(s.result.Problems, limit.Problem(at)), true
	}
	return !s.stopped
}

func (s *set) spend(values int, at *doctree.Node) bool {
	s.values += values
	return s.within(limits.DocumentValues, s.values, at)
}

// generate reads the application that a template gives with some parameters.
func (s *set) generate(template *doctree.Node, given parameters) {
	object := given.fill(template)
	if patch := given.fill(s.doc.Root.Get("spec", "templatePatch")); !isZero(patch) {
		if parsed := s.parse(patch); parsed.Is(doctree.Map) {
			object = mergePatch(object, parsed)
		} else {
			given.uncertain = true
			if spec := object.Get("spec"); cmp.Or(spec.Get("source", "path"), spec.Get("source", "chart"), spec.Get("sources"), spec.Get("sourceHydrator")) == nil {
				object = object.With(doctree.NewUnknown(s.unknown, patch.Span), "spec", "source", "path") // it is left to the patch
			}
		}
	}
	object = object.Rewrite(func(n *doctree.Node) {
		if n.Kind == doctree.String && !isEvaluated(n.Text) {
			value := s.withHoles(n.Text)
			n.Kind, n.Text, n.Unknown, n.Rest = doctree.Unknown, value.Text, value.Unknown, value.Rest
		}
		count := len(n.Children)
		n.Children = slices.DeleteFunc(n.Children, func(member *doctree.Node) bool { return !isEvaluated(member.Key) })
		if len(n.Children) < count {
			n.Unknown = s.unknown
		}
	})
	doc := s.doc
	if given.uncertain {
		doc.Uncertain = s.unknown
	}
	s.result.Add(readApplication(doc, s.withClusterName(object)))
}

// withHoles returns a text with a hole for each {{ }} that is left in it: "{{name}}-blue" keeps "-blue".
func (s *set) withHoles(text string) policy.Value {
	value := doctree.Holes(text, func(string) *policy.Doubt { return s.unknown })
	if before, _, isUnclosed := strings.Cut(value.Text, "{{"); isUnclosed {
		return policy.Value{Text: before, Unknown: s.unknown}
	}
	return value
}

// parse returns the YAML in a string, or nil if that is not known.
func (s *set) parse(text *doctree.Node) *doctree.Node {
	if !text.Is(doctree.String) || !isEvaluated(text.Text) {
		return nil
	}
	return s.unpacker.Unpack(&input.Result{}, text, "")
}
