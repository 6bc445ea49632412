//go:build integration

package fetch

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"golang.org/x/crypto/bcrypt"
	"oras.land/oras-go/v2"
	oci "oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
)

// packChart has Helm pack a version of the chart api into the directory charts.
func (u *user) packChart(version string) string {
	u.write("api/Chart.yaml", "apiVersion: v2\nname: api\nversion: "+version+"\n")
	u.run(".", "helm", "package", "api", "--destination", "charts")
	return "charts/api-" + version + ".tgz"
}

func TestRealChartRepository(t *testing.T) {
	u := newUser(t)
	for _, version := range []string{"1.0.0", "1.1.0+build", "2.0.0-rc.1"} {
		u.packChart(version)
	}
	s := u.allow(serve(t, withLogin(basic("me", secret), http.FileServer(http.Dir(u.home)))))
	for _, flags := range [][]string{nil, {"--json", "--url", s.URL + "/charts"}} {
		u.run(".", "helm", append([]string{"repo", "index", "charts"}, flags...)...)
		u.run(".", "helm", "repo", "add", "ours", s.URL+"/charts", "--username", "me", "--password", secret)
		u.opts.CacheDir = t.TempDir()
		u.expect(chart("ours", "api", ""), "Chart.yaml", "1.1.0+build")
		u.expect(chart(s.URL+"/charts", "api", "~1.0"), "Chart.yaml", "1.0.0")
	}
	must(t, os.Rename(filepath.Join(u.home, "charts/api-1.0.0.tgz"), filepath.Join(u.home, "charts/api-2.0.0-rc.1.tgz")))
	u.expect(chart("ours", "api", "2.0.0-rc.1"), "Chart.yaml", "version: 1.0.0") // as Helm does, whatever the index's digest says
}

// startRegistry returns the host of an OCI registry that wants a password, and a function that stops it.
func (u *user) startRegistry() (host string, stop func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(u.t, err)
	host = listener.Addr().String()
	must(u.t, listener.Close())
	hash, err := bcrypt.GenerateFromPassword([]byte(secret), bcrypt.MinCost)
	must(u.t, err)
	registry := exec.Command("docker-registry", "serve", u.write("registry.yml", fmt.Sprintf(
		"version: 0.1\nhttp: {addr: %q}\nstorage: {filesystem: {rootdirectory: %q}}\nauth: {htpasswd: {realm: test, path: %q}}\n",
		host, filepath.Join(u.home, "storage"), u.write("htpasswd", "me:"+string(hash)))))
	must(u.t, registry.Start())
	stop = func() { _, _ = registry.Process.Kill(), registry.Wait() }
	u.t.Cleanup(stop)
	for range 300 {
		if conn, err := net.Dial("tcp", host); err == nil {
			must(u.t, conn.Close())
			return host, stop
		}
		time.Sleep(100 * time.Millisecond)
	}
	u.t.Fatal("the registry did not start")
	return "", nil
}

func TestRealOCIRegistry(t *testing.T) {
	u := newUser(t)
	host, stop := u.startRegistry()
	repository := "oci://" + host + "/charts"
	u.expectFailure(chart(repository, "api", ""), "--fetch-host "+host)
	u.opts.Hosts = []string{host}
	u.expectFailure(chart(repository, "api", ""), "401 Unauthorized; log in")

	u.run(".", "helm", "registry", "login", host, "--plain-http", "--username", "me", "--password", secret)
	var digest string
	for _, version := range []string{"2.0.0-rc.1", "1.1.0+build", "1.0.0"} {
		output := u.run(".", "helm", "push", u.packChart(version), repository, "--plain-http")
		digest = regexp.MustCompile(`sha256:\w+`).FindString(output)
	}
	u.expect(chart(repository, "api", ""), "Chart.yaml", "1.1.0+build")
	u.expect(chart(repository+"/api:1.0.0", "", ""), "Chart.yaml", "1.0.0")
	u.expectFailure(chart(repository, "api", "3.0.0"), "404 Not Found")
	u.expectFailure(chart(repository, "web", ""), "404 Not Found")

	// The same login, as Docker keeps it.
	must(t, os.Rename(filepath.Join(u.home, ".config/helm/registry/config.json"), u.write(".docker/config.json", "")))
	u.expect(chart(repository+"/api@"+digest, "", ""), "Chart.yaml", "1.0.0")

	packed, err := os.ReadFile(filepath.Join(u.home, "charts/api-2.0.0-rc.1.tgz"))
	must(t, err)
	layer := digestOf(string(packed))
	u.write("storage/docker/registry/v2/blobs/sha256/"+layer[:2]+"/"+layer+"/data", string(bytes.Repeat([]byte("x"), len(packed))))
	u.expectFailure(chart(repository, "api", "2.0.0-rc.1"), "its digest does not match")

	stop()
	u.expect(chart(repository, "api", "1.1.0+build"), "Chart.yaml", "1.1.0+build")
	u.expectFailure(chart(repository, "api", "^1"), "cannot be reached")
}

func TestModuleInOCIRegistry(t *testing.T) {
	u := newUser(t)
	host, _ := u.startRegistry()
	u.opts.Hosts = []string{host}
	u.run(".", "helm", "registry", "login", host, "--plain-http", "--username", "me", "--password", secret)
	repository, err := oci.NewRepository(host + "/modules/eks")
	must(t, err)
	repository.PlainHTTP, repository.Client = true, &auth.Client{Credential: registryCredential}
	layer, err := oras.PushBytes(t.Context(), repository, "archive/zip", []byte(zipOf(t, "a/main.tf", "pushed")))
	must(t, err)
	manifest, err := oras.PackManifest(t.Context(), repository, oras.PackManifestVersion1_1, "application/vnd.opentofu.modulepkg", oras.PackManifestOptions{Layers: []ocispec.Descriptor{layer}})
	must(t, err)
	must(t, repository.Tag(t.Context(), manifest, "latest"))
	u.expect(module("oci://"+host+"/modules/eks//a", ""), "main.tf", "pushed")
	u.expect(module("oci://"+host+"/modules/eks//a?digest="+manifest.Digest.String(), ""), "main.tf", "pushed")
	u.expectCached(host, 0, 1)
	u.expectFailure(chart("oci://"+host+"/modules/eks:latest", "", ""), "it has no layer")
}
