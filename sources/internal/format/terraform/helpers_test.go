package terraform

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// readFiles reads every directory that a walk would find.
func readFiles(files []txtar.File, opts Options) ([]input.Root, *filetext.Tree) {
	disk, dirs := fstest.MapFS{}, map[string]bool{}
	for _, file := range files {
		disk[file.Name] = &fstest.MapFile{Data: file.Data}
		if IsConfigFile(file.Name) && !isInstalled(file.Name) {
			dirs[path.Dir(file.Name)] = true
		}
	}
	tree := &filetext.Tree{FS: disk, Root: "/repo"}
	var roots []input.Root
	for _, reading := range Read(tree, slices.Collect(maps.Keys(dirs)), opts) {
		roots = append(roots, reading.Roots...)
	}
	return roots, tree
}

func readMain(text string) []input.Root {
	roots, _ := readFiles([]txtar.File{{Name: "main.tf", Data: []byte(text)}}, Options{})
	return roots
}

func line(at policy.Locator) string {
	location := policy.Locate(at)
	return fmt.Sprintf("%s:%d", location.File, location.Line)
}

// maybe marks what may not be there.
func maybe(doubt *policy.Doubt) string {
	if doubt != nil {
		return "?"
	}
	return ""
}

func describeSelector(s *policy.Selector) string {
	text := maybe(s.Uncertain) + s.Namespace.String()
	for _, label := range s.Labels.Items {
		text += " " + maybe(label.Uncertain) + label.String()
	}
	if s.Labels.More != nil {
		text += " ..."
	}
	return text
}

func describeSetting(setting policy.Value) string {
	if setting.IsKnown() {
		return setting.Text
	}
	return string(setting.Unknown.Kind) + " " + setting.Unknown.Ref
}

// describeNode writes the leaves of a document, each with its line.
func describeNode(n *doctree.Node) string {
	var leaves []string
	n.Walk(func(leaf *doctree.Node) {
		if len(leaf.Children) == 0 && leaf != n && !leaf.Is(doctree.Null) {
			leaves = append(leaves, fmt.Sprintf("%s%s=%s@%s", maybe(leaf.Uncertain), leaf.Key, leaf.Value(), line(leaf)))
		}
	})
	return strings.Join(leaves, " ")
}

// describe lists what was read, a fact a line.
func describe(roots []input.Root, tree *filetext.Tree) []string {
	var lines []string
	add := func(format string, args ...any) {
		if text := fmt.Sprintf(format, args...); !slices.Contains(lines, text) || !strings.HasPrefix(text, "unknown") {
			lines = append(lines, text)
		}
	}
	for _, root := range roots {
		add("root %s", root.Dir)
		result := tfresource.Read(root)
		for _, cluster := range result.Clusters {
			for _, p := range cluster.Profiles {
				var selectors, places, namespaces []string
				for _, s := range p.Selectors {
					selectors, places = append(selectors, describeSelector(&s)), append(places, line(s.Locate()))
					namespaces = append(namespaces, strings.Join(s.Namespace.Pieces(), "*"))
				}
				add("profile %s%s | %s", maybe(p.Uncertain), p.Name, strings.Join(selectors, " | "))
				add("address %s", p.Address)
				add("cluster %s", strings.TrimSpace(cluster.Name.String()+" "+cluster.Ref))
				add("at %s", strings.Join(places, " "))
				add("settings %q %q", describeSetting(p.Settings[policy.SettingRole]), describeSetting(p.Settings[policy.SettingSubnets]))
				add("matches %s", strings.Join(namespaces, " | "))
				for _, why := range p.Unknowns() {
					add("unknown %s", why.Cause)
					add("doubt %s %s", why.Kind, why.Ref)
					add("remedy %s", why.Remedy)
				}
			}
		}
		for _, why := range slices.Concat(root.MoreProfiles, result.Unresolved) {
			add("more %s", why.Cause)
		}
		for _, document := range result.Documents {
			add("document %s%s", maybe(document.Uncertain), describeNode(document.Root))
		}
		for _, release := range result.Releases {
			add("release %s %s %s", release.Name, release.Namespace, release.Chart)
			for _, values := range release.Values {
				add("values %s", describeNode(values))
			}
		}
		for _, claim := range slices.Sorted(slices.Values(slices.Concat(result.Claims, root.Modules))) {
			add("claim %s", claim)
		}
		for _, problem := range result.Problems {
			add("problem %s %s", line(problem.Origin), problem.Message)
		}
	}
	return append(lines, describeSecrets(tree)...)
}

// describeSecrets lists the lines with the word "hush" that a snippet would show.
func describeSecrets(tree *filetext.Tree) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(tree.FS.(fstest.MapFS))) {
		source, err := tree.Source(name)
		for i := 1; err == nil && source.Line(i) != nil; i++ {
			if strings.Contains(source.At(i, 0).Locate().Snippet, "hush") {
				lines = append(lines, fmt.Sprintf("shown %s:%d", name, i))
			}
		}
	}
	return lines
}

// checkCase compares the facts of the kinds that the archive's comment has, and
// always the profiles, problems, missing modules and shown secrets. Other lines
// of the comment give options.
func checkCase(t *testing.T, archive *txtar.Archive) {
	t.Helper()
	var opts Options
	var want []string
	kinds := map[string]bool{"profile": true, "problem": true, "more": true, "shown": true}
	for text := range strings.Lines(string(archive.Comment)) {
		text = strings.TrimSpace(text)
		switch kind, rest, _ := strings.Cut(text, " "); kind {
		case "", "#":
		case "--var":
			opts.Variables = append(opts.Variables, Variable{Assignment: rest})
		case "--var-file":
			opts.Variables = append(opts.Variables, Variable{File: rest})
		case "--workspace":
			opts.Workspace = rest
		case "env":
			opts.Environ = append(opts.Environ, rest)
		default:
			kinds[kind], want = true, append(want, text)
		}
	}
	got := slices.DeleteFunc(describe(readFiles(archive.Files, opts)), func(text string) bool {
		// The fact "matches" has the known text of each namespace, secret or not.
		if strings.Contains(text, "hush") && !strings.HasPrefix(text, "matches") {
			t.Errorf("a secret is printed: %s", text)
		}
		return !kinds[strings.Fields(text)[0]]
	})
	if diff := cmp.Diff(strings.Join(want, "\n")+"\n", strings.Join(got, "\n")+"\n"); diff != "" {
		t.Errorf("-want +got:\n%s\ngot:\n%s", diff, strings.Join(got, "\n"))
	}
}
