//go:build integration

package terraform

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
)

const providerRequirement = `terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}
`

// plannedProfiles runs OpenTofu, and returns each profile's name and selectors by address.
func plannedProfiles(t *testing.T, archive *txtar.Archive, opts Options) map[string]string {
	t.Helper()
	dir := t.TempDir()
	mirror := fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", filepath.Join(os.Getenv("TOOLS"), "env", "plugins"))
	files := append(slices.Clone(archive.Files), txtar.File{Name: "cli.tfrc", Data: []byte(mirror)})
	for _, file := range archive.Files {
		if name := path.Base(file.Name); name != file.Name && strings.TrimSuffix(name, ".json") == "main.tf" {
			files = append(files, txtar.File{Name: path.Dir(file.Name) + "/providers.tf", Data: []byte(providerRequirement)})
		}
	}
	if err := txtar.Write(&txtar.Archive{Files: files}, dir); err != nil {
		t.Fatal(err)
	}
	tofu := func(args ...string) []byte {
		command := exec.CommandContext(t.Context(), "tofu", args...)
		command.Dir = dir
		command.Env = slices.Concat(command.Environ(), opts.Environ, []string{
			"CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE=" + filepath.Join(dir, "cli.tfrc"), "TF_WORKSPACE=" + opts.Workspace,
			"AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_ENDPOINT_URL=" + refusingEndpoint(t),
		})
		var stderr strings.Builder
		command.Stderr = &stderr
		out, err := command.Output()
		if err != nil {
			t.Fatalf("tofu %s: %v\n%s", args[0], err, &stderr)
		}
		return out
	}
	args := []string{"plan", "-no-color", "-input=false", "-out=plan"}
	for _, v := range opts.Variables {
		if v.File != "" {
			args = append(args, "-var-file="+v.File)
		} else {
			args = append(args, "-var="+v.Assignment)
		}
	}
	tofu("init", "-no-color")
	tofu(args...)
	var plan struct {
		Changes []struct {
			Address, Type string
			Change        struct {
				After struct {
					Name     string `json:"fargate_profile_name"`
					Selector []struct {
						Namespace string
						Labels    map[string]string
					}
				}
			}
		} `json:"resource_changes"`
	}
	if err := json.Unmarshal(tofu("show", "-json", "plan"), &plan); err != nil {
		t.Fatal(err)
	}
	profiles := map[string]string{}
	for _, change := range plan.Changes {
		if change.Type == "aws_eks_fargate_profile" {
			var selectors []string
			for _, s := range change.Change.After.Selector {
				selectors = append(selectors, fmt.Sprint(s.Namespace, s.Labels))
			}
			profiles[change.Address] = summary(change.Change.After.Name, selectors)
		}
	}
	return profiles
}

// refusingEndpoint stands in for AWS, which a plan that only creates does not call.
func refusingEndpoint(t *testing.T) string {
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	return server.URL
}

func summary(name string, selectors []string) string {
	return name + ": " + strings.Join(slices.Compact(slices.Sorted(slices.Values(selectors))), ", ")
}

// known returns a value as a plan has it, where an unknown is absent.
func known(v policy.Value) string {
	if !v.IsKnown() {
		return ""
	}
	return v.Text
}

func TestProfilesAgreeWithPlan(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/plan/configurations.txtar")
	if err != nil {
		t.Fatal(err)
	}
	opts := Options{
		Variables: []Variable{{Assignment: "from_file=lost"}, {File: "chosen.tfvars"}, {Assignment: "from_flag={n = 1}"}},
		Environ:   []string{`TF_VAR_from_env=["env"]`, "TF_VAR_from_auto=lost"},
		Workspace: "staging",
	}
	roots, _ := readFiles(archive.Files, opts)
	if len(roots) != 1 {
		t.Fatalf("got %d roots", len(roots))
	}
	got := map[string]string{}
	for _, cluster := range tfresource.Read(roots[0]).Clusters {
		for _, p := range cluster.Profiles {
			var selectors []string
			for _, s := range p.Selectors {
				labels := map[string]string{}
				for _, label := range s.Labels.Items {
					labels[known(label.Key)] = known(label.Value)
				}
				selectors = append(selectors, fmt.Sprint(known(s.Namespace), labels))
			}
			got[p.Address] = summary(known(p.Name), selectors)
		}
	}
	want := plannedProfiles(t, archive, opts)
	if diff := cmp.Diff(want, got); diff != "" || len(want) == 0 {
		t.Errorf("-plan +ours:\n%s", diff)
	}
	t.Logf("compared %d profiles", len(want))
}
