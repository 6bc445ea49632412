package argocd

import (
	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

// evaluate returns the parameters of each application that a generator gives.
// For one that needs a cluster or a network, one entry stands for them all.
func (s *set) evaluate(generator *doctree.Node) (selected []parameters) {
	var all []parameters
	switch {
	case s.stopped:
	case generator.Get("list").Is(doctree.Map):
		all = s.list(generator.Get("list"))
	case generator.Get("git").Is(doctree.Map):
		all = s.git(generator.Get("git"))
	case len(generator.Get("matrix", "generators").Items()) == 2:
		all = s.matrix(generator.Get("matrix", "generators"))
	case len(generator.Get("merge", "generators").Items()) >= 2:
		all = s.merge(generator.Get("merge"))
	case generator.Get("clusters") != nil:
		all = s.clusters(generator.Get("clusters"))
	default:
		given := newParameters()
		given.open = true
		all = []parameters{given}
	}
	selector := generator.Get("selector")
	if !s.within(applications, len(all), generator) || !s.spend(len(all)*size(selector), generator) {
		return nil
	}
	for _, given := range all {
		if match := given.match(selector); match != policy.No {
			given.uncertain = given.uncertain || match == policy.Maybe
			selected = append(selected, given)
		}
	}
	return selected
}

func (s *set) list(list *doctree.Node) []parameters {
	all := s.elements(list.Get("elements"))
	if text := list.Get("elementsYaml"); !isZero(text) {
		if parsed := s.parse(text); parsed.Is(doctree.List) {
			return append(all, s.elements(parsed)...)
		}
		return append(all, s.elements(doctree.NewUnknown(s.unknown, text.Span))...)
	}
	return all
}

// elements returns the parameters in each item of a list.
func (s *set) elements(list *doctree.Node) (all []parameters) {
	items := list.Items()
	if !list.Is(doctree.Null) && !list.Is(doctree.List) {
		items = []*doctree.Node{list}
	}
	for _, item := range items {
		if !s.spend(size(item), list) {
			return nil
		}
		given := newParameters()
		given.open = !item.Is(doctree.Map) || item.Unknown != nil
		if item.Is(doctree.Map) {
			given.add("", item)
		}
		all = append(all, given)
	}
	return all
}

// matrix gives each pair. The second generator may use the parameters of the first, which win.
func (s *set) matrix(generators *doctree.Node) (all []parameters) {
	for _, first := range s.evaluate(generators.Children[0]) {
		if !s.spend(size(generators.Children[1]), generators) {
			return nil
		}
		for _, second := range s.evaluate(first.fill(generators.Children[1])) {
			if !s.within(applications, len(all)+1, generators) || !s.spend(len(first.values), generators) {
				return nil
			}
			all = append(all, second.with(first))
		}
	}
	return all
}

// merge gives the applications of its first generator, with the values of the others over them.
func (s *set) merge(merge *doctree.Node) []parameters {
	generators, keys := merge.Get("generators").Items(), merge.Get("mergeKeys").Items()
	all := s.evaluate(generators[0])
	for _, generator := range generators[1:] {
		for _, other := range s.evaluate(generator) {
			if !s.spend(len(all)*(1+len(keys)), merge) {
				return nil
			}
			for i := range all {
				all[i] = all[i].mergedWith(other, keys)
			}
		}
	}
	return all
}
