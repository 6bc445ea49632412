package fetch

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"testing"
	"time"
)

func TestChartVersions(t *testing.T) {
	s := serve(t, chartPages(t, "1.2.0", "1.10.0", "v1.3.0", "2.0.0", "3.0.0-rc.1"))
	u := newUser(t, s.host)
	for constraint, want := range map[string]string{
		"": "2.0.0", "1.2.0": "1.2.0", "v1.2.0": "1.2.0", "1.3.0": "v1.3.0", "^1.0": "1.10.0", "~1.2": "1.2.0", "1.x": "1.10.0",
		">=1.0.0 <1.5.0": "v1.3.0", ">=0.0.0-0": "3.0.0-rc.1",
	} {
		u.expect(chart(s.URL+"/charts/", "api", constraint), "Chart.yaml", "version: "+want+"\n")
	}
	u.expect(chart(s.URL+"/charts/api-1.2.0.tgz", "", ""), "Chart.yaml", "1.2.0")
	u.expectFailure(chart(s.URL+"/charts", "api", "9.0.0"), "/charts/api 9.0.0 was not fetched: no published version matches")
	u.expectFailure(chart(s.URL+"/charts", "api", "one"), "not a version constraint")
	u.expectFailure(chart(s.URL+"/charts", "web", ""), "no such chart")
	u.expectFailure(chart(s.URL+"/other", "api", ""), "404 Not Found")
	u.expectFailure(chart(s.URL+"/charts/index.yaml", "", ""), "not a whole zip")
	u.expectFailure(chart("stable", "api", ""), "helm repo add")
}

func TestChartDigest(t *testing.T) {
	p := chartPages(t, "1.0.0")
	p["/charts/api-1.0.0.tgz"] = tgz(t, "api/Chart.yaml", "replaced")
	s := serve(t, p)
	u, source := newUser(t, s.host), chart(s.URL+"/charts", "api", "1.0.0")
	u.expect(source, "Chart.yaml", "replaced")
	u.expectCached(source, 0, 0)
}

func TestHelmPassesCredentialsIfAsked(t *testing.T) {
	storage := serve(t, withLogin(basic("me", secret), chartPages(t, "1.0.0")))
	index := "entries: {api: [{version: 1.0.0, urls: ['" + storage.URL + "/charts/api-1.0.0.tgz']}]}"
	s := serve(t, pages{"/charts/index.yaml": index, "/charts/below/index.yaml": index})
	u := newUser(t, s.host, storage.host)
	entry := "repositories:\n- {name: ours, url: '" + s.URL + "/charts', username: me, password: " + secret
	t.Setenv("HELM_REPOSITORY_CONFIG", u.write("repositories.yaml", entry+", pass_credentials_all: false}"))
	u.expectFailure(chart(s.URL+"/charts", "api", "1.0.0"), "401 Unauthorized")
	u.write("repositories.yaml", entry+", pass_credentials_all: true}")
	u.expectFailure(chart(s.URL+"/charts/below", "api", "1.0.0"), "401 Unauthorized")
	storage.expectAnonymous(t)
	u.expect(chart(s.URL+"/charts/", "api", "1.0.0"), "Chart.yaml", "1.0.0")
}

func TestChartRefusals(t *testing.T) {
	other := serve(t, chartPages(t, "1.0.0"))
	s := serve(t, pages{
		"/moved/index.yaml":     "-> " + other.URL + "/charts/index.yaml",
		"/elsewhere/index.yaml": "entries: {api: [{version: 1.0.0, urls: ['" + other.URL + "/charts/api-1.0.0.tgz']}]}",
		"/file/index.yaml":      "entries: {api: [{version: 1.0.0, urls: ['file:///api.tgz']}]}",
		"/loop/index.yaml":      "-> /loop/index.yaml",
	})
	u := newUser(t, s.host)
	for _, address := range []string{other.URL + "/charts", s.URL + "/moved", s.URL + "/elsewhere", "oci://" + other.host} {
		u.expectFailure(chart(address, "api", "1.0.0"), "--fetch-host "+other.host)
	}
	u.expectFailure(chart(s.URL+"/file", "api", ""), "only HTTPS is fetched, not file")
	u.expectFailure(chart(s.URL+"/loop", "api", ""), "redirects more than 10 times")
	if requests := other.taken(); len(requests) > 0 {
		t.Errorf("the host that is not allowed got %d requests", len(requests))
	}
}

func TestHelmLoginStaysWithItsHost(t *testing.T) {
	p := chartPages(t, "1.0.0")
	storage := serve(t, p)
	s := newSite(t, withLogin(basic("me", secret), pages{
		"/charts/index.yaml":    p["/charts/index.yaml"] + "  - {version: 2.0.0, urls: ['" + storage.URL + "/charts/api-1.0.0.tgz']}\n",
		"/charts/api-1.0.0.tgz": "-> " + storage.URL + "/charts/api-1.0.0.tgz",
	}))
	s.StartTLS()
	u := newUser(t, s.host, storage.host)
	authority := u.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})))
	u.expectFailure(chart(s.URL+"/charts", "api", ""), "certificate")

	entry := fmt.Sprintf("repositories:\n- {name: ours, url: '%s/charts', caFile: '%s'", s.URL, authority)
	t.Setenv("HELM_REPOSITORY_CONFIG", u.write("repositories.yaml", entry+"}"))
	u.expectFailure(chart(s.URL+"/charts", "api", ""), "401 Unauthorized; log in")
	u.expectFailure(chart("https://me:"+secret+"@"+s.host+"/charts?token="+secret, "web", ""), "no such chart")

	u.write("repositories.yaml", entry+", username: me, password: "+secret+"}")
	u.expect(chart("@ours", "api", "1.0.0"), "Chart.yaml", "1.0.0")
	u.expect(chart(s.URL+"/charts", "api", "2.0.0"), "Chart.yaml", "1.0.0")
	storage.expectAnonymous(t)
}

func TestTimeout(t *testing.T) {
	s := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	u := newUser(t, s.host)
	u.opts.Timeout = 50 * time.Millisecond
	u.expectFailure(chart(s.URL, "api", ""), "it took more than 50ms; raise --timeout")
}
