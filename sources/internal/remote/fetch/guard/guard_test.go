package guard

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// hostToAllow returns what a refusal offers to allow, or otherwise if there is no error.
func hostToAllow(err error, otherwise string) string {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Host
	} else if err != nil {
		return err.Error()
	}
	return otherwise
}

// A server redirects to the URL in its query, and counts its connections.
type server struct {
	*httptest.Server
	host, name  string // its address, and the same as localhost:PORT
	connections atomic.Int64
}

func newServer(t *testing.T) *server {
	s := &server{Server: httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "" {
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
		}
	}))}
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.StartTLS()
	t.Cleanup(s.Close)
	s.host = s.Listener.Addr().String()
	s.name = strings.Replace(s.host, "127.0.0.1", "localhost", 1)
	return s
}

func (s *server) transport() *http.Transport { return s.Client().Transport.(*http.Transport).Clone() }

func get(transport http.RoundTripper, address string) string {
	response, err := (&http.Client{Transport: transport}).Get(address)
	if err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		err = response.Body.Close()
	}
	return hostToAllow(err, "reached")
}

func allowing(t *testing.T, hosts ...string) *Guard {
	g, err := New(hosts)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestNamesAndRedirectsAreChecked(t *testing.T) {
	allowed, other := newServer(t), newServer(t)
	transport := allowing(t, allowed.host).Transport(allowed.transport().TLSClientConfig)
	for address, want := range map[string]string{
		allowed.URL:                            "reached",
		other.URL:                              other.host,
		"https://" + other.name:                other.name,
		allowed.URL + "?" + other.URL:          other.host,
		allowed.URL + "?https://" + other.name: other.name,
		allowed.URL + "?http://" + other.name:  other.name,
	} {
		if got := get(transport, address); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
	if n := other.connections.Load(); n != 0 {
		t.Errorf("the host that is not allowed got %d connections", n)
	}
}

func relayTo(t *testing.T, g *Guard, target string) (proxy *url.URL, failures chan error) {
	failures = make(chan error, 10)
	address, err := g.Relay(t.Context(), &url.URL{Scheme: "https", Host: target}, func(err error) { failures <- err })
	if err == nil {
		proxy, err = url.Parse(address)
	}
	if err != nil {
		t.Fatal(err)
	}
	return proxy, failures
}

func TestRelay(t *testing.T) {
	allowed, other := newServer(t), newServer(t)
	for _, c := range []struct{ target, asked, want string }{
		{allowed.host, allowed.host, "reached"},
		{other.name, other.name, other.name},
		{allowed.host, other.host, ""},
	} {
		proxy, failures := relayTo(t, allowing(t, allowed.host), c.target)
		transport := allowed.transport()
		transport.Proxy = http.ProxyURL(proxy)
		got := get(transport, "https://"+c.asked)
		if len(failures) > 0 {
			got = hostToAllow(<-failures, "")
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	if n := other.connections.Load(); n != 0 {
		t.Errorf("the host that is not allowed got %d connections", n)
	}
}

func TestProxyIsNoWayAround(t *testing.T) {
	s := newServer(t)
	// The user's proxy would connect to the server by its name, and refuses its address.
	proxy, failures := relayTo(t, allowing(t, s.name), s.name)
	config := s.transport().TLSClientConfig
	config.ServerName = "127.0.0.1"
	through := func(g *Guard, host string) string {
		g.proxy = http.ProxyURL(proxy)
		return get(g.Transport(config), "https://"+host)
	}
	if got := through(allowing(t), s.name); got != s.name || s.connections.Load() != 0 {
		t.Errorf("a private name gave %q and %d connections", got, s.connections.Load())
	}
	if got := through(allowing(t, s.name), s.name); got != "reached" {
		t.Errorf("an allowed name gave %q", got)
	}
	if got := through(allowing(t, s.host), s.host); !strings.Contains(got, "the proxy answered 502") || len(failures) != 1 {
		t.Errorf("the proxy was not used: %q", got)
	}
}
