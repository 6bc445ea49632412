// Package guard decides which addresses an untrusted input may make us connect to: public
// ones by HTTPS, and the hosts that the user allowed.
package guard

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	connectTime = 10 * time.Second
	answerTime  = 30 * time.Second
)

// A Refusal is a connection that was not made.
type Refusal struct {
	Reason string
	// Host is what the user could allow. It is empty if that would not help.
	Host string
}

func (r *Refusal) Error() string { return r.Reason }

// A Guard makes connections. It is safe for concurrent use.
type Guard struct {
	allowed []*url.URL
	// proxy returns the user's proxy for a request, or nil.
	proxy func(*http.Request) (*url.URL, error)
}

// New returns a guard that allows some hosts, each written as HOST or HOST:PORT.
func New(hosts []string) (*Guard, error) {
	g := &Guard{proxy: http.ProxyFromEnvironment}
	for _, host := range hosts {
		if address, err := netip.ParseAddr(host); err == nil && address.Is6() {
			host = "[" + host + "]"
		}
		parsed, err := url.Parse("//" + host)
		if err != nil || parsed.Host != host || parsed.Hostname() == "" || strings.ContainsAny(host, "*,") || host[0] == '-' || strings.HasSuffix(host, ":") {
			return nil, fmt.Errorf("write each one as HOST or HOST:PORT, with no scheme, user, path or wildcard")
		}
		g.allowed = append(g.allowed, parsed)
	}
	return g, nil
}

// HostPort returns where a URL leads, with the default port of its scheme.
func HostPort(u *url.URL) string {
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "ssh": "22"}[u.Scheme], "443")
	return net.JoinHostPort(strings.ToLower(u.Hostname()), port)
}

// Allows reports whether the user allowed a HOST:PORT. That goes by the name, not by what it resolves to.
func (g *Guard) Allows(hostPort string) bool {
	host, port, _ := net.SplitHostPort(hostPort) // a malformed one matches nothing
	return slices.ContainsFunc(g.allowed, func(allowed *url.URL) bool {
		return strings.EqualFold(allowed.Hostname(), host) && cmp.Or(allowed.Port(), port) == port
	})
}

// Admit returns a [*Refusal] for a URL whose spelling rules it out. Names are checked when they are dialled.
func (g *Guard) Admit(u *url.URL) error {
	if !slices.Contains([]string{"https", "http", "ssh"}, u.Scheme) || u.Hostname() == "" {
		return &Refusal{Reason: "only HTTPS is fetched, not " + cmp.Or(u.Scheme, "a path")}
	}
	if address, err := netip.ParseAddr(u.Hostname()); err == nil {
		if err := g.check(HostPort(u), address); err != nil {
			return err
		}
	}
	if u.Scheme != "https" && !g.Allows(HostPort(u)) {
		return &Refusal{Reason: u.Host + " is not allowed to be reached by " + strings.ToUpper(u.Scheme), Host: u.Host}
	}
	return nil
}

// check returns a [*Refusal] unless hostPort may be reached at an address. It does not
// name the address, which would tell a pull request about the user's network.
func (g *Guard) check(hostPort string, address netip.Addr) error {
	shown := strings.TrimSuffix(hostPort, ":443")
	switch class := Classify(address); {
	case class == Reserved:
		return &Refusal{Reason: shown + " has a link-local or reserved address"}
	case class == Private && !g.Allows(hostPort):
		return &Refusal{Reason: shown + " has a private or loopback address", Host: shown}
	}
	return nil
}

// dial checks each address just before the socket connects, so that a name cannot resolve differently in between.
func (g *Guard) dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: connectTime, Control: func(_, resolved string, _ syscall.RawConn) error {
		address, err := netip.ParseAddrPort(resolved)
		if err != nil {
			return err
		}
		return g.check(hostPort, address.Addr())
	}}
	return dialer.DialContext(ctx, network, hostPort)
}

// Transport returns a transport that guards each request, and so each redirect. config may be nil.
func (g *Guard) Transport(config *tls.Config) http.RoundTripper {
	secure := &http.Transport{
		DialContext: g.dialForTLS, TLSClientConfig: config, ForceAttemptHTTP2: true,
		TLSHandshakeTimeout: connectTime, ResponseHeaderTimeout: answerTime, IdleConnTimeout: connectTime,
		// Some servers call an archive's own compression an encoding, and undoing it would change the digest.
		DisableCompression: true,
	}
	plain := secure.Clone()
	plain.DialContext = g.dial
	return transport{g, secure, plain}
}

type transport struct {
	guard         *Guard
	secure, plain http.RoundTripper
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.guard.Admit(request.URL); err != nil {
		return nil, err
	}
	if request.URL.Scheme == "http" {
		return t.plain.RoundTrip(request)
	}
	return t.secure.RoundTrip(request)
}
