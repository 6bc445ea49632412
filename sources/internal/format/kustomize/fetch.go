package kustomize

import (
	"io/fs"
	"path"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

var remoteAddress = lazy.Regexp(`(?i)^git::|^[\w-]+@[\w.-]+[:/]|^[\w.-]+\.(com|org|io)[:/]`)

// isRemote reports whether a path in the kustomization is an address.
func (s *scope) isRemote(written *doctree.Node) bool {
	if strings.Contains(written.Text, "://") {
		return true
	}
	if !remoteAddress().MatchString(written.Text) {
		return false
	}
	_, err := fs.Stat(s.tree.FS, path.Join(s.dir, written.Text))
	return err != nil
}

func (s *scope) canFetch(written *doctree.Node) bool {
	return s.tree.CanFetch() && written.Is(doctree.String) && !written.Sensitive && !doctree.HasPlaceholder(written.Text)
}

// prefetch starts on the remote ones among some resources.
func (s *scope) prefetch(written []*doctree.Node) {
	for _, entry := range written {
		if s.canFetch(entry) && s.isRemote(entry) {
			s.tree.Prefetch(remote.Source{Kind: remote.Resource, Address: entry.Text})
		}
	}
}

// fetch returns the name in the tree of a remote file or directory.
func (s *scope) fetch(written *doctree.Node, kind remote.Kind) (string, *policy.Doubt) {
	written.Span.HideSecret(written.Text)
	if !s.canFetch(written) {
		why := s.unresolved(policy.Remote, written, shown(written), "is remote, and is not fetched")
		why.Remedy = s.tree.OfferFetch(why.Remedy)
		return "", why
	}
	fetched, err := s.tree.Fetch(remote.Source{Kind: kind, Address: written.Text})
	if err != nil {
		why := remote.Report(err, written, s.pipeRemedy(""), &s.result.Problems)
		s.result.Unresolved = append(s.result.Unresolved, why)
		return "", why
	}
	return fetched.Name, nil
}
