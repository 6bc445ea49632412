package guard

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
)

// Relay serves an HTTP proxy on loopback until ctx ends, for a program that makes its own
// connections. It leads only to the host of target. failed is told why a connection was not made.
func (g *Guard) Relay(ctx context.Context, target *url.URL, failed func(error)) (proxyURL string, err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	fail := func(w http.ResponseWriter, _ *http.Request, err error) {
		failed(err)
		w.WriteHeader(http.StatusBadGateway)
	}
	quiet := log.New(io.Discard, "", 0)
	forward := &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: g.Transport(nil), ErrorHandler: fail, ErrorLog: quiet}
	server := &http.Server{ReadHeaderTimeout: connectTime, ErrorLog: quiet, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case HostPort(r.URL) != HostPort(target):
			fail(w, r, &Refusal{Reason: "it leads to another host, " + r.URL.Host})
		case r.Method != http.MethodConnect:
			forward.ServeHTTP(w, r)
		default:
			if err := g.splice(ctx, w, HostPort(target)); err != nil {
				fail(w, r, err)
			}
		}
	})}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }() // it ends when it is closed
	return "http://" + listener.Addr().String(), nil
}

// splice answers a CONNECT request, and copies both ways until either side closes.
func (g *Guard) splice(ctx context.Context, w http.ResponseWriter, hostPort string) error {
	server, err := g.dialForTLS(ctx, "tcp", hostPort)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	// The program reports a broken connection itself.
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, buffered)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
	return nil
}
