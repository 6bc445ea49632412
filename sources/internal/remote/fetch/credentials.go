package fetch

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"helm.sh/helm/v4/pkg/helmpath"
	"sigs.k8s.io/yaml"
)

// In this file, a file of the user's that is missing or malformed holds no credentials.
// A parser's error is never passed on, since it could quote them.

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func inHome(name string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return "" // a relative name would be in the pull request
	}
	return filepath.Join(home, name)
}

// helmFile returns a file of Helm's configuration, which a variable may name.
func helmFile(variable, name string) string {
	name = helmpath.ConfigPath(name)
	if !filepath.IsAbs(name) {
		name = ""
	}
	return cmp.Or(os.Getenv(variable), name)
}

// A helmRepository is what "helm repo add" recorded.
type helmRepository struct {
	Name, URL, Username, Password, CertFile, KeyFile, CAFile string
	// PassCredentials is set by --pass-credentials.
	PassCredentials bool `json:"pass_credentials_all"`
}

func helmRepositories() []helmRepository {
	var file struct{ Repositories []helmRepository }
	text, err := os.ReadFile(helmFile("HELM_REPOSITORY_CONFIG", "repositories.yaml"))
	if err != nil || yaml.Unmarshal(text, &file) != nil {
		return nil
	}
	return file.Repositories
}

// helmLogin returns the login of the repository that u lies in, for a request to target.
func (j job) helmLogin(u, target *url.URL) (login, error) {
	var found helmRepository
	var l login
	for _, r := range helmRepositories() {
		origin, err := url.Parse(strings.TrimSuffix(r.URL, "/"))
		if err == nil && sameOrigin(origin, u) && strings.HasPrefix(u.Path+"/", origin.Path+"/") && len(r.URL) > len(found.URL) {
			found, l.origin = r, origin
		}
	}
	// Only the repository's own index may send its login to another host, and not one that lies below it.
	if found.PassCredentials && strings.TrimSuffix(u.Path, "/") == l.origin.Path {
		l.origin = target
	}
	if found.Username != "" || found.Password != "" {
		l.authorization = basic(found.Username, found.Password)
	}
	if found.CAFile == "" && found.CertFile == "" {
		return l, nil
	}
	config := &tls.Config{}
	if found.CAFile != "" {
		config.RootCAs = x509.NewCertPool()
		if text, err := os.ReadFile(found.CAFile); err != nil || !config.RootCAs.AppendCertsFromPEM(text) {
			return l, errors.New("the caFile of the Helm repository " + found.Name + " cannot be read")
		}
	}
	if found.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(found.CertFile, found.KeyFile)
		if err != nil {
			return l, errors.New("the certFile or keyFile of the Helm repository " + found.Name + " cannot be read")
		}
		config.Certificates, l.hasCertificate = []tls.Certificate{certificate}, true
	}
	l.transport = j.guard.Transport(config)
	return l, nil
}

// netrcLogin returns what Terraform sends for an archive. A default entry belongs to no host, and is not used.
func netrcLogin(u *url.URL) login {
	text, _ := os.ReadFile(cmp.Or(os.Getenv("NETRC"), inHome(".netrc")))
	entry, words := map[string]string{}, strings.Fields(string(text))
	isOurs := false
	for i := 0; i+1 < len(words); i++ {
		switch words[i] {
		case "default":
			isOurs = false
		case "machine":
			i++
			isOurs = len(entry) == 0 && (strings.EqualFold(words[i], u.Host) || strings.EqualFold(words[i], u.Hostname()))
		case "login", "password", "account":
			if i++; isOurs {
				entry[words[i-1]] = words[i]
			}
		}
	}
	if len(entry) == 0 {
		return login{}
	}
	return login{origin: u, authorization: basic(entry["login"], entry["password"])}
}

// terraformLogin returns the token for a registry: from a TF_TOKEN_ variable, the CLI's configuration, or "terraform login".
func terraformLogin(registry *url.URL) login {
	var token string
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if host, found := strings.CutPrefix(name, "TF_TOKEN_"); found && strings.EqualFold(strings.NewReplacer("__", "-", "_", ".").Replace(host), registry.Host) {
			token = value
		}
	}
	files := []string{os.Getenv("TF_CLI_CONFIG_FILE"), inHome(".tofurc"), inHome(".terraformrc"), inHome(".terraform.d/credentials.tfrc.json")}
	if dir, err := os.UserConfigDir(); err == nil {
		for _, name := range []string{"opentofu/tofurc", "opentofu/credentials.tfrc.json", "tofu.rc", "terraform.rc", "terraform.d/credentials.tfrc.json"} {
			files = append(files, filepath.Join(dir, name))
		}
	}
	for _, name := range files {
		token = cmp.Or(token, terraformToken(name, registry.Host))
	}
	if token == "" {
		return login{}
	}
	return login{origin: registry, authorization: "Bearer " + token}
}

func terraformToken(name, host string) string {
	text, err := os.ReadFile(name)
	if err != nil {
		return ""
	}
	file, _ := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	if strings.HasPrefix(strings.TrimSpace(string(text)), "{") {
		file, _ = hcljson.Parse(text, name)
	}
	content, _, _ := file.Body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "credentials", LabelNames: []string{"host"}}}})
	for _, block := range content.Blocks {
		if arguments, _ := block.Body.JustAttributes(); strings.EqualFold(block.Labels[0], host) && arguments["token"] != nil {
			if token, _ := arguments["token"].Expr.Value(nil); token.Type() == cty.String && token.IsKnown() && !token.IsNull() {
				return token.AsString()
			}
		}
	}
	return ""
}
