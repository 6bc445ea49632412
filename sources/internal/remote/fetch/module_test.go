package fetch

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

// These two only parse.

func TestParseModule(t *testing.T) {
	for source, want := range map[string]string{
		"acme/eks/aws":                                     "registry //registry.terraform.io/acme/eks/aws ",
		"acme/eks/aws//modules/a":                          "registry //registry.terraform.io/acme/eks/aws modules/a",
		"TF.example:8443/acme/eks/aws":                     "registry //tf.example:8443/acme/eks/aws ",
		"tfr:///acme/eks/aws//a?version=1.0.0":             "registry //registry.terraform.io/acme/eks/aws?version=1.0.0 a",
		"tfr://tf.example/acme/eks/aws?version=1.0.0":      "registry //tf.example/acme/eks/aws?version=1.0.0 ",
		"github.com/acme/eks":                              "git https://github.com/acme/eks.git ",
		"github.com/acme/eks/modules?ref=v1":               "git https://github.com/acme/eks.git?ref=v1 modules",
		"github.com/acme/eks.git//a/b?ref=a//b":            "git https://github.com/acme/eks.git?ref=a//b a/b",
		"git@git.example:acme/eks.git//a?ref=v1":           "git scp://git@git.example/acme/eks.git?ref=v1 a",
		"git::git@git.example:acme/eks.git":                "git scp://git@git.example/acme/eks.git ",
		"git::ssh://git@git.example:2222/eks.git//a":       "git ssh://git@git.example:2222/eks.git a",
		"git::https://git.example/eks.git//?ref=v1":        "git https://git.example/eks.git?ref=v1 ",
		"https://files.example/eks//*?archive=tar.gz":      "http https://files.example/eks?archive=tar.gz *",
		"s3::https://bucket.example/eks.zip":               "s3 https://bucket.example/eks.zip ",
		"oci://registry.example/acme/eks//a?tag=1.0.0":     "oci oci://registry.example/acme/eks?tag=1.0.0 a",
		"git::ext::sh -c id":                               "",
		"git::/srv/eks.git":                                "",
		"/srv/eks":                                         "",
		"git::-oProxyCommand=x@git.example:acme/eks.git//": "",
	} {
		got := ""
		if m, err := parseModule(source); err == nil {
			got = fmt.Sprint(m.getter, " ", m.url, " ", m.subdir)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestParseBase(t *testing.T) {
	for address, want := range map[string]string{
		"https://git.example/acme/app/deploy/base?ref=v1":      "https://git.example/acme/app deploy/base v1 true",
		"https://git.example/a/b/app//base?version=v1&timeout": "https://git.example/a/b/app base v1 false",
		"https://git.example/a/b/app.git/base/":                "https://git.example/a/b/app.git base  false",
		"https://git.example/a/b/_git/app/base":                "https://git.example/a/b/_git/app base  false",
		"github.com/acme/app/base/?ref=v1":                     "https://github.com/acme/app base v1 false",
		"git::https://git.example/acme/app":                    "https://git.example/acme/app   false",
		"git@git.example:acme/app.git//base":                   "scp://git@git.example/acme/app.git base  false",
	} {
		b, err := parseBase(address)
		if got := fmt.Sprintf("%s %s %s %v", b.repository, b.subdir, b.ref, b.mayBeFile); got != want || err != nil {
			t.Errorf("%s: got %q (%v), want %q", address, got, err, want)
		}
	}
}

func TestArchives(t *testing.T) {
	packed := tgz(t, "top-1a2b/m/main.tf", "from tar")
	s := serve(t, pages{
		"/m.tar.gz": packed, "/download": packed, "/m.zip": zipOf(t, "main.tf", "from zip"),
		"/vanity": `<meta name="terraform-get" content="./m.tar.gz//top-1a2b">`,
		"/local":  `<meta name="terraform-get" content="file:///srv/m">`,
		"/loop":   `<meta name="terraform-get" content="/loop">`,
	})
	u := newUser(t, s.host)
	u.expect(module(s.URL+"/m.zip", ""), "main.tf", "from zip")
	u.expect(module(s.URL+"/vanity//m", ""), "main.tf", "from tar")
	s.taken()
	u.expect(module(s.URL+"/download//*/m?z=1&archive=tar.gz&a=%7e&checksum=sha256:"+digestOf(packed), ""), "main.tf", "from tar")
	if query := s.taken()[0].URL.RawQuery; query != "z=1&a=%7e" {
		t.Errorf("the server got the query %q", query)
	}
	u.expectFailure(module(s.URL+"/m.zip?checksum=sha256:"+digestOf(packed), ""), "its digest does not match")
	u.expectFailure(module(s.URL+"/m.zip//a?token="+secret, ""), "it has no a")
	u.expectFailure(module(s.URL+"/local", ""), "the type file")
	u.expectFailure(module(s.URL+"/loop", ""), "more than 10 times")
	u.expectFailure(module("git::file:///srv/m.git", ""), "not file")
	u.expectFailure(module("git::"+s.URL+"/m.git?ref=--upload-pack=id", ""), "its ref is not")
	u.expectFailure(module("git::"+s.URL+"/m.git?ref=a:refs/b", ""), "its ref is not")
	s.Close()
	u.expectFailure(module(s.URL+"/m.zip?token="+secret, ""), "it cannot be reached: connection refused")
}

func TestNetrc(t *testing.T) {
	storage := serve(t, pages{"/m.zip": zipOf(t, "main.tf", "x")})
	s := serve(t, withLogin(basic("me", secret), pages{"/m.zip": "-> " + storage.URL + "/m.zip"}))
	u := newUser(t, s.host, storage.host)
	u.write(".netrc", "machine "+s.host+"\n login me\n password "+secret+"\ndefault login all password "+secret+"\n")
	u.expect(module(s.URL+"/m.zip?token="+secret, ""), "main.tf", "x")
	u.expect(module(storage.URL+"/m.zip", ""), "main.tf", "x")
	storage.expectAnonymous(t)
}

func TestRegistry(t *testing.T) {
	archives := pages{}
	storage := serve(t, archives)
	var listed []string
	for _, version := range []string{"1.2.0", "1.2.5", "1.10.0", "2.0.0", "3.0.0-rc1"} {
		archives["/"+version] = tgz(t, "top/modules/a/main.tf", "version "+version+"\n")
		listed = append(listed, fmt.Sprintf(`{"version": %q}`, version))
	}
	mux := http.NewServeMux()
	mux.Handle("/", pages{
		"/.well-known/terraform.json": `{"login.v1": {}, "modules.v1": "/v1/"}`,
		"/v1/acme/eks/aws/versions":   `{"modules": [{"versions": [` + strings.Join(listed, ",") + `]}]}`,
	})
	mux.HandleFunc("/v1/acme/eks/aws/{version}/download", func(w http.ResponseWriter, r *http.Request) {
		if version := r.PathValue("version"); version == "2.0.0" {
			_, _ = fmt.Fprintf(w, `{"location": "%s/2.0.0//top?archive=tgz"}`, storage.URL)
		} else {
			w.Header().Set("X-Terraform-Get", storage.URL+"/"+version+"//*?archive=tgz")
			w.WriteHeader(http.StatusNoContent)
		}
	})
	s := serve(t, withLogin("Bearer "+secret, mux))
	u, address := newUser(t, s.host, storage.host), s.host+"/acme/eks/aws//modules/a"
	u.expectFailure(module(address, ""), "401 Unauthorized")
	u.write(".terraformrc", fmt.Sprintf("credentials %q {\n  token = %q\n}\n", s.host, secret))
	for constraint, want := range map[string]string{
		"": "2.0.0", "~> 1.2": "1.10.0", "~> 1.2.0": "1.2.5", ">= 1.0, < 1.2.5": "1.2.0", "= 1.2.5": "1.2.5", "1.2": "1.2.0", "3.0.0-rc1": "3.0.0-rc1",
	} {
		u.expect(module(address, constraint), "main.tf", "version "+want+"\n")
	}
	u.write(".terraformrc", "{ malformed")
	u.write(".terraform.d/credentials.tfrc.json", fmt.Sprintf(`{"credentials": {%q: {"token": %q}}}`, s.host, secret))
	u.expectFailure(module(address, "> 3.0"), "no published version matches")
	storage.expectAnonymous(t)

	s.Close()
	storage.Close()
	u.expect(module("tfr://"+address+"?version=1.2.5", ""), "main.tf", "version 1.2.5")
}

func TestTokenVariable(t *testing.T) {
	newUser(t)
	t.Setenv("TF_TOKEN_tf__one_example", secret)
	for host, want := range map[string]string{"tf-one.example": "Bearer " + secret, "tf-one.example:444": "", "one.example": ""} {
		if got := terraformLogin(&url.URL{Host: host}).authorization; got != want {
			t.Errorf("%s: got %q", host, got)
		}
	}
}
