package pipeline

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/readertest"
)

// read returns what a file gives in a small repository, a line for each thing.
func read(name, text string) (lines []string) {
	files := fstest.MapFS{name: {Data: []byte(text)}}
	for file, content := range map[string]string{
		"charts/api/Chart.yaml": "", "charts/api/values-prod.yaml": "", "charts/api/values-qa.yaml": "", "charts/web/Chart.yaml": "",
		"k8s/api.yaml": "", "k8s/web.yaml": "", "overlay/kustomization.yaml": "", "scripts/env.sh": "NS=sourced",
		"profile.json": `{"clusterName": "prod", "fargateProfileName": "saved", "selectors": [{"namespace": "shop"}]}`,
	} {
		files[file] = &fstest.MapFile{Data: []byte(content)}
	}
	var result input.Result
	for _, f := range []input.Format{Makefiles, Scripts, GitHub, GitLab} {
		if f.IsFile(name) {
			result, _ = f.ReadFile(&filetext.Tree{FS: files}, name)
		}
	}
	for _, c := range result.Commands {
		words := []string{c.Path, "in " + c.Namespace.String()}
		if r := c.Release; r != nil {
			words = append([]string{fmt.Sprintf("%d: install %s", r.At.Line, r.Name), r.Address, r.Version.String()}, words...)
			words = append(words, r.ValueFiles...)
			for _, set := range r.Set {
				words = append(words, set.Name.String()+"="+set.Value.Value().String())
			}
		}
		for word, holds := range map[string]bool{"(sure)": c.Uncertain == nil && !c.IsPartial, "(partial)": c.IsPartial} {
			if holds {
				words = append(words, word)
			}
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")+" "+c.Target.Name), " "))
	}
	for _, why := range result.Unchecked {
		lines = append(lines, fmt.Sprintf("%d: %s", policy.Locate(why.Origin).Line, strings.ReplaceAll(why.Cause, " in "+name+" is not followed", "")))
	}
	return append(lines, readertest.Describe(input.Result{Clusters: result.Clusters})...)
}

const (
	script   = "scripts/up.sh"
	workflow = ".github/workflows/deploy.yml"
)

var cases = []struct{ name, file, text, want string }{
	{"flags", script, "helm -nshop upgrade -i api ./charts/api --values=charts/api/values-prod.yaml --set a=1,b=$B --timeout 5m --atomic",
		"1: install api charts/api in shop charts/api/values-prod.yaml a=1 b=(unknown)"},
	{"remote", script, "helm repo add j https://u:hush@charts.example.com\nV=1.2\nsudo helm install c j/c --version v$V -n c\nhelm install k oci://r.example.com/k",
		"3: install c charts.example.com/c v1.2 in c\n4: install k r.example.com/k in"},
	{"own directory", script, `D="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"; source "$D/scripts/env.sh"; cd "$D/k8s"; kubectl apply -n $NS -f api.yaml`,
		"k8s/api.yaml in sourced"},
	{"a branch may set it", script, "NS=a\nif [ -n \"$X\" ]; then NS=b; fi\nkubectl apply -n $NS -f k8s",
		"k8s in (unknown) (partial)\n3: kubectl apply: its namespace depends on $NS"},
	{"a loop may set it", script, "NS=a\nwhile more; do\nkubectl apply -n $NS -f k8s; NS=b; done",
		"k8s in (unknown) (partial)\n3: kubectl apply: its namespace depends on $NS"},
	{"a default is not the value", script, "kubectl apply -n ${NS:-a} -f k8s", "k8s in (unknown) (partial)\n1: kubectl apply: its namespace depends on $NS"},
	{"a missing file may set it", script, "NS=a; . ./local.env; kubectl apply -n $NS -f k8s", "k8s in (unknown) (partial)\n1: kubectl apply: its namespace depends on $NS"},
	{"functions and arrays", script, "up() {\n local args=(-n \"$2\")\n helm install $1 charts/$1 \"${args[@]}\"\n}\nup api shop\nfor f in k8s/*.yaml; do kubectl apply -f $f -n x; done",
		"3: install api charts/api in shop\nk8s/api.yaml in x\nk8s/web.yaml in x"},
	{"pipes", script, "kubens shop\nenvsubst < k8s/api.yaml | kubectl apply -f -\ncat k8s/web.yaml | sed s/a/b/ | kubectl apply -f -\nkustomize build overlay | kubectl apply -f -\n" +
		"helm template api charts/api -n shop | kubectl apply -f -\nkubectl create ns x --dry-run=client -o yaml | kubectl apply -f -\ncurl x | kubectl apply -f -",
		"k8s/api.yaml in shop\nk8s/web.yaml in shop\noverlay in shop\n5: install api charts/api in shop\n7: kubectl apply: another command makes its manifests"},
	{"here-documents", script, "kubectl apply -f - <<E\nkind: Namespace\nE\ncat <<E | kubectl apply -f -\ncontainers: []\nE", "4: kubectl apply: its manifests are in a here-document"},
	{"values of any environment", script, "helm install api charts/api -n shop -f charts/api/values-$1.yaml",
		"1: install api charts/api in shop charts/api/values-prod.yaml\n1: install api charts/api in shop charts/api/values-qa.yaml"},
	{"too dynamic", script, "helm install api charts/api -n shop $MORE\nhelm install x charts/$X\nhelm upgrade web charts/web --reuse-values",
		`1: install api charts/api in shop (partial)
		charts/api in (partial)
		charts/web in (partial)
		3: install web charts/web in (partial)
		1: helm install: some of its arguments are known only when it runs
		2: helm install: its chart depends on $X
		3: helm upgrade: it keeps values from the release's last revision`},
	{"secrets", script, "TOKEN=hush\nhelm install api charts/api --set db.password=hush,label=$TOKEN", "2: install api charts/api in db.password=(unknown) label=(unknown)"},
	{"no deploy", script, "echo helm install api charts/api\n# kubectl apply -f k8s\nhelm install api charts/api --dry-run\nhelm lint charts/api", ""},
	{"another cluster", script, "kind create cluster\nhelm install api charts/api -n test", ""},
	{"broken, and no deploy", script, "helm lint\nif (", ""},
	{"broken", script, "kubectl apply \\\n -f k8s\nfi", "3: scripts/up.sh does not parse, so its commands are not followed"},
	{"deep", script, "helm install api charts/api\n" + strings.Repeat("( ", 20_000), "1: scripts/up.sh is not followed: the input is past the script nesting limit of 2000 levels"},
	{"doubling", script, "A=(a)\n" + strings.Repeat(`A=("${A[@]}" "${A[@]}");`, 60) + "helm install api charts/api", "1: scripts/up.sh is not followed: the input is past the script evaluation limit of 100000 steps"},
	{"recursion", script, "f() { f; f; f; f; f; f; f; f; }\nf\nhelm install api charts/api", "1: scripts/up.sh is not followed: the input is past the script evaluation limit of 100000 steps"},
	{"eksctl", script, "eksctl create cluster -n prod --fargate\neksctl create fargateprofile -c prod --namespace shop -l a=b,c=d\neksctl create fargateprofile -c prod --name x --namespace $1",
		`cluster prod (created)
		profile prod/fp-default: default | kube-system
		profile prod/fp-(unknown): shop a=b,c=d
		cluster prod
		more, because eksctl create fargateprofile in scripts/up.sh is not followed: its selectors are known only when it runs`},
	{"aws", script, `aws eks create-fargate-profile --cluster-name prod --fargate-profile-name a --selectors 'namespace=shop-*,labels={on=yes,b=*}' namespace=jobs --subnets x y
		aws --region r eks create-fargate-profile --cluster-name prod --fargate-profile-name b --selectors '[{"namespace": "web"}]'
		aws eks create-fargate-profile --cli-input-json file://profile.json`,
		"profile prod/a: shop-* b=*,on=yes | jobs\nprofile prod/b: web\nprofile prod/saved: shop"},
	{"make", "Makefile", "NS ?= shop\nHELM := helm\nFLAGS = -n $(NS)\nFLAGS += --set tag=$(shell git describe)\nifdef X\nOTHER = x\nendif\n" +
		"api: build\n\t@cd charts && \\\n\t$(HELM) install $@ ./$@ $(FLAGS)\n\t$(KUBECTL) apply -f k8s -n $(OTHER)\nkind-up:\n\thelm install api charts/api\n",
		"10: install api charts/api in shop tag=(unknown)\nk8s in (unknown) (partial)\n11: kubectl apply: its namespace depends on $(OTHER)"},
	{"github", workflow, `
env: {NS: shop, APP: none}
jobs:
  deploy:
    strategy:
      matrix: {app: [api, web, gone], exclude: [{app: gone}], include: [{app: web, tag: x}]}
    env: {APP: "${{ matrix.app }}"}
    defaults: {run: {working-directory: charts}}
    steps:
      - run: aws eks update-kubeconfig --name prod
      - run: |
          set -e
          helm upgrade --install $APP ./$APP -n ${{ env.NS }} --set tag=${{ matrix.tag }}
  test:
    steps:
      - uses: helm/kind-action@v1
      - run: helm install api charts/api
  later:
    env: {NS: a}
    steps:
      - run: if true; then kubectl apply -k overlay -n $NS; fi
      - {run: kubectl apply -f k8s/web.yaml, if: false}
      - run: echo "NS=b" >> $GITHUB_ENV
      - run: kubectl apply -f k8s -n $NS`,
		`13: install api charts/api in shop tag=(unknown) (sure) prod
		13: install web charts/web in shop tag=x (sure) prod
		overlay in a
		k8s in (unknown) (partial)
		24: kubectl apply: its namespace depends on $NS`},
	{"broken workflow", workflow, "jobs:\n  a:\n  - run: helm install api charts/api\n b: [", "3: .github/workflows/deploy.yml does not parse, so its commands are not followed"},
	{"gitlab", ".gitlab-ci.yml", `
variables: {NS: "shop-$CI_ENVIRONMENT_NAME"}
.setup: {script: [cd charts]}
.deploy:
  script:
    - !reference [.setup, script]
    - helm upgrade -i api ./api -n $NS
prod: {extends: .deploy, environment: prod}
ruled: {extends: .deploy, rules: [{if: $X, variables: {NS: x}}]}
included: {extends: .elsewhere, script: kubectl apply -f k8s -n a}`,
		`7: install api charts/api in shop-prod (sure)
		charts/api in (unknown) (partial)
		k8s in a
		7: helm upgrade: its namespace depends on $NS`},
}

func TestRead(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			var want []string
			for line := range strings.Lines(c.want) {
				want = append(want, strings.TrimSpace(line))
			}
			for _, text := range []string{c.text, "\uFEFF" + strings.ReplaceAll(c.text, "\n", "\r\n")} {
				if diff := cmp.Diff(want, read(c.file, text)); diff != "" {
					t.Fatalf("-want +got:\n%s", diff)
				}
			}
		})
	}
}

// FuzzRead checks that no text makes a reader panic, and that no marker of a hole gets out.
func FuzzRead(f *testing.F) {
	for i, c := range cases {
		if len(c.text) < 2000 {
			f.Add(uint(i), c.text)
		}
	}
	f.Fuzz(func(t *testing.T, index uint, text string) {
		printed := strings.Join(read(cases[index%uint(len(cases))].file, text), "\n")
		if strings.Contains(printed, "qzxv") && !strings.Contains(text, "qzxv") {
			t.Errorf("a marker is printed: %s", printed)
		}
	})
}
