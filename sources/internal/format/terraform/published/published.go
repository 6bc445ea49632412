// Package published knows the widely used modules that make Fargate profiles or what those need, or install add-ons.
// For each it has a stand-in: a small module that gives the same resources
// at the same addresses, from the same arguments.
package published

import (
	"embed"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing/fstest"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
)

// The files end in .hcl so that nothing takes them for configuration of this repository.
//
//go:embed *.hcl
var standIns embed.FS

var loaded sync.Map // of func() *config.Module, by name

// Module returns the stand-in with a name that [Find] gave, or that another stand-in calls.
func Module(name string) *config.Module {
	load, _ := loaded.LoadOrStore(name, sync.OnceValue(func() *config.Module {
		file, version, hasVersion := strings.Cut(name, "@")
		text, _ := standIns.ReadFile(file + ".hcl") // the names are ours
		if hasVersion {
			text = append(text, versionLocals(version)...)
		}
		return config.LoadFiles(&filetext.Tree{FS: fstest.MapFS{"main.tf": {Data: text}}}, false, map[string]string{"main.tf": "main.tf"})
	}))
	return load.(func() *config.Module)()
}

// A Call is what can be told of a module call without evaluating it.
type Call struct {
	Name, Source, Version string
	Arguments             []string
	// Keys are those of the objects written in the arguments.
	Keys []string
	// Profiles is the text of the argument fargate_profiles.
	Profiles string
}

func (c Call) hasAny(names ...string) bool {
	return slices.ContainsFunc(c.Arguments, func(name string) bool { return slices.Contains(names, name) })
}

// Canonical returns one spelling for the sources that Terraform takes to be the same.
func Canonical(source string) string {
	source = strings.ToLower(source)
	for _, prefix := range []string{"git::", "tfr://", "https://", "http://", "ssh://", "git@", "registry.terraform.io", "registry.opentofu.org", "/"} {
		source = strings.TrimPrefix(source, prefix)
	}
	return strings.NewReplacer(":", "/", ".git//", "//", ".git?", "?").Replace(strings.TrimSuffix(source, ".git"))
}

// IsRemote reports whether a Terragrunt source is something other than a path.
func IsRemote(source string) bool {
	host, _, _ := strings.Cut(source, "/")
	return strings.Contains(source, "://") || strings.Contains(source, "::") || strings.Contains(host, "@") ||
		slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org"}, host)
}

// Find returns the name of the stand-in for a call, or "".
func Find(call Call) string {
	address, query, _ := strings.Cut(Canonical(call.Source), "?")
	address, subdirectory, _ := strings.Cut(address, "//")
	subdirectory = strings.Trim(subdirectory, "./")
	for parameter := range strings.SplitSeq(query, "&") {
		if key, value, _ := strings.Cut(parameter, "="); key == "ref" || key == "version" {
			call.Version = strings.TrimPrefix(value, "tags/")
		}
	}
	switch strings.TrimSuffix(address, "/") + " " + subdirectory {
	case "terraform-aws-modules/eks/aws ", "github.com/terraform-aws-modules/terraform-aws-eks ":
		if isBeforeVersion18(call) {
			return "eks-17"
		}
		if call.hasAny("cluster_name") { // version 21 has no such argument
			return withVersion("eks", call.Version+",<21", "18.31.2", "19.21.0", "20.37.2")
		}
		return withVersion("eks", call.Version, "18.31.2", "19.21.0", "20.37.2", "21.19.0")
	case "terraform-aws-modules/eks/aws modules/karpenter", "github.com/terraform-aws-modules/terraform-aws-eks modules/karpenter":
		return withVersion("eks-karpenter", call.Version, "19.21.0", "20.37.2", "21.19.0")
	case "aws-ia/eks-blueprints-addons/aws ", "github.com/aws-ia/terraform-aws-eks-blueprints-addons ":
		return withVersion("blueprints-addons", call.Version, "1.24.3")
	case "aws-ia/eks-blueprints-addon/aws ", "github.com/aws-ia/terraform-aws-eks-blueprints-addon ":
		return "blueprints-addon"
	case "terraform-aws-modules/eks/aws modules/fargate", "github.com/terraform-aws-modules/terraform-aws-eks modules/fargate":
		return "eks-17-fargate"
	case "terraform-aws-modules/eks/aws modules/fargate-profile", "github.com/terraform-aws-modules/terraform-aws-eks modules/fargate-profile":
		return "eks-fargate-profile"
	case "terraform-aws-modules/eks/aws modules/eks-managed-node-group", "github.com/terraform-aws-modules/terraform-aws-eks modules/eks-managed-node-group":
		return "eks-managed-node-group"
	case "terraform-aws-modules/eks/aws modules/self-managed-node-group", "github.com/terraform-aws-modules/terraform-aws-eks modules/self-managed-node-group":
		return "eks-self-managed-node-group"
	case "terraform-aws-modules/eks/aws modules/aws-auth", "github.com/terraform-aws-modules/terraform-aws-eks modules/aws-auth":
		return "eks-aws-auth"
	case "terraform-aws-modules/vpc/aws ", "github.com/terraform-aws-modules/terraform-aws-vpc ":
		return withVersion("vpc", call.Version, "2.78.0", "3.19.0", "6.6.0")
	case "terraform-aws-modules/vpc/aws modules/vpc-endpoints", "github.com/terraform-aws-modules/terraform-aws-vpc modules/vpc-endpoints":
		return "vpc-endpoints"
	case "gitops-bridge-dev/gitops-bridge/helm ", "github.com/gitops-bridge-dev/terraform-helm-gitops-bridge ":
		return withVersion("gitops-bridge", call.Version, "0.0.2")
	case "cloudposse/eks-fargate-profile/aws ", "github.com/cloudposse/terraform-aws-eks-fargate-profile ":
		return "cloudposse-fargate-profile"
	case "cloudposse/label/null ", "github.com/cloudposse/terraform-null-label ":
		return "cloudposse-label"
	case "github.com/aws-ia/terraform-aws-eks-blueprints ":
		return "blueprints"
	case "github.com/aws-ia/terraform-aws-eks-blueprints modules/aws-eks-fargate-profiles":
		return "blueprints-fargate-profile"
	}
	return ""
}

var constraint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*([=~<>!]*)\s*v?(\d+)((?:\.\d+)*)\s*$`) })

// isBeforeVersion18 goes by the version if that settles it, and else by the arguments.
func isBeforeVersion18(call Call) bool {
	for part := range strings.SplitSeq(call.Version, ",") {
		match := constraint().FindStringSubmatch(part)
		if match == nil {
			continue
		}
		major, _ := strconv.Atoi(match[2])
		switch operator := match[1]; {
		case operator == "" || operator == "=" || operator == "~>" && match[3] != "":
			return major < 18
		case operator[0] == '<' && (major < 18 || operator == "<" && major == 18 && strings.Trim(match[3], ".0") == ""):
			return true
		case operator[0] != '<' && operator[0] != '!' && major >= 18:
			return false
		}
	}
	if call.hasAny("subnet_ids", "name", "create", "fargate_profile_defaults") {
		return false
	}
	isFlat := strings.Contains(call.Profiles, "namespace") && !strings.Contains(call.Profiles, "selectors")
	return isFlat || call.hasAny("subnets", "fargate_subnets", "create_eks", "worker_groups", "node_groups", "manage_aws_auth", "write_kubeconfig")
}

// MakesNoProfiles reports whether a source that has no stand-in is known to make none.
func MakesNoProfiles(source string) bool {
	address := Canonical(source)
	return strings.HasPrefix(address, "cloudposse/eks-cluster/") || strings.HasPrefix(address, "terraform-aws-modules/")
}

// MayMakeProfiles guesses, for a module that is not on disk, whether the user
// should be told so. It errs toward telling.
func MayMakeProfiles(call Call) bool {
	address, _, _ := strings.Cut(Canonical(call.Source), "?")
	repository, subdirectory, _ := strings.Cut(address, "//")
	has := func(text string, wanted ...string) bool {
		return slices.ContainsFunc(words(text), func(word string) bool { return slices.Contains(wanted, word) })
	}
	forECS := has(address, "ecs", "batch", "atlantis") && !has(address, "eks")
	for _, name := range slices.Concat(call.Arguments, call.Keys) {
		if has(name, "fargate") && has(name, "profile", "profiles", "selector", "selectors", "namespace", "namespaces") && !has(name, "arn", "arns", "role") {
			return true
		}
	}
	// The module's own name is its subdirectory, if it has one.
	own := repository
	if strings.Trim(subdirectory, "./") != "" {
		own = subdirectory
	}
	isAccessory := has(own, "addon", "addons", "irsa", "iam", "role", "auth", "node", "nodes", "nodegroup", "workers", "karpenter", "helm",
		"identity", "controller", "driver", "autoscaler", "dns", "vpc", "teams", "observability", "monitoring", "logging", "data", "capability")
	switch {
	case forECS, MakesNoProfiles(call.Source):
		return false
	case has(own, "fargate") && (has(address, "eks", "profile", "profiles") || !call.hasAny("container_definitions", "task_definition", "container_image", "image")):
		return true
	case isAccessory:
		return false
	}
	mentionsFargate := has(call.Name, "fargate") || slices.ContainsFunc(call.Arguments, func(name string) bool { return has(name, "fargate") })
	return has(own, "eks") || mentionsFargate || address == "" && has(call.Name, "eks")
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
}
