//go:build integration

package integration

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// The merge request widget takes any difference between the two reports for a change.
func TestGitLabExampleReportsTheSameOnBothBranches(t *testing.T) {
	var example map[string]struct{ Script []string }
	if err := yaml.Unmarshal([]byte(readFile(t, inRepository(t, "examples/ci/gitlab-ci.yaml"))), &example); err != nil {
		t.Fatal(err)
	}
	script := example["fargatelint"].Script
	p := newProject(t, "")
	p.addExample("failing", ".")
	p.write(".gitignore", "code-quality.json\nfargatelint.xml\n")
	base := p.commit()
	report := func(wantStatus int, variables ...string) string {
		command := isolated(t, p.dir, "bash", "-c", script[len(script)-1])
		command.Env = append(append(command.Env, variables...), "PATH="+filepath.Dir(os.Getenv("FARGATELINT"))+":"+os.Getenv("PATH"))
		if got := run(t, command); got.status != wantStatus {
			t.Fatalf("with %q, want the status %d, got %+v", variables, wantStatus, got)
		}
		name := filepath.Join(p.dir, "code-quality.json")
		defer os.Remove(name)
		return readFile(t, name)
	}
	defaultBranch := report(3)
	p.commit()
	if mergeRequest := report(0, "CI_MERGE_REQUEST_DIFF_BASE_SHA="+base); mergeRequest != defaultBranch || !strings.Contains(mergeRequest, "profile-conflict") {
		t.Errorf("the default branch reports\n%s\nand a merge request that changes nothing\n%s", defaultBranch, mergeRequest)
	}
}

// A merged results pipeline runs on a merge into the newest target. What others merged since the request began is not its doing.
func TestGitLabExampleComparesMergedResultsWithTheTarget(t *testing.T) {
	var example map[string]struct{ Script []string }
	if err := yaml.Unmarshal([]byte(readFile(t, inRepository(t, "examples/ci/gitlab-ci.yaml"))), &example); err != nil {
		t.Fatal(err)
	}
	script := example["fargatelint"].Script
	p := newProject(t, "")
	p.write(".gitignore", "code-quality.json\nfargatelint.xml\n")
	began := p.commit()
	p.addExample("failing", ".")
	target := p.commit()
	p.commit()
	for targetSHA, want := range map[string]int{target: 0, "": 3} {
		command := isolated(t, p.dir, "bash", "-c", script[len(script)-1])
		command.Env = append(command.Env, "CI_MERGE_REQUEST_DIFF_BASE_SHA="+began, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA="+targetSHA,
			"PATH="+filepath.Dir(os.Getenv("FARGATELINT"))+":"+os.Getenv("PATH"))
		if got := run(t, command); got.status != want {
			t.Errorf("with the target %q, want the status %d, got %+v", targetSHA, want, got)
		}
	}
}
