// Package leftover looks through what no reader took, for signs of pods. It reads
// no workload: it only says that something was not checked, and how to have it checked.
package leftover

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// A form is a kind of file that no reader takes, and that may hold a pod spec or a release.
type form struct {
	// what completes "FILE is ...".
	what, remedy string
	extensions   []string
	// holds finds the line that shows a pod spec or a release.
	holds func() *regexp.Regexp
}

const pipeIn = " | fargatelint check . -"

var (
	// A pod spec in YAML, JSON or HCL, or an object that installs a chart.
	inYAML = lazy.Regexp(`(?m)(?:^[ \t-]*|[{,]\s*)["']?containers["']?\s*[:=]\s*(?:\[|\{\{|\$\{|#|$)` +
		`|kind"?\s*:\s*["']?(?:HelmRelease|HelmChart)\b|^[ \t-]*(?:chart_ref|remoteChart|chartPath):|^releases:\s*$`)
	inCode = lazy.Regexp(`(?i)\bcontainers["']?\s*\+?\s*[:=]|\b(?:container|deployment|statefulSet|cronJob)\.new\(|helm\.template\(` +
		`|add_?helm_?chart|\bHelmChart\(|helm\.(?:sh\.)?v\d\.(?:New)?(?:Release|Chart)\(|kplus\.Deployment\(`)
	ofKubernetes = lazy.Regexp(`(?i)k8s|kube|apiVersion|\beks\b|helm|\bkind["']?\s*[:=]|\.new\(|chart`)
)

var (
	forms = []form{
		{"Jsonnet", "pipe in what it gives: jsonnet FILE" + pipeIn, []string{".jsonnet", ".libsonnet"}, inCode},
		{"a configuration program", "pipe in the manifests that it gives: ..." + pipeIn, []string{".cue", ".dhall", ".k", ".pkl", ".nix", ".star", ".ncl"}, inCode},
		{"a script", "move the manifest to a file of its own, or pipe it in: ..." + pipeIn, scriptExtensions, inYAML},
		{
			"a template", "render it and pipe the result in, and leave the template out with --exclude",
			[]string{".tpl", ".tftpl", ".tmpl", ".gotmpl", ".j2", ".jinja", ".jinja2", ".erb", ".ejs", ".hbs", ".mustache", ".envsubst", ".in", ".template"}, inYAML,
		},
	}
	scriptExtensions = []string{".sh", ".bash", ".ps1", ".mk"}
	program          = form{"part of a program", "pipe in the manifests that it gives, or name the folder that it writes them to", nil, inCode}
	anyOther         = form{"in no format that is read", "pipe in the manifests that it leads to: ..." + pipeIn, nil, inYAML}
)

// MayHold reports, by its name, whether a file that is neither YAML nor JSON is worth a look.
func MayHold(name string) bool {
	base := strings.ToLower(path.Base(name))
	isCopy := slices.Contains([]string{".bak", ".orig", ".old", ".disabled", ".md", ".snap", ".golden"}, path.Ext(base))
	return formOf(name) != &anyOther || base == "makefile" || !isCopy && (strings.Contains(base, ".yaml") || strings.Contains(base, ".yml"))
}

// Mentions is a quick test of a YAML or JSON file. If it fails, nothing is found in the file.
func Mentions(text []byte) bool {
	words := []string{"containers", "argate", "Helm", "chart_ref", "remoteChart", "chartPath", "releases:"}
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

func formOf(name string) *form {
	for i := range forms {
		if slices.Contains(forms[i].extensions, strings.ToLower(path.Ext(name))) {
			return &forms[i]
		}
	}
	return &anyOther
}

// Find says why a file was not checked, if it holds a pod spec or a release. Otherwise it returns nil.
func Find(name string, text []byte) *policy.Doubt { return formOf(name).find(name, text) }

// FindInProgram is [Find] for a source file of a CDK, cdk8s or Pulumi project.
func FindInProgram(name string, text []byte) *policy.Doubt { return program.find(name, text) }

var describesPods = lazy.Regexp(`CustomResourceDefinition|"?\$schema"?\s*:|"swagger"|openAPIV3Schema|kyverno\.io/|gatekeeper\.sh/`)

// DescribesPods reports whether a text is a schema or a policy, which speaks of pod specs and holds none.
func DescribesPods(text []byte) bool { return describesPods().Match(text) }

func (f *form) find(name string, text []byte) *policy.Doubt {
	if DescribesPods(text) {
		return nil // such files are often the largest, so they are spared the search
	}
	at := f.holds().FindIndex(text)
	if at == nil || !ofKubernetes().Match(text) {
		return nil
	}
	line := 1 + bytes.Count(bytes.TrimRight(text[:at[1]], " \t\r\n"), []byte("\n"))
	return &policy.Doubt{
		Kind: policy.Unsupported, Ref: name,
		Cause: name + " holds a pod spec or a release, and is " + f.what, Remedy: f.remedy, Origin: startOf(name, line),
	}
}

// startOf is a place with no text, since a line that was never parsed may hold a secret.
func startOf(name string, line int) policy.Location {
	return policy.Location{File: name, Line: line, Column: 1, EndColumn: 2}
}
