package guard

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"
)

// dialForTLS goes through the user's HTTPS_PROXY if there is one. A proxy would resolve a name
// where we cannot see it, so it is given an address that was checked, unless the host is allowed.
func (g *Guard) dialForTLS(ctx context.Context, network, hostPort string) (net.Conn, error) {
	proxy, err := g.proxy(&http.Request{URL: &url.URL{Scheme: "https", Host: hostPort}})
	switch {
	case err != nil || proxy != nil && proxy.Scheme != "http" && proxy.Scheme != "https":
		return nil, &Refusal{Reason: "HTTPS_PROXY is not an http:// or https:// URL"}
	case proxy == nil:
		return g.dial(ctx, network, hostPort)
	case g.Allows(hostPort):
		return tunnel(ctx, proxy, hostPort)
	}
	host, port, _ := net.SplitHostPort(hostPort) // with no host the lookup fails
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return nil, &Refusal{Reason: host + " does not resolve here, so what the proxy would connect to cannot be checked", Host: host}
	}
	if err := g.check(hostPort, addresses[0]); err != nil {
		return nil, err
	}
	return tunnel(ctx, proxy, net.JoinHostPort(addresses[0].Unmap().String(), port))
}

// A ProxyStatus is the answer of the user's proxy, when it makes no connection.
type ProxyStatus int

func (s ProxyStatus) Error() string {
	return fmt.Sprintf("the proxy answered %d %s", int(s), http.StatusText(int(s)))
}

func tunnel(ctx context.Context, proxy *url.URL, target string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: connectTime}).DialContext(ctx, "tcp", HostPort(proxy))
	if err != nil {
		return nil, fmt.Errorf("the proxy cannot be reached: %w", err)
	}
	if proxy.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: proxy.Hostname()})
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{}}
	if password, found := proxy.User.Password(); found {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	_ = conn.SetDeadline(time.Now().Add(answerTime)) // if the connection is broken, so is the write
	var response *http.Response
	if err = request.Write(conn); err == nil {
		// Nothing follows the answer until we speak, so the buffer swallows nothing.
		response, err = http.ReadResponse(bufio.NewReader(io.LimitReader(conn, 1<<20)), request)
	}
	if err == nil && response.StatusCode != http.StatusOK {
		err = ProxyStatus(response.StatusCode)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, conn.SetDeadline(time.Time{})
}
