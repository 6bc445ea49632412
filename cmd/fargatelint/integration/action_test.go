//go:build integration

package integration

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const showOutputs = `      - if: always()
        run: echo "outputs ${{ steps.lint.outputs.errors }} ${{ steps.lint.outputs.warnings }} ${{ steps.lint.outputs.moves }} ${{ steps.lint.outputs.exit-code }}, ${{ steps.lint.outputs.checked }} checked, ${{ steps.lint.outputs.unchecked }} unchecked, ${{ steps.lint.outputs.notices }} notices"
`

func usesAction(inputs string) string {
	return "      - id: lint\n        uses: OWNER/fargatelint@main\n        with: {" + inputs + "}\n" + showOutputs
}

func TestActionBuildsItselfAndPasses(t *testing.T) {
	p := newProject(t, usesAction(""))
	p.addExample("passing", ".")
	p.commit()
	got := p.act("push", "{}")
	got.expect(t, true, nil, "outputs 0 0 0 0, 5 checked, 0 unchecked, 0 notices", "✅ fargatelint passes", "| Deployment/shop/api | SelectorHit | storefront |",
		"not used at a release tag", "stand-in ran save")
	if strings.Contains(got.log, "Run Main actions/setup-go") {
		t.Errorf("setup-go ran although there is a Go:\n%s", got.log)
	}
}

func TestActionFailsOnTheRightLines(t *testing.T) {
	for name, inputs := range map[string]string{
		"from the root":       `paths: "deploy/infra deploy/k8s deploy/pods.json"`,
		"from a subdirectory": `working-directory: deploy`,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, usesAction(inputs+", binary: $FARGATELINT, sarif-file: out.sarif")+
				"      - if: always()\n        run: cat out.sarif deploy/out.sarif 2>/dev/null | grep -c ruleId | sed 's/^/results /'\n")
			p.addExample("failing", "deploy")
			p.commit()
			p.act("push", "{}").expect(t, false, []string{"error deploy/k8s/api.yaml:14", "error deploy/pods.json:13"}, "outputs 2 0 0 3", "❌ fargatelint fails", "results 3")
		})
	}
}

func TestActionFindsTheEnvironments(t *testing.T) {
	p := newProject(t, usesAction("binary: $FARGATELINT, base: main"))
	p.addExample("environments", ".")
	p.commit()
	p.act("push", "{}").expect(t, true, nil, "outputs 0 0 0 0", "2 profiles in 2 clusters")

	p.git("checkout", "-q", "-b", "change")
	p.write("infra/envs/prod.tfvars", "cluster_name = \"shop-prod\"\nfargate_namespaces = [\"store\"]\n")
	p.commit()
	p.act("push", "{}").expect(t, false, []string{"error infra/envs/prod.tfvars:2", "error infra/envs/prod.tfvars:2", "warning infra/envs/prod.tfvars:2"},
		"outputs 2 1 1 3", "| shop-prod | Deployment/shop/api |")
}

func TestActionInputsStayText(t *testing.T) {
	p := newProject(t, usesAction(`binary: $FARGATELINT, paths: "my dir\n", args: "--var 'a=$(echo x) b' --exclude *.json --fail-on never", namespace: "$(exit 9)"`))
	p.addExample("failing", "my dir")
	p.commit()
	p.act("push", "{}").expect(t, true, []string{"error my dir/k8s/api.yaml:14"}, "outputs 1 0 0 0")
}

func TestActionReadsFoldedLists(t *testing.T) {
	p := newProject(t, `      - id: lint
        uses: OWNER/fargatelint@main
        with:
          binary: $FARGATELINT
          paths: >
            infra
            k8s
          exclude: >-
            a.yaml
            b.yaml
`+showOutputs)
	p.addExample("failing", ".")
	p.write("k8s/b.yaml", "apiVersion: v1\nkind: [\n")
	p.commit()
	p.act("push", "{}").expect(t, false, []string{"error k8s/api.yaml:14"}, "outputs 1 0 0 3")
}

func TestActionSplitsLists(t *testing.T) {
	p := project{t, t.TempDir()}
	for _, name := range []string{"my dir/sub/a b.yaml", "my dir/c.json", "My Notes.md", "vendor/a.md"} {
		p.write(name, "")
	}
	p.write("show-arguments", "#!/bin/sh\nprintf '[%s]' \"$@\"\n")
	mustRun(t, isolated(t, p.dir, "chmod", "+x", "show-arguments"))
	variables := regexp.MustCompile(`FL_\w+`).FindAllString(readFile(t, inRepository(t, "action.yml")), -1)
	for _, c := range []struct{ variable, list, want string }{
		{"FL_PATHS", "a b", "[--][a][b]"},
		{"FL_PATHS", "a  b\n", "[--][a][b]"},
		{"FL_PATHS", "a b\r\n\r\n", "[--][a][b]"},
		{"FL_PATHS", "my dir", "[--][my][dir]"},
		{"FL_PATHS", "my dir\n", "[--][my dir]"},
		{"FL_PATHS", "a b\n c d\n", "[--][a b][c d]"},
		{"FL_PATHS", "* $(x)\n", "[--][*][$(x)]"},
		{"FL_VAR_FILES", "a b\n", "[--var-file=a][--var-file=b][--]"},
		{"FL_VAR_FILES", "my dir/c.json\n", "[--var-file=my dir/c.json][--]"},
		{"FL_EXCLUDE", "vendor/** *.md\n", "[--exclude=vendor/**][--exclude=*.md][--]"},
		{"FL_EXCLUDE", "./my dir/**\n", "[--exclude=./my dir/**][--]"},
		{"FL_EXCLUDE", "my dir/**/*.{json,yml}\n", "[--exclude=my dir/**/*.{json,yml}][--]"},
		{"FL_EXCLUDE", "a b.*\n", "[--exclude=a b.*][--]"},
		{"FL_PROFILES", "a:x b:y:k=v\n", "[--fargate-profile=a:x][--fargate-profile=b:y:k=v][--]"},
		{"FL_PROFILES", "a:x:k=v, l=w\n", "[--fargate-profile=a:x:k=v, l=w][--]"},
		{"FL_FETCH_HOSTS", "a b:8443\n", "[--fetch-host=a][--fetch-host=b:8443][--]"},
	} {
		command := isolated(t, p.dir, "bash", inRepository(t, ".github/action/check.sh"))
		for _, variable := range variables {
			command.Env = append(command.Env, variable+"=")
		}
		command.Env = append(command.Env, "RUNNER_TEMP="+t.TempDir(), "GITHUB_OUTPUT=output", "GITHUB_STEP_SUMMARY=summary",
			"FL_BINARY=show-arguments", "FL_DIRECTORY=.", c.variable+"="+c.list)
		if _, got, _ := strings.Cut(mustRun(t, command), "report.md]"); got != c.want {
			t.Errorf("%s=%q gives %s, want %s", c.variable, c.list, got, c.want)
		}
	}
}

// widened returns a shallow checkout of a pull request that only widens a
// selector, merged into a base that has moved on since, and the event's commits.
func widened(t *testing.T, inputs string) (checkout project, base, head string) {
	origin := newProject(t, usesAction("binary: $FARGATELINT"+inputs))
	origin.addExample("passing", ".")
	origin.write("k8s/database.yaml", databaseWithoutVolume)
	base = origin.commit()
	origin.git("checkout", "-q", "-b", "change")
	origin.write("infra/terraform.tfvars", "teams = {\n  reports = { namespace = \"reports-*\" }\n  storefront = {\n    namespace = \"shop\"\n    labels    = { app = \"*\" }\n  }\n}\nenvironment = \"prod\"\n")
	head = origin.commit()
	origin.git("checkout", "-q", "main")
	origin.write("k8s/other.yaml", strings.Replace(databaseWithoutVolume, "shop", "reports-x", 1)+"      hostNetwork: true\n")
	origin.commit()
	origin.git("checkout", "-q", "-b", "merge")
	origin.git("merge", "-q", "--no-ff", "-m", "merge", "change")

	checkout = project{t, t.TempDir()}
	checkout.git("clone", "-q", "--depth", "1", "file://"+origin.dir, ".")
	return checkout, base, head
}

const databaseWithoutVolume = `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: database, namespace: shop}
spec:
  template:
    metadata:
      labels: {app: database}
    spec:
      containers: [{name: postgres, image: "postgres:17"}]
`

func pullRequest(base, head string) string {
	return fmt.Sprintf(`{"pull_request": {"number": 1, "base": {"ref": "main", "sha": %q}, "head": {"ref": "change", "sha": %q}}}`, base, head)
}

func TestActionComparesWithTheBase(t *testing.T) {
	const changedLine = "infra/terraform.tfvars:5"
	t.Run("pull request", func(t *testing.T) {
		// What the base gained meanwhile is not the pull request's doing.
		p, base, head := widened(t, "")
		p.act("pull_request", pullRequest(base, head)).expect(t, false, []string{"error " + changedLine, "error " + changedLine},
			"outputs 2 0 1 3", "| StatefulSet/shop/database | EC2 | Fargate: storefront |")
	})
	t.Run("merge queue", func(t *testing.T) {
		p, _, _ := widened(t, ", allow-moves: true")
		parent := strings.Fields(p.git("cat-file", "commit", "HEAD"))[3]
		p.act("merge_group", fmt.Sprintf(`{"merge_group": {"base_sha": %q}}`, parent)).expect(t, true, nil, "outputs 0 0 1 0", "pods at once in")
	})
	t.Run("base out of reach", func(t *testing.T) {
		p, base, head := widened(t, "")
		p.git("remote", "set-url", "origin", "file://"+filepath.Join(p.dir, "gone"))
		p.act("pull_request", pullRequest(base, head)).expect(t, false, []string{"warning :", "error k8s/other.yaml:10"}, "The base could not be fetched")
	})
}

func TestWorkflowsAndScriptsLint(t *testing.T) {
	glob := func(patterns ...string) (files []string) {
		for _, pattern := range patterns {
			found, _ := filepath.Glob(inRepository(t, pattern))
			if len(found) == 0 {
				t.Fatalf("nothing matches %s", pattern)
			}
			files = append(files, found...)
		}
		return files
	}
	mustRun(t, isolated(t, "", "shellcheck", glob(".github/action/*.sh", ".ci/run", ".ci/loopback", ".ci/install-tools")...))

	// actionlint checks the metadata, inputs and outputs of an Action only when it is a local one.
	p := project{t, actionCopy(t)}
	p.git("init", "-q")
	for _, example := range glob("examples/ci/*.yml") {
		p.write(".github/workflows/"+filepath.Base(example), strings.ReplaceAll(readFile(t, example), "OWNER/fargatelint@main", "./"))
	}
	mustRun(t, isolated(t, p.dir, "actionlint"))
}
