package terraform

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// sharedCatalog returns roots that each take their namespace from one large YAML file, through one module.
func sharedCatalog(roots int) (*filetext.Tree, []string) {
	var catalog strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&catalog, "service%d:\n  namespace: team-%d\n  notes: %s\n", i, i, strings.Repeat("x", 200))
	}
	disk := fstest.MapFS{
		"services.yaml": {Data: []byte(catalog.String())},
		"modules/eks/main.tf": {Data: []byte(`variable "service" {}
			resource "aws_eks_fargate_profile" "p" {
			  selector { namespace = yamldecode(file("${path.module}/../../services.yaml"))[var.service].namespace }
			}`)},
	}
	dirs := []string{"modules/eks"}
	for i := range roots {
		dir := fmt.Sprintf("live/%03d", i)
		dirs = append(dirs, dir)
		disk[dir+"/main.tf"] = &fstest.MapFile{Data: fmt.Appendf(nil, "module \"eks\" {\n source = \"../../modules/eks\"\n service = \"service%d\"\n}", i)}
	}
	return &filetext.Tree{FS: disk, Root: "/repo", Run: &limits.Run{}}, dirs
}

func TestRootsShareALargeFile(t *testing.T) {
	tree, dirs := sharedCatalog(200)
	readings := Read(tree, dirs, Options{})
	if len(readings) != 200 {
		t.Fatalf("got %d roots, want 200", len(readings))
	}
	for i, reading := range readings {
		root := reading.Roots[0]
		if len(root.Found.Problems) > 0 {
			t.Fatalf("%s: %s", root.Dir, root.Found.Problems[0].Message)
		}
		namespace := root.Resources[0].Body.Get("selector", "0", "namespace")
		got, want := namespace.Text+" "+line(namespace), fmt.Sprintf("team-%d services.yaml:%d", i, 3*i+2)
		if got != want {
			t.Errorf("%s: got %s, want %s", root.Dir, got, want)
		}
	}
}

func TestEachRootRecordsItsOwnFiles(t *testing.T) {
	tree, dirs := sharedCatalog(2)
	for i, reading := range Read(tree, dirs, Options{}) {
		used := reading.View.Used()
		for _, name := range []string{reading.Dir + "/main.tf", "modules/eks/main.tf", "services.yaml"} {
			if !slices.Contains(used, name) {
				t.Errorf("%s does not depend on %s", reading.Dir, name)
			}
		}
		if other := fmt.Sprintf("live/%03d/main.tf", 1-i); slices.Contains(used, other) {
			t.Errorf("%s depends on %s", reading.Dir, other)
		}
	}
}

func TestReaderOfAStateDependsOnlyOnThatRoot(t *testing.T) {
	disk := fstest.MapFS{
		"names/main.tf": {Data: []byte(`output "namespace" { value = "shop" }`)},
		"dns/main.tf":   {Data: []byte(`resource "aws_route53_zone" "z" {}`)},
		"eks/main.tf": {Data: []byte(`data "terraform_remote_state" "names" {
			  backend = "local"
			  config  = { path = "../names/terraform.tfstate" }
			}
			resource "aws_eks_fargate_profile" "p" {
			  selector { namespace = data.terraform_remote_state.names.outputs.namespace }
			}`)},
	}
	read := func() *Reading {
		return Read(&filetext.Tree{FS: disk, Root: "/repo"}, []string{"dns", "eks", "names"}, Options{})[1]
	}
	before := read()
	if used := before.View.Used(); !slices.Contains(used, "names/main.tf") || slices.Contains(used, "dns/main.tf") {
		t.Errorf("eks depends on %q, want names/main.tf and not dns/main.tf", used)
	}
	// Another root that takes the same state must keep the earlier reading from being used again.
	disk["dns/main.tf"].Data = []byte("terraform {\n backend \"local\" { path = \"../names/terraform.tfstate\" }\n}")
	if read().Step == before.Step {
		t.Error("the step is the same although the states differ")
	}
}
