// Package live lists and watches the objects of a Kubernetes cluster. It only
// ever reads, and it gives no meaning to an object: it hands the JSON of each
// to a [Reader].
package live

import (
	"context"
	"io"
	"net/url"
	"sync"
	"time"

	"k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // for auth-provider: oidc; at start-up it only registers a function
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// A Reader turns the JSON of one object into what is kept of it, or reports
// false to drop it. It must not retain raw. It is never called concurrently.
type Reader[T any] func(raw []byte) (T, bool)

// A Client talks to one API server.
type Client struct {
	// Notice is told, in one line, what the user should know. It may be nil.
	Notice func(string)

	rest rest.Interface
	// server is the address without any password in it.
	server string
	// pause is the unit of all waiting: between attempts, and for a cluster to settle.
	pause time.Duration
}

// client-go logs through a global, even where a request has a logger of its own.
var silenceKlog = sync.OnceFunc(func() { klog.SetLogger(klog.Logger{}) })

// Connect finds the configuration as kubectl does. It makes no request.
func Connect(kubeconfig, contextName string) (*Client, error) {
	silenceKlog()
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	rules.MigrationRules = nil // they write to the home directory
	overrides := &clientcmd.ConfigOverrides{CurrentContext: contextName}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, failure.Failf(failure.ErrUsage, "no Kubernetes cluster is configured: pass --kubeconfig or --context, or run aws eks update-kubeconfig")
	}
	if err != nil {
		return nil, badConfiguration(err)
	}
	config = dynamic.ConfigFor(config)
	config.ContentType, config.AcceptContentTypes = "application/json", "application/json"
	config.UserAgent = "fargatelint"
	config.WarningHandler = rest.NoWarnings{}
	// Lists go one page at a time, so this only bounds a run of tiny pages.
	config.QPS, config.Burst = 50, 100
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, badConfiguration(err)
	}
	server := client.Get().URL()
	return &Client{rest: client, server: server.Scheme + "://" + server.Host, pause: time.Second}, nil
}

func badConfiguration(err error) error {
	return failure.Failf(failure.ErrUsage, "cannot use the kubeconfig: %s", failure.OneLine(err.Error()))
}

// withoutRetries returns a client whose requests fail at the first refusal. Otherwise
// client-go repeats a throttled request ten times, and tells nobody meanwhile.
func (c *Client) withoutRetries() *Client {
	copied := *c
	copied.rest = singleAttempts{c.rest}
	return &copied
}

type singleAttempts struct{ rest.Interface }

func (s singleAttempts) Get() *rest.Request { return s.Interface.Get().MaxRetries(0) }

// Notify passes a line on to Notice, if there is one.
func (c *Client) Notify(line string) {
	if c.Notice != nil {
		c.Notice(line)
	}
}

// get returns the body of a reply as it arrives.
func (c *Client) get(ctx context.Context, path string, params url.Values) (io.ReadCloser, error) {
	request := c.rest.Get().AbsPath(path)
	for name := range params {
		if value := params.Get(name); value != "" {
			request.Param(name, value)
		}
	}
	if params.Has("resourceVersionMatch") {
		// For a version in the future, each of the usual ten retries would wait seconds.
		request.MaxRetries(1)
	}
	type reply struct {
		body io.ReadCloser
		err  error
	}
	// client-go waits for a credential plugin whatever the context says.
	replies := make(chan reply, 1)
	go func() {
		body, err := request.Stream(ctx)
		replies <- reply{body, err}
	}()
	select {
	case r := <-replies:
		return r.body, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
