// Package pipeline reads the deploy commands of shell scripts, Makefiles, and the pipelines of GitHub and GitLab.
//
// Each of those has a file here that finds its scripts and their variables. The package shell
// finds the commands in a script, and the package commands says what they deploy or create.
package pipeline

import (
	"bytes"
	"io/fs"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/pipeline/commands"
	"github.com/fargatelint/fargatelint/sources/internal/format/pipeline/shell"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

var scriptSize = limits.Limit{Name: "script size", Max: 1 << 20, Unit: "bytes"}

var (
	// deployText and profileText judge what does not parse.
	deployText  = lazy.Regexp(`(?m)^[^#\n]*\b(?:helm\s.*\b(?:install|upgrade)|kubectl\s.*\b(?:apply|create|replace)\s.*-[fk])\b`)
	profileText = lazy.Regexp(`(?m)^[^#\n]*(?:create +fargateprofile|create-fargate-profile|--fargate(?:\s|$))`)
	// otherClusters are the signs of a cluster for tests, or of one of another cloud.
	otherClusters = []string{
		"kind create", "kind load", "kind-action", "setup-kind", "context kind-", "context=kind-", "minikube", "k3d", "k3s", "microk8s", "docker-desktop",
		"container clusters get-credentials", "get-gke-credentials", "az aks", "aks-set-context", "doctl k",
	}
)

// A reader reads one file.
type reader struct {
	shell.File
	source *filetext.Source
	found  input.Result
}

// format returns a format whose files are read by read, if they mention one of the tools.
func format(isFile func(name string) bool, read func(*reader)) input.Format {
	return input.Format{IsFile: isFile, ReadFile: func(tree *filetext.Tree, name string) (input.Result, bool) {
		if !mentionsTool(tree, name) {
			return input.Result{}, false
		}
		source, err := tree.Source(name)
		if err != nil {
			return input.Result{}, false
		}
		source.HideAll()
		r := reader{File: shell.File{Tree: tree}, source: source}
		if len(source.Text) > scriptSize.Max {
			r.unread(string(source.Text), &shell.Error{Limit: scriptSize, At: source.At(1, 0)})
		} else {
			read(&r)
		}
		isTaken := len(r.found.Commands)+len(r.found.Clusters)+len(r.found.NodeSigns)+len(r.found.Unchecked) > 0
		if isTaken {
			tree.Protect(name, "it is a script")
		}
		return r.found, isTaken
	}}
}

// mentionsTool passes over most files quickly. What is far larger than a script, such as a program, is not opened.
func mentionsTool(tree *filetext.Tree, name string) bool {
	if info, err := fs.Stat(tree.FS, name); err != nil || !info.Mode().IsRegular() || info.Size() > 8*int64(scriptSize.Max) {
		return false
	}
	saved, _ := tree.Bytes(name) // what cannot be read shows no deploy
	text := bytes.ToLower(filetext.Legible(filetext.DecodeBytes(saved)))
	return slices.ContainsFunc([]string{"helm", "kubectl", "eksctl", "create-fargate-profile", "create-nodegroup"}, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// session returns one for the commands in the text of a script or a job, or nil if they are for another cluster than EKS.
func (r *reader) session(text string, isPipeline bool) *commands.Session {
	isForOther := codeHas(text, otherClusters...)
	if isForOther && !codeHas(text, "eks update-kubeconfig", "eksctl") {
		return nil
	}
	session := commands.NewSession(&r.File, &r.found)
	session.IsSure = isPipeline && !isForOther
	return session
}

// codeHas reports whether a text has one of some phrases outside its comments.
func codeHas(text string, phrases ...string) bool {
	for line := range strings.Lines(strings.ToLower(text)) {
		code, _, _ := strings.Cut(line, "#")
		if slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(code, phrase) }) {
			return true
		}
	}
	return false
}

// run goes through a script, and says so if one that deploys cannot be read.
func (r *reader) run(sh *shell.Shell, script shell.Script) {
	if err := sh.Run(script); err != nil {
		r.unread(script.Text, err)
	}
}

// unread lists a text that could not be read, if it deploys or makes profiles. It fails nothing,
// since it may be sound in another shell, or once a template is filled in.
func (r *reader) unread(text string, err *shell.Error) {
	name := r.source.File
	text = strings.ReplaceAll(string(filetext.Legible([]byte(text))), "\\\n", " ")
	why := policy.Doubt{Kind: policy.Invalid, Ref: name, Cause: name + " does not parse, so its commands are not followed", Remedy: "correct its syntax", Origin: err.At}
	if err.Limit.Max > 0 {
		why.Kind, why.Cause, why.Remedy = policy.PastLimit, name+" is not followed: "+err.Limit.Error(), "make it smaller"
	}
	switch {
	case slices.ContainsFunc(r.found.Unchecked, func(other *policy.Doubt) bool { return other.ID() == why.ID() }):
	case profileText().MatchString(text):
		why.Remedy += ", or " + commands.ProfilesRemedy
		r.found.Clusters = append(r.found.Clusters, input.Cluster{IsScripted: true, MoreProfiles: []*policy.Doubt{&why}})
	case deployText().MatchString(text):
		r.found.Unchecked = append(r.found.Unchecked, &why)
	}
}

// unlessSecret returns the value of a variable, or a hole if it is named like a secret.
func (r *reader) unlessSecret(name, value string, at filetext.Span) string {
	if filetext.IsSecret(name, value) {
		return r.Hole("$"+name, at)
	}
	return value
}
