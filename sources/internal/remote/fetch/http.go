package fetch

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
	"github.com/fargatelint/fargatelint/sources/internal/remote/fetch/guard"
)

const userAgent = "fargatelint"

var errMalformed = remedied{errors.New("its address is malformed"), "correct it"}

// parse returns a URL that the guard admits. It is asked before the cache is, so
// that a refusal does not depend on earlier runs.
func (j job) parse(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, errMalformed // the library's error quotes the password
	}
	return u, j.guard.Admit(u)
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && guard.HostPort(a) == guard.HostPort(b)
}

// A login is the user's credentials for one origin. The zero login has none.
type login struct {
	origin        *url.URL
	authorization string
	// transport has the certificates for the origin. It may be nil.
	transport http.RoundTripper
	// hasCertificate is set if transport shows a client certificate.
	hasCertificate bool
}

func (l login) hasCredentials() bool { return l.authorization != "" || l.hasCertificate }

// A loginTransport uses a login for its origin, until a redirect leaves that.
type loginTransport struct {
	login
	anonymous http.RoundTripper
}

func (t loginTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	for hop := request; ; hop = hop.Response.Request {
		if t.origin == nil || !sameOrigin(hop.URL, t.origin) {
			return t.anonymous.RoundTrip(request)
		} else if hop.Response == nil {
			break
		}
	}
	if t.authorization != "" && request.URL.User == nil {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", t.authorization)
	}
	if t.transport != nil {
		return t.transport.RoundTrip(request)
	}
	return t.anonymous.RoundTrip(request)
}

func (j job) client(l login) *http.Client {
	j.announce()
	j.markPrivate(l.hasCredentials())
	return &http.Client{Transport: withRetries(loginTransport{l, j.transport}), CheckRedirect: func(next *http.Request, via []*http.Request) error {
		next.Header.Del("Referer") // its query may hold a token
		if len(via) > mostRedirects {
			return fmt.Errorf("it redirects more than %d times", mostRedirects)
		}
		return nil
	}}
}

// A reply is a successful response.
type reply struct {
	body   []byte
	header http.Header
	// url is where the redirects ended.
	url *url.URL
}

// A statusError is a response that is no success.
type statusError int

func (s statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s))))
}

const (
	logIn   = "log in to it with the tool that deploys it"
	correct = "correct its address or version"
)

func failedStatus(code int) error {
	switch code {
	case http.StatusUnauthorized, http.StatusForbidden:
		return remedied{statusError(code), logIn}
	case http.StatusNotFound, http.StatusGone:
		return remedied{statusError(code), correct}
	}
	return statusError(code)
}

func (j job) get(u *url.URL, l login, limit limits.Limit) (reply, error) {
	request, err := http.NewRequestWithContext(j.ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return reply{}, errMalformed
	}
	request.Header.Set("User-Agent", userAgent)
	if limit == indexSize {
		request.Header.Set("Accept-Encoding", "gzip")
	}
	response, err := j.client(l).Do(request)
	if err != nil {
		return reply{}, cutOff(err)
	}
	defer func() { _ = response.Body.Close() }()
	var body io.Reader = response.Body
	switch {
	case response.StatusCode/100 != 2:
		return reply{url: response.Request.URL}, failedStatus(response.StatusCode)
	case response.ContentLength > int64(limit.Max):
		return reply{}, limit
	case limit == indexSize && response.Header.Get("Content-Encoding") == "gzip" && response.StatusCode != http.StatusNoContent:
		if body, err = gzip.NewReader(body); err != nil {
			return reply{}, err
		}
	}
	data, err := io.ReadAll(&limited{body, new(int64(limit.Max)), limit})
	return reply{data, response.Header, response.Request.URL}, cutOff(err)
}

// withScheme calls do for a host that was written without a scheme: with https, and
// then with http if the host is allowed and turns out not to speak TLS.
func withScheme[T any](j job, host string, do func(scheme string) (T, error)) (T, error) {
	result, err := do("https")
	_, isNotTLS := errors.AsType[tls.RecordHeaderError](err)
	if !isNotTLS && !errors.Is(err, http.ErrSchemeMismatch) {
		return result, err
	}
	if err := j.guard.Admit(&url.URL{Scheme: "http", Host: host}); err != nil {
		return result, err
	}
	return do("http")
}

// verify checks data against a digest such as "sha256:1f0c...". Without the prefix, the length tells the algorithm.
func verify(data []byte, digest string) error {
	if digest == "" {
		return nil
	}
	want, err := hex.DecodeString(digest[strings.Index(digest, ":")+1:])
	algorithm := map[int]func() hash.Hash{md5.Size: md5.New, sha1.Size: sha1.New, sha256.Size: sha256.New, sha512.Size: sha512.New}[len(want)]
	if err != nil || algorithm == nil {
		return fmt.Errorf("%w: what is given for it is no MD5, SHA-1, SHA-256 or SHA-512 digest", remote.ErrDigest)
	}
	sum := algorithm()
	sum.Write(data)
	if got := sum.Sum(nil); !bytes.Equal(got, want) {
		return fmt.Errorf("%w: it is %x, not %x", remote.ErrDigest, got, want)
	}
	return nil
}

var versionOrCommit = lazy.Regexp(`\d+\.\d+\.\d+|\b[0-9a-f]{40}\b`)

// namesVersion reports whether a URL holds a full version number or a commit, and is therefore taken not to change.
func namesVersion(u *url.URL) bool {
	return versionOrCommit().MatchString(u.Path) && !strings.Contains(u.Path, "/refs/heads/") && !strings.Contains(u.Path, "/latest/")
}
