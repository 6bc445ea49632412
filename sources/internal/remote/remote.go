// Package remote is what a reader knows of --fetch: how to name a source, where its files
// then appear, and how to report a failure. It makes no request.
package remote

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// A Kind says in which tool's syntax an address is written.
type Kind int

// The kinds of source.
const (
	Chart    Kind = iota + 1 // a chart repository or its alias, an OCI reference, or the URL of a packed chart
	Module                   // the source of a Terraform module or a Terragrunt unit
	Resource                 // a resource of a kustomization: a file, or a directory in git
	File                     // the URL of one file
)

// A Source is something to fetch, as the input spells it.
type Source struct {
	Kind    Kind
	Address string
	// Name is a chart's name within Address. It is empty if Address names the chart itself.
	Name string
	// Version is a version or a constraint, for a chart or a module of a registry.
	Version string
	// Caller names the module call or the release that asks, in the same words on both sides of a change. It may be empty.
	Caller string
}

// String returns the source without the parts that may hold a secret.
func (s Source) String() string {
	_, query, _ := strings.Cut(s.Address, "?")
	address := Redact(s.Address)
	if s.Name != "" {
		address = strings.TrimSuffix(address, "/") + "/" + s.Name
	}
	values, _ := url.ParseQuery(query) // what is malformed is left out
	return failure.OneLine(address + " " + cmp.Or(s.Version, values.Get("ref"), values.Get("version")))
}

// The first form is a password with a character that should have been escaped, told from a port by what is no digit.
var secrets = lazy.Regexp(`(://)(?:[^\s/:@\[]*:\d*[^\s/\d]\S*|[^\s/]*)@|\?[^\s"']+`)

// Redact removes the user, password and query from each URL in a text.
func Redact(text string) string { return secrets().ReplaceAllString(text, "$1") }

// HasSecret reports whether an address may hold a password or a token.
func HasSecret(address string) bool {
	if !strings.ContainsAny(address, "@?") {
		return false
	}
	address, query, _ := strings.Cut(address, "?")
	values, err := url.ParseQuery(query)
	for _, harmless := range []string{"ref", "version", "depth", "archive", "checksum", "timeout", "submodules"} {
		delete(values, harmless)
	}
	address = strings.Replace(address, "ssh://git@", "ssh://", 1)
	return err != nil || len(values) > 0 || Redact(address) != address
}

// Root holds a directory for each fetched source. It is absolute so that no number of ".."
// leads from there to a name in the repository.
const Root = "/<fetched>"

// IsFetched reports whether a name in the tree is in a fetched source.
func IsFetched(name string) bool { return strings.HasPrefix(name, Root+"/") }

// Join is [path.Join], except that a path which holds the name of a fetched file leads to that file.
func Join(dir, written string) string {
	if i := strings.Index(written, Root+"/"); i >= 0 {
		return path.Clean(written[i:])
	}
	return path.Join(dir, written)
}

// Shown returns a name in the tree for a message.
func Shown(name string) string {
	if rest, isFetched := strings.CutPrefix(name, Root+"/"); isFetched {
		_, within, _ := strings.Cut(rest, "/")
		return cmp.Or(within, "the top directory") + " of the fetched source"
	}
	return name
}

// Place moves a problem that is in a fetched file to the line that asked for that.
func Place(problem policy.Problem, askedAt policy.Locator) policy.Problem {
	problem.Message, problem.Origin = "in the fetched source: "+problem.Message, askedAt
	return problem
}
