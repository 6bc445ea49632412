package fetch

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	errWebPage = remedied{errors.New("it is a web page"), "give the address of the raw file"}
	errEmpty   = errors.New("the server's reply is empty")
)

// file returns a bundle that starts at the one file in it.
func (j job) file(address string) (*bundle, error) {
	u, err := j.parse(address)
	if err != nil {
		return nil, err
	}
	return j.once(keyOf("file", u, ""), func() (*bundle, error) {
		got, err := j.get(u, login{}, downloadSize)
		if err != nil {
			return nil, err
		}
		if len(bytes.TrimSpace(got.body)) == 0 {
			return nil, errEmpty
		}
		if strings.HasPrefix(http.DetectContentType(got.body), "text/html") {
			return nil, errWebPage
		}
		const name = "file.yaml"
		p := newPacker()
		if err := p.add(name, 0, bytes.NewReader(got.body)); err != nil {
			return nil, err
		}
		return p.finish(name, namesVersion(u) && isResourceOrPatch(got.body))
	})
}

// isResourceOrPatch reports whether a file is YAML that holds Kubernetes objects or a JSON patch, and nothing else.
// Anything else may be a server's apology, which must not be cached.
func isResourceOrPatch(text []byte) bool {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for found := false; ; {
		var document yaml.Node // decoding to a node expands no alias
		if err := decoder.Decode(&document); err != nil {
			return found && errors.Is(err, io.EOF)
		}
		for _, root := range document.Content {
			isKind := func(n *yaml.Node) bool { return n.Value == "kind" }
			isObject := root.Kind == yaml.MappingNode && slices.ContainsFunc(root.Content, isKind)
			switch {
			case isObject || root.Kind == yaml.SequenceNode && len(root.Content) > 0:
				found = true
			case root.Tag != "!!null":
				return false
			}
		}
	}
}

// A baseAddress is a remote resource of a kustomization, read as a directory in git.
type baseAddress struct {
	repository  *url.URL
	subdir, ref string
	// mayBeFile is set for an HTTP URL that does not mark where its repository ends.
	mayBeFile bool
}

func parseBase(written string) (b baseAddress, err error) {
	address, query, _ := strings.Cut(strings.TrimPrefix(written, "git::"), "?")
	switch lower := strings.ToLower(address); {
	case strings.HasPrefix(lower, "github.com/") || strings.HasPrefix(lower, "github.com:"):
		address = "https://github.com/" + address[len("github.com/"):]
	case !strings.Contains(address, "://"):
		address = scpAddress().ReplaceAllString(address, "scp://$1/$2")
	}
	if b.repository, err = url.Parse(address); err != nil {
		return b, errMalformed
	}
	values, _ := url.ParseQuery(query) // Kustomize ignores a malformed query too
	b.ref = cmp.Or(values.Get("ref"), values.Get("version"))

	elements := strings.Split(strings.TrimPrefix(b.repository.Path, "/"), "/")
	end := min(2, len(elements))
	if i := slices.Index(elements, "_git"); i >= 0 {
		end = min(i+2, len(elements))
	} else if i := slices.Index(elements, ""); i >= 0 && i < len(elements)-1 {
		end = i
	} else if i := slices.IndexFunc(elements, func(e string) bool { return strings.HasSuffix(e, ".git") }); i >= 0 {
		end = i + 1
	} else {
		b.mayBeFile = strings.HasPrefix(strings.ToLower(written), "http")
	}
	b.repository.Path, b.repository.RawPath, b.subdir = "/"+path.Join(elements[:end]...), "", path.Join(elements[end:]...)
	return b, nil
}

// resource tries a URL as a file and then as a repository, as Kustomize does.
func (j job) resource(address string) (*bundle, string, error) {
	base, err := parseBase(address)
	if err != nil {
		return nil, "", err
	}
	name, _, _ := strings.Cut(strings.ToLower(address), "?")
	isFile := strings.HasPrefix(name, "http") && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
	if isFile || base.mayBeFile && !j.cache.has(gitKey(base.repository, base.ref)) {
		b, err := j.file(address)
		_, isStatus := errors.AsType[statusError](err)
		mayBeRepository := isStatus && !isOutage(err) || errors.Is(err, errWebPage) || errors.Is(err, errEmpty)
		if isFile || !mayBeRepository {
			return b, "", err
		}
	}
	b, err := j.git(base.repository, base.ref)
	return b, base.subdir, err
}
