package main

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/config"
	"github.com/fargatelint/fargatelint/policy/rules"
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func pages(t *testing.T) []string {
	names, err := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	if err != nil || len(names) == 0 {
		t.Fatalf("there are no docs: %v", err)
	}
	return append(names, filepath.Join(repository, "README.md"))
}

// shell returns what a command prints, on both streams.
func shell(t *testing.T, dir, line string) string {
	t.Helper()
	command := exec.Command("sh", "-c", line)
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
	output, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return string(output)
}

func commitAll(t *testing.T, dir string) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	if output := shell(t, dir, "git init -q -b main && git add -A && git -c maintenance.auto=false -c user.name=test -c user.email=test@example.com commit -q -m base"); output != "" {
		t.Fatal(output)
	}
}

func expectPage(t *testing.T, name, want string) {
	if *update {
		if err := os.WriteFile(name, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(read(t, name), want); diff != "" {
		t.Errorf("%s is stale; run make docs. -has +should have:\n%s", name, diff)
	}
}

var consoleBlock = regexp.MustCompile("(?s)```console\n.*?```\n")

// TestManualOutput runs the commands of each page in order, in a repository that holds the examples.
func TestManualOutput(t *testing.T) {
	for _, page := range pages(t) {
		text, dir := read(t, page), t.TempDir()
		if !consoleBlock.MatchString(text) {
			continue
		}
		if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(repository, "examples"))); err != nil {
			t.Fatal(err)
		}
		commitAll(t, dir)
		expectPage(t, page, consoleBlock.ReplaceAllStringFunc(text, func(block string) string {
			fresh := "```console\n"
			for line := range strings.Lines(block) {
				if command, found := strings.CutPrefix(line, "$ "); found {
					fresh += line + shell(t, dir, command)
				}
			}
			return fresh + "```\n"
		}))
	}
}

func TestManualRules(t *testing.T) {
	expectPage(t, filepath.Join(repository, "docs", "rules.md"), shell(t, t.TempDir(), "fargatelint rules --format markdown"))
}

func TestManualConfiguration(t *testing.T) {
	sample := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(read(t, filepath.Join(repository, "docs", "configuration.md")))
	if _, err := config.Parse(strings.NewReader(sample[1]), config.FileName, "."); err != nil {
		t.Error(err)
	}
}

// anchors returns those that GitHub gives to the headings of a page.
func anchors(text string) []string {
	var all []string
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.+)`).FindAllStringSubmatch(text, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		all = append(all, strings.ReplaceAll(words, " ", "-"))
	}
	return all
}

func TestManualLinks(t *testing.T) {
	localLink := regexp.MustCompile(`\]\(([^):]+)\)`)
	for _, page := range append(pages(t), filepath.Join(repository, "CHANGELOG.md")) {
		for _, link := range localLink.FindAllStringSubmatch(read(t, page), -1) {
			name, anchor, hasAnchor := strings.Cut(link[1], "#")
			target := page
			if name != "" {
				target = filepath.Join(filepath.Dir(page), name)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if hasAnchor && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s links to %s, and there is no such heading", page, link[1])
			}
		}
	}
}

func TestManualIsComplete(t *testing.T) {
	var manual string
	for _, page := range pages(t) {
		manual += read(t, page)
	}
	mentions := func(what, text, pattern, form string) {
		found := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
		if len(found) == 0 {
			t.Errorf("no %s was found", what)
		}
		for _, match := range found {
			if !strings.Contains(manual, strings.Replace(form, "_", match[1], 1)) {
				t.Errorf("the manual lacks the %s %s", what, match[1])
			}
		}
	}
	help := shell(t, t.TempDir(), "for c in check census explain watch; do fargatelint $c --help; done | grep -v 'help for'")
	mentions("flag", help, `(?m)^ +(?:-\w, )?(--[a-z-]+)`, "_")
	mentions("input or output of the Action", read(t, filepath.Join(repository, "action.yml")), `(?m)^  ([a-z-]+):\n    description`, "`_`")

	var code bytes.Buffer
	err := filepath.WalkDir(filepath.Join(repository, "sources"), func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			code.WriteString(read(t, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	mentions("limit", code.String(), `Limit\{(?:Name: )?"([^"]+)"`, "| _ |")
}

func TestManualSchemaListsTheRules(t *testing.T) {
	name := filepath.Join(repository, "docs", "fargatelint.schema.json")
	var ids []string
	for _, rule := range rules.All() {
		ids = append(ids, `"`+rule.ID+`"`)
	}
	listed := regexp.MustCompile(`"selector-hit"(,\s+"[\w-]+")*`)
	expectPage(t, name, listed.ReplaceAllLiteralString(read(t, name), strings.Join(ids, ",\n        ")))
}
