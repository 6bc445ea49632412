// Package programs finds the programs and scripts that make profiles. We never run
// one, so all that can be done is to name it, and the command whose output we can read.
package programs

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/parallel"
)

type tool struct {
	what, command string
	extensions    []string
	// makes finds the line that makes a profile.
	makes string
	// A file is the tool's if it holds word, or if project is in a directory above it.
	word, project string
}

const askEKS = "fargatelint check . --eks-cluster NAME"

var (
	languages = []string{".ts", ".js", ".py", ".go", ".java", ".kt", ".cs"}
	tools     = []tool{
		{
			what: "CDKTF source", command: "cdktf synth && fargatelint check . cdktf.out",
			extensions: languages, makes: `EksFargateProfile|fargateProfiles|fargate_profiles`, word: "cdktf", project: "cdktf.json",
		},
		{
			what: "CDK source", command: "cdk synth && fargatelint check . cdk.out", extensions: languages,
			makes: `(?i)add_?fargate_?profile|Fargate(Profile|Cluster|ClusterProvider)(\(|\.Builder)|fargate_?Profiles\s*[:=]`, word: `aws[-_.]?cdk|Amazon\.CDK`, project: "cdk.json",
		},
		{
			what: "a Pulumi program", command: "pulumi preview --json --show-sames | fargatelint check . -", extensions: append([]string{".yaml"}, languages...),
			makes: `FargateProfile(\(|Args|\b\s*$)|(?i:\bfargate\s*[:=]\s*(true|\{|eks\.|pulumi\.))`, word: `pulumi|type: *(aws|eks):`, project: "Pulumi.yaml",
		},
		{
			what: "an Atmos stack", command: "atmos terraform generate varfile COMPONENT -s STACK -f vars.json && fargatelint check . --var-file vars.json",
			extensions: []string{".yaml", ".yml"}, makes: `^\s+fargate_profiles:`, word: `(?m)^components:`, project: "atmos.yaml",
		},
		{
			what: "a script", command: askEKS, extensions: []string{".sh", ".bash", ".ps1", ".mk", ".py", ".yaml", ".yml", ""},
			makes: commandLine + `|^\s*fargateProfiles:|create_fargate_profile\(`, word: "eks",
		},
		{
			what: "a template with a custom resource", command: askEKS, extensions: []string{".yaml", ".yml", ".json", ".template"},
			makes: `Custom::\w*FargateProfile`, word: "Resources",
		},
		{what: "a guide", command: askEKS, extensions: []string{".md"}, makes: commandLine + `|^fargateProfiles:`, word: "eks"},
	}
)

const commandLine = `create +fargateprofile|create-fargate-profile|--fargate(\s|$)`

// largest keeps the search quick: a program that someone wrote is smaller.
const largest = 1 << 20

// Find returns the first file of the first tool that makes profiles among names, or nil.
func Find(tree *filetext.Tree, names []string) *policy.Doubt {
	texts := make([][]byte, len(names))
	parallel.Each(len(names), func(i int) {
		isSource := slices.ContainsFunc(tools, func(t tool) bool { return slices.Contains(t.extensions, path.Ext(names[i])) })
		if info, err := fs.Stat(tree.FS, names[i]); isSource && err == nil && info.Size() <= largest {
			saved, _ := tree.Bytes(names[i]) // what cannot be read gives no hint
			if text := filetext.DecodeBytes(saved); bytes.Contains(text, []byte("argate")) {
				texts[i] = withoutComments(names[i], text)
			}
		}
	})
	for _, t := range tools {
		makes, word := regexp.MustCompile("(?m)"+t.makes), regexp.MustCompile(t.word)
		var found []filetext.Span
		for i, name := range names {
			if at := makes.FindIndex(texts[i]); at != nil && slices.Contains(t.extensions, path.Ext(name)) && (word.Match(texts[i]) || isBelow(tree, name, t.project)) {
				// The source has no text, since a script's line may hold a secret.
				found = append(found, (&filetext.Source{File: name}).At(1+bytes.Count(texts[i][:at[1]-1], []byte("\n")), 1))
			}
		}
		if len(found) > 0 {
			cause := found[0].Source.File + " is " + t.what + " that makes Fargate profiles"
			if len(found) > 1 {
				cause += fmt.Sprintf(" (one of %d such files)", len(found))
			}
			return &policy.Doubt{
				Kind: policy.Unsupported, Ref: t.command,
				Cause: cause, Remedy: "run: " + t.command, Origin: found[0],
			}
		}
	}
	return nil
}

// comment is one that starts its line. One that follows code is left, since only a parser could tell it from a string.
var comment = lazy.Regexp(`(?m)^[ \t]*(?:(?:#|//).*|/\*(?s:.*?)\*/)`)

// withoutComments keeps the line breaks, so that each line keeps its number. In a guide, # may be a prompt.
func withoutComments(name string, text []byte) []byte {
	if path.Ext(name) == ".md" {
		return text
	}
	return comment().ReplaceAllFunc(text, func(found []byte) []byte {
		return bytes.Repeat([]byte("\n"), bytes.Count(found, []byte("\n")))
	})
}

func isBelow(tree *filetext.Tree, name, project string) bool {
	for dir := path.Dir(name); project != ""; dir = path.Dir(dir) {
		if _, err := fs.Stat(tree.FS, path.Join(dir, project)); err == nil || dir == path.Dir(dir) || path.Base(dir) == ".." {
			return err == nil
		}
	}
	return false
}

// IsProject reports whether a file stands at the top of a program that may make profiles or pods.
func IsProject(name string) bool {
	return slices.Contains([]string{"cdk.json", "cdktf.json", "cdk8s.yaml", "Pulumi.yaml"}, path.Base(name))
}

// IsSource reports whether a file is in one of the languages of such programs.
func IsSource(name string) bool { return slices.Contains(languages, path.Ext(name)) }

// IsOutputFolder reports whether a folder has the name of those to which such programs write.
func IsOutputFolder(name string) bool {
	return name == "cdk.out" || name == "cdktf.out" || name == "dist"
}
