package terraform

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
)

func cases(tb testing.TB) map[string]*txtar.Archive {
	tb.Helper()
	names, _ := filepath.Glob("testdata/*.txtar")
	if len(names) == 0 {
		tb.Fatal("no cases")
	}
	archives := map[string]*txtar.Archive{}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			tb.Fatal(err)
		}
		archives[strings.TrimSuffix(filepath.Base(name), ".txtar")] = archive
	}
	return archives
}

func TestCases(t *testing.T) {
	for name, archive := range cases(t) {
		t.Run(name, func(t *testing.T) { checkCase(t, archive) })
	}
}

func TestIsConfigFile(t *testing.T) {
	for name, want := range map[string]bool{
		"a/main.tf": true, "main.tf.json": true, "x.tofu": true, "x.tofu.json": true, "a/terragrunt.hcl": true,
		"a/.#main.tf": false, "main.tf~": false, "a.tfvars": false, "a.tftest.hcl": false, "root.hcl": false, "tf.json": false,
	} {
		if IsConfigFile(name) != want {
			t.Errorf("IsConfigFile(%q) = %v", name, !want)
		}
	}
}

func profileIn(namespace string) string {
	return "resource \"aws_eks_fargate_profile\" \"p\" {\n  selector {\n    namespace = " + namespace + "\n  }\n}\n"
}

// chain declares locals of which each is made from the one before.
func chain(n int, first, next string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "locals {\n  v0 = %s\n", first)
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&text, "  v%d = %s\n", i, strings.ReplaceAll(next, "PREV", fmt.Sprintf("local.v%d", i-1)))
	}
	return text.String() + "}\n" + profileIn(fmt.Sprintf("local.v%d", n))
}

func TestLimits(t *testing.T) {
	const deep = 3000
	for name, test := range map[string]struct{ text, limit string }{
		"count":         {`resource "aws_eks_fargate_profile" "p" { count = 1e12 }`, "count and for_each"},
		"for_each":      {`resource "aws_eks_fargate_profile" "p" { for_each = toset([for p in setproduct(range(110), range(110)) : join("-", p)]) }`, "count and for_each"},
		"doubled text":  {chain(60, `"abcdefgh"`, `"${PREV}${PREV}"`), "computed value size"},
		"doubled list":  {chain(60, `["a"]`, `[PREV, PREV]`), "computed value size"},
		"doubled holes": {"variable \"x\" {}\n" + chain(60, `"a${var.x}"`, `"${PREV}${PREV}"`), "computed value size"},
		"deep value":    {chain(300, `"a"`, `[PREV]`), "nesting"},
		"long chain":    {chain(6000, `"a"`, `PREV`), "reference depth"},
		"wide format":   {profileIn(`format("%999999999s", "a")`), "computed value size"},
		"indent":        {profileIn(`indent(1e12, "a\nb")`), "computed value size"},
		"product":       {profileIn(`setproduct(range(1000), range(1000), range(1000))`), "computed value size"},
		"replace":       {profileIn(`replace(format("%99999s", ""), " ", format("%99999s", ""))`), "computed value size"},
		"regex":         {profileIn(`regexall("(a?){1000}", format("%99999s", ""))`), "computed value size"},
		"loops":         {"locals { r = range(1000) }\n" + profileIn(`[for a in local.r : [for b in local.r : [for c in local.r : 1 if false]]]`), "Terraform evaluation"},
		"brackets":      {profileIn(strings.Repeat("[", deep)), "HCL nesting"},
		"negations":     {profileIn("(" + strings.Repeat("!\n", deep) + "true)"), "HCL nesting"},
		"conditions":    {profileIn(strings.Repeat("true ? 1 : ", deep) + "1"), "HCL nesting"},
		"splats":        {profileIn("[]" + strings.Repeat("[*]", deep)), "HCL nesting"},
		"directives":    {profileIn(`"` + strings.Repeat("%{if true}", deep) + `"`), "HCL nesting"},
		"quotes":        {profileIn(strings.Repeat(`"${`, deep)), "HCL nesting"},
		"blocks":        {strings.Repeat("a {\n", deep), "HCL nesting"},
		"digits":        {profileIn(strings.Repeat("9", deep)), "number length"},
		"heredoc":       {profileIn("<<E\n" + strings.Repeat("a\n", 40_000) + "E"), "HCL template parsing"},
		"file size":     {strings.Repeat("#", 5<<20), "HCL file size"},
		"yaml nesting":  {profileIn(`yamldecode("` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + `")`), "nesting"},
	} {
		t.Run(name, func(t *testing.T) {
			root := readMain(test.text)[0]
			if len(root.Found.Problems) != 1 || !strings.Contains(root.Found.Problems[0].Message, test.limit+" limit") {
				t.Fatalf("got %v, want the %s limit", root.Found.Problems, test.limit)
			}
			if at := root.Found.Problems[0].Origin.Locate(); at.File != "main.tf" || len(root.MoreProfiles) != 1 {
				t.Errorf("at %v, with more profiles %v", at, root.MoreProfiles)
			}
		})
	}
}

func TestLongFilesAreNotDeep(t *testing.T) {
	var text strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&text, "locals {\n  v%d = [-1, !true ? \"%%{if true}a%%{endif}\" : [][*], 2 * 3]\n}\n", i)
	}
	if problems := readMain(text.String())[0].Found.Problems; len(problems) > 0 {
		t.Error(problems)
	}
}

// callChain makes modules of which each calls the next as often as given.
func callChain(depth, calls int, last string) []txtar.File {
	files := []txtar.File{{Name: fmt.Sprintf("m%d/main.tf", depth), Data: []byte(last)}}
	for i := range depth {
		text := ""
		for call := range calls {
			text += fmt.Sprintf("module \"c%d\" { source = \"../m%d\" }\n", call, i+1)
		}
		files = append(files, txtar.File{Name: fmt.Sprintf("m%d/main.tf", i), Data: []byte(text)})
	}
	return files
}

func TestModuleLimits(t *testing.T) {
	for name, test := range map[string]struct {
		files []txtar.File
		want  string
	}{
		"depth":                      {callChain(70, 1, profileIn(`"a"`)), "module depth limit"},
		"diamonds":                   {callChain(40, 2, profileIn(`"a"`)), "Terraform evaluation limit"},
		"diamonds that do not count": {callChain(40, 2, `resource "aws_vpc" "x" {}`), ""},
	} {
		t.Run(name, func(t *testing.T) {
			roots, _ := readFiles(test.files, Options{})
			problems := roots[0].Found.Problems
			if len(roots) != 1 || len(problems) != min(1, len(test.want)) || test.want != "" && !strings.Contains(problems[0].Message, test.want) {
				t.Errorf("got %d roots and %v, want %q", len(roots), problems, test.want)
			}
		})
	}
}

func sharedModule(roots int) []txtar.File {
	files := []txtar.File{{Name: "modules/fargate/main.tf", Data: []byte(`
variable "cluster" { type = string }
variable "profiles" { type = map(list(object({ namespace = string, labels = optional(map(string), {}) }))) }
resource "aws_eks_fargate_profile" "this" {
  for_each             = var.profiles
  cluster_name         = var.cluster
  fargate_profile_name = "${var.cluster}-${each.key}"
  dynamic "selector" {
    for_each = each.value
    content {
      namespace = selector.value.namespace
      labels    = selector.value.labels
    }
  }
}`)}}
	for i := range roots {
		files = append(files, txtar.File{Name: fmt.Sprintf("live/r%04d/main.tf", i), Data: fmt.Appendf(nil, `
module "fargate" {
  source   = "../../modules/fargate"
  cluster  = "c%d"
  profiles = { for team in ["a", "b", "c"] : team => [{ namespace = team }, { namespace = "${team}-jobs", labels = { on = "fargate" } }] }
}`, i)})
	}
	return files
}

func TestRootsThatShareAModuleStayApart(t *testing.T) {
	lines := describe(readFiles(sharedModule(20), Options{}))
	for i := range 20 {
		if want := fmt.Sprintf("profile c%d-b | b | b-jobs on=fargate", i); !slices.Contains(lines, want) {
			t.Errorf("no %q", want)
		}
	}
}

func mustSurvive(t *testing.T, files []txtar.File) {
	t.Helper()
	roots, _ := readFiles(files, Options{})
	for _, root := range roots {
		for _, problem := range tfresource.Read(root).Problems {
			if strings.Contains(problem.Message, "internal error") {
				t.Fatalf("%s\n%s", problem.Message, txtar.Format(&txtar.Archive{Files: files}))
			}
		}
	}
}

func TestDamagedFilesCauseNoPanic(t *testing.T) {
	words := regexp.MustCompile(`"[^"\n]*"|[\w.]+|\S`)
	replacements := []string{"", "null", "[]", "{}", "1", "true", `"x"`, "var.none", "[null]", "sensitive(null)", "{ a = null }", "(", "[[]]"}
	for name, archive := range cases(t) {
		r := rand.New(rand.NewPCG(uint64(len(name)), 0))
		for range 60 {
			files := slices.Clone(archive.Files)
			file := &files[r.IntN(len(files))]
			found := words.FindAllIndex(file.Data, -1)
			at := found[r.IntN(len(found))]
			file.Data = slices.Concat(file.Data[:at[0]], []byte(replacements[r.IntN(len(replacements))]), file.Data[at[1]:])
			mustSurvive(t, files)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, archive := range cases(f) {
		var packed []string
		for _, file := range archive.Files {
			packed = append(packed, file.Name+"\n"+string(file.Data))
		}
		f.Add(strings.Join(packed, "\x00"))
	}
	f.Fuzz(func(t *testing.T, packed string) {
		var files []txtar.File
		for file := range strings.SplitSeq(packed, "\x00") {
			if name, text, _ := strings.Cut(file, "\n"); fs.ValidPath(name) {
				files = append(files, txtar.File{Name: name, Data: []byte(text)})
			}
		}
		mustSurvive(t, files)
	})
}

func BenchmarkRootsThatShareAModule(b *testing.B) {
	for _, roots := range []int{200, 2000} {
		b.Run(fmt.Sprint(roots), func(b *testing.B) {
			dir := b.TempDir()
			files := sharedModule(roots)
			if err := txtar.Write(&txtar.Archive{Files: files}, dir); err != nil {
				b.Fatal(err)
			}
			var dirs []string
			for _, file := range files {
				dirs = append(dirs, path.Dir(file.Name))
			}
			for b.Loop() {
				if got := Read(&filetext.Tree{FS: os.DirFS(dir)}, dirs, Options{}); len(got) != roots {
					b.Fatalf("got %d roots", len(got))
				}
			}
		})
	}
}
