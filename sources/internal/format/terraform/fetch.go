package terraform

import (
	"errors"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/published"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// unknownPart ends a source of which only the start is known.
const unknownPart = "(unknown)"

// isFetchable reports whether --fetch may be able to get a source.
func isFetchable(source string) bool {
	getter, _, isForced := strings.Cut(source, "::")
	isUnsupported := isForced && (getter == "s3" || getter == "gcs" || getter == "hg")
	return source != "" && !isLocalSource(source) && !strings.HasPrefix(source, "/") && !strings.HasSuffix(source, unknownPart) && !isUnsupported
}

// offerFetch adds --fetch to the remedy for a source that is not on disk, if that could help.
func (r *root) offerFetch(source, remedy string) string {
	if !isFetchable(source) {
		return remedy
	}
	return r.Tree.OfferFetch(remedy)
}

// remoteModule returns what to fetch for a call.
func remoteModule(call *config.Declaration, source string) (remote.Source, error) {
	module := remote.Source{Kind: remote.Module, Address: source, Version: call.Literal("version")}
	if _, isSet := call.Arguments["version"]; isSet && module.Version == "" {
		return module, &remote.Error{Source: module, Reason: errors.New("its version is computed")}
	}
	return module, nil
}

// prefetch starts on the remote modules that a module calls.
func (r *root) prefetch(s *site) {
	if !r.Tree.CanFetch() || len(r.installed) > 0 {
		return
	}
	for _, call := range s.module.Calls {
		if module, err := remoteModule(call, call.Literal("source")); err == nil && isFetchable(module.Address) && r.ownModule(module.Address) == "" {
			r.Tree.Prefetch(module)
		}
	}
}

// fetchCall gives a site the module that its call names, if the user asked for that.
func (r *root) fetchCall(s *site, call *config.Declaration, source string) {
	if !r.Tree.CanFetch() || source == "" || strings.HasSuffix(source, unknownPart) {
		return
	}
	describe := func() published.Call { return describeCall(call, source) }
	if module, err := remoteModule(call, source); err != nil {
		r.fetchFailed(s, describe(), err, initRemedy)
	} else {
		r.fetch(s, describe, module, initRemedy)
	}
}

// fetch gives a site a remote module, or reports why not. otherwise is the remedy that needs no fetching.
// describe is called only after a failure, since it evaluates the inputs of a Terragrunt unit.
func (r *root) fetch(s *site, describe func() published.Call, module remote.Source, otherwise string) {
	module.Caller = "module " + s.key + " in " + r.Dir
	fetched, err := r.Tree.Fetch(module)
	if errors.Is(err, remote.ErrSkipped) {
		return
	}
	if err != nil {
		r.fetchFailed(s, describe(), err, otherwise)
		return
	}
	r.useDir(s, fetched.Name)
	if s.module == nil {
		r.fetchFailed(s, describe(), &remote.Error{Source: module, Reason: errors.New("it holds no Terraform file"), Remedy: "correct its path"}, otherwise)
		return
	}
	s.fetchedFor = describe
}

// fetchFailed reports a failed download. The site is then read as it is without --fetch.
func (r *root) fetchFailed(s *site, call published.Call, err error, otherwise string) {
	s.notFetched = remote.Report(err, s.at, otherwise, &r.FetchProblems)
	if !r.mayBearOnFargate(s, call) {
		s.notFetched = s.notFetched.Harmless()
	}
	r.Found.Unresolved = append(r.Found.Unresolved, s.notFetched)
	if dir := remote.Newer(err); dir != "" {
		newer := &site{parent: s.parent, key: s.key, level: s.level, at: s.at}
		r.useDir(newer, dir)
		s.newerMakesProfiles = newer.module != nil && r.survey(newer).profiles
	}
}

// mayBearOnFargate reports whether a module could make profiles or workloads. Any could, unless it is known not to.
func (r *root) mayBearOnFargate(s *site, call published.Call) bool {
	standIn := &site{parent: s.parent, key: s.key, level: s.level, at: s.at}
	standIn.useStandIn(published.Find(call))
	if standIn.module == nil {
		return !published.MakesNoProfiles(call.Source)
	}
	return r.survey(standIn) != contents{}
}

// outermostFetch returns the user's own call of the fetched module that holds s, or nil if s is in no such module.
func (s *site) outermostFetch() (call *published.Call) {
	for above := s.parent; above != nil; above = above.parent {
		if above.fetchedFor != nil {
			call = new(above.fetchedFor())
		}
	}
	return call
}
