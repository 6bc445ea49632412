package fetch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	goversion "github.com/hashicorp/go-version"
)

// A moduleRegistry is where a host serves Terraform's module registry protocol.
type moduleRegistry struct {
	url   *url.URL
	login login
}

// registryModule takes an address such as //registry.terraform.io/NAMESPACE/NAME/SYSTEM.
func (j job) registryModule(written *url.URL, constraint string) (*bundle, error) {
	address, err := j.parse("https://" + written.Host + written.Path)
	if err != nil {
		return nil, err
	}
	version := strings.TrimPrefix(strings.TrimLeft(strings.TrimSpace(constraint), "= "), "v")
	if !isExactVersion(version) {
		if version, err = j.pickModuleVersion(address, constraint); err != nil {
			return nil, err
		}
	}
	return j.once(keyOf("registry", address, strings.TrimPrefix(version, "v")), func() (*bundle, error) {
		// The registry may spell the version with a "v".
		published, err := j.pickModuleVersion(address, version)
		if err != nil {
			return nil, err
		}
		var download struct{ Location string }
		got, err := j.askRegistry(address, published+"/download", &download)
		if err != nil {
			return nil, err
		}
		b, subdir, err := j.locatedModule(got.url, cmp.Or(download.Location, got.header.Get("X-Terraform-Get")), 0)
		if err != nil {
			return nil, err
		}
		if !b.hasTerraform() {
			return nil, errors.New("it holds no Terraform file")
		}
		return b.pinned(subdir)
	})
}

// pickModuleVersion chooses as Terraform does: the highest that matches, and a pre-release only if it is named.
func (j job) pickModuleVersion(address *url.URL, constraint string) (string, error) {
	wanted, err := goversion.NewConstraint(cmp.Or(constraint, ">= 0"))
	if err != nil {
		return "", remedied{fmt.Errorf("%q is not a version constraint", constraint), correct}
	}
	versions, err := j.moduleVersions.get(address.String(), func() (versions []*goversion.Version, err error) {
		var list struct {
			Modules []struct{ Versions []struct{ Version string } }
		}
		if _, err := j.askRegistry(address, "versions", &list); err != nil || len(list.Modules) == 0 {
			return nil, err
		}
		for _, entry := range list.Modules[0].Versions {
			if version, err := goversion.NewVersion(entry.Version); err == nil {
				versions = append(versions, version)
			}
		}
		return versions, nil
	})
	var best *goversion.Version
	for _, version := range versions {
		isNamed := strings.TrimPrefix(strings.TrimLeft(constraint, "= "), "v") == version.String()
		if wanted.Check(version) && (version.Prerelease() == "" || isNamed) && (best == nil || version.GreaterThan(best)) {
			best = version
		}
	}
	if best == nil {
		return "", cmp.Or(err, error(errNoVersion))
	}
	return best.Original(), nil
}

var errNoRegistry = remedied{errors.New("its host does not answer as a module registry"), correct}

// askRegistry decodes the answer, unless it is empty, to a request about a module.
func (j job) askRegistry(address *url.URL, endpoint string, answer any) (reply, error) {
	registry, err := j.registries.get(address.Host, func() (moduleRegistry, error) {
		return withScheme(j, address.Host, func(scheme string) (moduleRegistry, error) {
			return j.discover(&url.URL{Scheme: scheme, Host: address.Host, Path: "/.well-known/terraform.json"})
		})
	})
	if err != nil {
		return reply{}, err
	}
	got, err := j.get(registry.url.JoinPath(address.Path, endpoint), registry.login, indexSize)
	if err == nil && len(got.body) > 0 && json.Unmarshal(got.body, answer) != nil && got.header.Get("X-Terraform-Get") == "" {
		err = errNoRegistry
	}
	return got, err
}

func (j job) discover(u *url.URL) (registry moduleRegistry, err error) {
	registry.login = terraformLogin(u)
	got, err := j.get(u, registry.login, indexSize)
	if err != nil {
		return registry, err
	}
	var services struct {
		Modules string `json:"modules.v1"`
	}
	if json.Unmarshal(got.body, &services) != nil || services.Modules == "" {
		return registry, errNoRegistry
	}
	if registry.url, err = got.url.Parse(services.Modules); err != nil {
		return registry, errNoRegistry
	}
	return registry, nil
}
