package argocd

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// addValueFiles adds each file once. One that a glob matches, and that is also listed by name, counts where it is listed.
func (a *application) addValueFiles(release *input.Release, source *doctree.Node) {
	var entries []string
	listed, added := map[string]bool{}, map[string]bool{}
	for _, file := range source.Get("helm", "valueFiles").Items() {
		name, why := a.valueFile(release, source, file)
		if why != nil {
			release.Values = append(release.Values, doctree.NewUnknown(why, file.Span))
		} else if !listed[name] {
			entries, listed[name] = append(entries, name), true
		}
	}
	for _, entry := range entries {
		var matches []string
		if a.tree != nil && isGlob(entry) {
			// A malformed pattern matches nothing.
			matches, _ = doublestar.Glob(a.tree.FS, entry, doublestar.WithNoFollow(), doublestar.WithFilesOnly())
		}
		if len(matches) == 0 {
			release.ValueFiles = append(release.ValueFiles, entry) // a glob is then a missing file
		}
		for _, name := range matches {
			if !listed[name] && !added[name] {
				release.ValueFiles, added[name] = append(release.ValueFiles, name), true
			}
		}
	}
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// valueFile returns the name in the tree of a values file. One that starts with
// a slash, or with the $name of another source, is relative to the root.
func (a *application) valueFile(release *input.Release, source, file *doctree.Node) (string, *policy.Doubt) {
	unknown := func(kind policy.DoubtKind, cause, remedy string) (string, *policy.Doubt) {
		return "", cmp.Or(file.Unknown, &policy.Doubt{
			Kind: kind, Ref: remote.Redact(file.Value().String()),
			Cause: cause, Remedy: remedy, Origin: file,
		})
	}
	name, holder := path.Join(release.Chart, file.Text), source
	first, rest, _ := strings.Cut(file.Text, "/")
	if ref, isRef := strings.CutPrefix(first, "$"); isRef && a.refs[ref] != nil {
		name, holder = path.Clean(rest), a.refs[ref]
	} else if first == "" {
		name = path.Clean(rest)
	}
	isRemote := release.RemoteChart != ""
	switch {
	case !file.Is(doctree.String) || strings.Contains(file.Text, "://"):
		return unknown(policy.Remote, "a values file is remote, and is not fetched", "keep it in the repository")
	case isRemote && holder == source && !strings.Contains(name, "$"):
		return input.InChart + name, nil
	case !isRemote && repositoryOf(holder) != repositoryOf(source):
		return unknown(policy.Remote, "a values file is in another repository than its chart", manifestsRemedy)
	case doctree.HasPlaceholder(name):
		return "", doctree.Placeholders(doctree.NewString(name, file.Span)).Unknown
	case strings.Contains(name, "$"):
		return unknown(policy.Placeholder, "the path of a values file has a variable, or a ref that no source has", manifestsRemedy)
	case isGlob(name) && (!isSimple(name) || strings.Count(name, "**") > 2):
		return unknown(policy.NotEvaluated, "a glob of values files is too complex to expand", "list the files")
	}
	if url := value(holder, "repoURL"); isRemote && url.IsKnown() {
		release.ValueRepositories = append(release.ValueRepositories, url.Text)
	} else if isRemote {
		release.OptionalValueFiles = false // it may be missing only from this repository
	}
	return name, nil
}

// aroundRepository is what differs between the URLs of one repository: the scheme, the user and the ending.
var aroundRepository = regexp.MustCompile(`^([a-z+]+://)?([^/@]*@)?|(\.git)?/*$`)

func repositoryOf(source *doctree.Node) string {
	url := strings.ToLower(source.Get("repoURL").Value().Text)
	return strings.Replace(aroundRepository.ReplaceAllString(url, ""), ":", "/", 1)
}
