package flux

import (
	"cmp"
	"path"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// ChartSources holds the HelmRepositories and OCIRepositories, by kind and name.
type ChartSources map[[2]string][]chartSource

type chartSource struct {
	namespace    string
	url, version policy.Value
	// download is the chart of an OCIRepository.
	download remote.Source
}

// Add notes an object if it is a source of charts.
func (s *ChartSources) Add(object *doctree.Node) {
	kind := object.Scalar("kind")
	if kind != "HelmRepository" && kind != "OCIRepository" || !strings.HasPrefix(object.Scalar("apiVersion"), "source.toolkit.fluxcd.io/") {
		return
	}
	source := chartSource{namespace: known(value(object, "metadata", "namespace")), url: value(object, "spec", "url")}
	// Flux goes by digest if there is one, then by semver, then by tag.
	if ref := object.Get("spec", "ref"); ref.Get("digest") == nil {
		source.version = value(cmp.Or(ref.Get("semver"), ref.Get("tag")))
	}
	source.download = ociDownload(source.url, object.Get("spec", "ref"))
	if *s == nil {
		*s = ChartSources{}
	}
	key := [2]string{kind, known(value(object, "metadata", "name"))}
	(*s)[key] = append((*s)[key], source)
}

func ociDownload(url policy.Value, ref *doctree.Node) remote.Source {
	if ref.Get("digest") == nil && ref.Get("semver") != nil {
		return input.ChartDownload(url, policy.Value{}, value(ref, "semver"))
	}
	separator, pin := ":", value(ref, "tag")
	if ref.Get("digest") != nil {
		separator, pin = "@", value(ref, "digest")
	}
	url.Text += separator + cmp.Or(pin.Text, "latest")
	pin.Text = "" // it still counts if it is unknown
	return input.ChartDownload(url, policy.Value{}, pin)
}

// Locate gives a release the address of its chart, if every source that it may mean agrees on that.
// It reports whether there is any such source.
func (s ChartSources) Locate(release *input.Release) (found bool) {
	ref, wanted := release.ChartSource, release.Version
	for _, source := range s[[2]string{ref.Kind, ref.Name}] {
		if source.namespace != "" && ref.Namespace != "" && source.namespace != ref.Namespace {
			continue
		}
		address, version := input.ChartAddress(source.url, policy.Known(release.RemoteChart)), release.Version
		download := input.ChartDownload(source.url, release.ChartName, wanted)
		if ref.Kind == "OCIRepository" {
			address, version, download = input.ChartAddress(policy.Value{}, source.url), source.version, source.download
		}
		if found && download != release.Download {
			download = remote.Source{}
		}
		if found && address != release.Address {
			address = ""
		}
		if found && policy.Equal(version, release.Version) != policy.Yes {
			version = policy.Value{}
		}
		found, release.Address, release.Version, release.Download = true, address, version, download
	}
	if ref.Kind == "OCIRepository" && release.Address != "" {
		release.RemoteChart = path.Base(release.Address) // the object's own name can be anything
	}
	return found
}
