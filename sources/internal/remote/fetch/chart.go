package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"

	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// chart takes a chart's address in each form that Helm does.
func (j job) chart(source remote.Source) (*bundle, error) {
	address, name := source.Address, source.Name
	if !strings.Contains(address, "://") {
		alias := strings.TrimPrefix(strings.TrimPrefix(address, "@"), "alias:")
		repositories := helmRepositories()
		i := slices.IndexFunc(repositories, func(r helmRepository) bool { return r.Name == alias })
		if i < 0 {
			return nil, remedied{errors.New("no Helm repository has that name here"), "give the repository's URL, run helm repo add"}
		}
		address = repositories[i].URL
		j.markPrivate(remote.HasSecret(address))
	}
	if reference, isOCI := strings.CutPrefix(address, "oci://"); isOCI {
		return j.ociChart(path.Join(reference, name), source.Version)
	}
	u, err := j.parse(address)
	if err != nil {
		return nil, err
	}
	if name == "" {
		return j.once(keyOf("chart", u, ""), func() (*bundle, error) { return j.downloadChart(u, u, "", namesVersion(u)) })
	}
	return j.repositoryChart(u, name, source.Version)
}

// A chartIndex is the part of a repository's index.yaml that leads to a chart.
type chartIndex struct {
	Entries map[string][]indexEntry
}

type indexEntry struct {
	Version, Digest string
	URLs            []string
}

func (j job) repositoryChart(repository *url.URL, name, version string) (*bundle, error) {
	if !isExactVersion(version) {
		entry, err := j.findChart(repository, name, version)
		if err != nil {
			return nil, err
		}
		version = entry.Version
	}
	return j.once(keyOf("chart", repository.JoinPath(url.PathEscape(name)), version), func() (*bundle, error) {
		entry, err := j.findChart(repository, name, version)
		if err != nil {
			return nil, err
		}
		u, err := repository.JoinPath("/").Parse(entry.URLs[0])
		if err != nil {
			return nil, errMalformed
		}
		if sameOrigin(u, repository) {
			u.User, u.RawQuery = cmp.Or(u.User, repository.User), cmp.Or(u.RawQuery, repository.RawQuery)
		}
		if u.Scheme != "oci" {
			return j.downloadChart(u, repository, entry.Digest, true)
		}
		// The index may have been read for another source, whose job then used the login.
		l, err := j.helmLogin(repository, repository)
		if err != nil {
			return nil, err
		}
		j.markPrivate(l.hasCredentials())
		b, err := j.ociChart(u.Host+u.Path, entry.Version)
		if err != nil {
			return nil, err
		}
		return b.pinned("")
	})
}

func (j job) findChart(repository *url.URL, name, constraint string) (indexEntry, error) {
	u := repository.JoinPath("index.yaml")
	index, err := j.chartIndexes.get(u.String(), func() (index *chartIndex, err error) {
		l, err := j.helmLogin(repository, u)
		if err != nil {
			return nil, err
		}
		got, err := j.get(u, l, indexSize)
		if err == nil && (yaml.Unmarshal(got.body, &index) != nil || index == nil || index.Entries == nil) {
			err = remedied{errors.New("its index.yaml is not that of a chart repository"), correct}
		}
		return index, err
	})
	if err != nil {
		return indexEntry{}, err
	}
	entries := map[string]indexEntry{}
	var versions []string
	for _, entry := range slices.Backward(index.Entries[name]) {
		if len(entry.URLs) > 0 {
			entries[entry.Version], versions = entry, append(versions, entry.Version)
		}
	}
	if len(versions) == 0 {
		return indexEntry{}, remedied{errors.New("the repository has no such chart"), correct}
	}
	version, err := pickChartVersion(versions, constraint)
	return entries[version], err
}

func isExactVersion(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}

var errNoVersion = remedied{errors.New("no published version matches"), correct}

// pickChartVersion chooses as Helm does: the version that is spelled the same, or else the highest that matches.
func pickChartVersion(versions []string, constraint string) (string, error) {
	if constraint != "" && slices.Contains(versions, constraint) {
		return constraint, nil
	}
	wanted, err := semver.NewConstraint(cmp.Or(constraint, "*"))
	if err != nil {
		return "", remedied{fmt.Errorf("%q is not a version constraint", constraint), correct}
	}
	var best *semver.Version
	for _, text := range versions {
		if version, err := semver.NewVersion(text); err == nil && wanted.Check(version) && (best == nil || version.GreaterThan(best)) {
			best = version
		}
	}
	if best == nil {
		return "", errNoVersion
	}
	return best.Original(), nil
}

// downloadChart takes a chart that differs from its digest, as Helm does, but keeps it out of the cache.
func (j job) downloadChart(u, repository *url.URL, digest string, isPinned bool) (*bundle, error) {
	l, err := j.helmLogin(repository, u)
	if err != nil {
		return nil, err
	}
	got, err := j.get(u, l, downloadSize)
	if err != nil {
		return nil, err
	}
	isStale := verify(got.body, digest) != nil
	b, err := j.unpackChart(got.body, isPinned && !isStale)
	if err != nil {
		return nil, err
	}
	b.hasStaleDigest = isStale
	return b, nil
}

// unpackChart returns a bundle that starts at the chart's directory.
func (j job) unpackChart(archive []byte, isPinned bool) (*bundle, error) {
	p := newPacker()
	p.dropped = ".helmignore" // Helm applies it when it packs a chart, and not afterwards
	if err := p.addArchive(j.ctx, archive); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(p.isFile)) {
		if dir, file, _ := strings.Cut(name, "/"); file == "Chart.yaml" {
			return p.finish(dir, isPinned)
		}
	}
	return nil, errors.New("it is not a packed chart")
}
