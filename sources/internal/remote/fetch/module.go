package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// A moduleAddress is the source of a Terraform module, taken apart.
type moduleAddress struct {
	// getter is "registry", "git", "http", "oci", or another that a prefix or a scheme names.
	getter string
	// url has no subdirectory. For a registry it has no scheme.
	url    *url.URL
	subdir string
}

var (
	forcedGetter = lazy.Regexp(`^([A-Za-z0-9]+)::(.+)$`)
	scpAddress   = lazy.Regexp(`^(\w[\w.-]*@[\w.-]+)[:/]/?(.*)$`)
	inRegistry   = lazy.Regexp(`^(?:([^/@]+[.:][^/@]+)/)?(\w[\w-]*/\w[\w-]*/[0-9a-z]+)$`)
	metaTag      = lazy.Regexp(`(?i)<meta\s+name=["']terraform-get["']\s+content=["']([^"']+)`)
)

const defaultRegistry = "registry.terraform.io"

// cutSubdir splits an address at the "//" that is not its scheme's.
func cutSubdir(address string) (before, subdir string, found bool) {
	start := 0
	if i := strings.Index(address, "://"); i >= 0 {
		start = i + len("://")
	}
	before, subdir, found = strings.Cut(address[start:], "//")
	return address[:start] + before, subdir, found
}

func parseModule(source string) (m moduleAddress, err error) {
	if forced := forcedGetter().FindStringSubmatch(source); forced != nil {
		m.getter, source = forced[1], forced[2]
	}
	source, query, _ := strings.Cut(source, "?")
	if rest, isTerragrunt := strings.CutPrefix(source, "tfr://"); isTerragrunt {
		source = strings.TrimPrefix(rest, "/")
	}
	source, m.subdir, _ = cutSubdir(source)
	parts := strings.SplitN(source, "/", 4)
	switch registry := inRegistry().FindStringSubmatch(source); {
	case strings.Contains(source, "://"):
	case len(parts) >= 3 && (parts[0] == "github.com" || parts[0] == "bitbucket.org"):
		m.getter, source = "git", "https://"+strings.TrimSuffix(path.Join(parts[:3]...), ".git")+".git"
		m.subdir = path.Join(append(parts[3:], m.subdir)...)
	case scpAddress().MatchString(source):
		m.getter, source = cmp.Or(m.getter, "git"), scpAddress().ReplaceAllString(source, "scp://$1/$2")
	case registry != nil && m.getter == "":
		m.getter, source = "registry", "//"+strings.ToLower(cmp.Or(registry[1], defaultRegistry))+"/"+registry[2]
	default:
		return m, errors.New("it is not in a registry, in git or an HTTP archive")
	}
	if m.url, err = url.Parse(source); err != nil {
		return m, errMalformed
	}
	m.url.RawQuery, m.getter = query, cmp.Or(m.getter, m.url.Scheme)
	if m.getter == "https" {
		m.getter = "http"
	}
	return m, nil
}

// module returns a module's package, and its directory there. hops counts the servers that have named another source.
func (j job) module(source, version string, hops int) (b *bundle, subdir string, err error) {
	m, err := parseModule(source)
	switch {
	case err != nil:
	case hops > mostRedirects:
		err = fmt.Errorf("it leads on to another source more than %d times", mostRedirects)
	case m.getter == "registry" && hops == 0:
		b, err = j.registryModule(m.url, cmp.Or(version, m.url.Query().Get("version")))
	case m.getter == "git":
		b, err = j.git(m.url, m.url.Query().Get("ref"))
	case m.getter == "oci":
		b, err = j.ociModule(m.url)
	case m.getter != "http":
		err = errors.New("sources of the type " + m.getter + " are not fetched")
	case isArchive(m.url):
		b, err = j.archive(m.url)
	default:
		b, subdir, err = j.indirectModule(m.url, hops)
	}
	return b, path.Join(subdir, m.subdir), err
}

func isArchive(u *url.URL) bool {
	return u.Query().Has("archive") || slices.Contains([]string{".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz2", ".xz", ".txz"}, path.Ext(u.Path))
}

func (j job) archive(written *url.URL) (*bundle, error) {
	if err := j.guard.Admit(written); err != nil {
		return nil, err
	}
	return j.once(keyOf("archive", written, ""), func() (*bundle, error) {
		// The rest of the query may be signed, so it stays as it is spelled.
		u, checksum := *written, written.Query().Get("checksum")
		u.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(pair string) bool {
			return strings.HasPrefix(pair, "archive=") || strings.HasPrefix(pair, "checksum=")
		}), "&")
		if strings.HasPrefix(checksum, "file:") {
			return nil, remedied{errors.New("its checksum is in another file"), "write it as checksum=sha256:DIGEST"}
		}
		got, err := j.get(&u, netrcLogin(&u), downloadSize)
		if err == nil {
			err = verify(got.body, checksum)
		}
		if err != nil {
			return nil, err
		}
		return unpack(j.ctx, got.body, checksum != "" || namesVersion(&u))
	})
}

// indirectModule asks a URL that is no archive for the real source.
func (j job) indirectModule(written *url.URL, hops int) (*bundle, string, error) {
	u := *written
	u.RawQuery = strings.TrimPrefix(u.RawQuery+"&terraform-get=1", "&")
	got, err := j.get(&u, netrcLogin(&u), indexSize)
	if err != nil {
		return nil, "", err
	}
	location := got.header.Get("X-Terraform-Get")
	if tag := metaTag().FindSubmatch(got.body); location == "" && tag != nil {
		location = html.UnescapeString(string(tag[1]))
	}
	return j.locatedModule(got.url, location, hops)
}

// locatedModule fetches the source that a server named, perhaps relative to its own URL.
func (j job) locatedModule(server *url.URL, location string, hops int) (*bundle, string, error) {
	if location == "" {
		return nil, "", remedied{errors.New("the server names no source for it"), correct}
	}
	if strings.HasPrefix(location, "/") || strings.HasPrefix(location, "./") || strings.HasPrefix(location, "../") {
		u, err := server.Parse(location)
		if err != nil {
			return nil, "", errMalformed
		}
		location = u.String()
	}
	return j.module(location, "", hops+1)
}
