package published_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
	"github.com/fargatelint/fargatelint/sources"
)

// TestAgainstRecord holds the stand-ins, and the descriptions of charts, to our own results for the real thing.
// Each archive in testdata has a main.tf, and a file record/V with the results when its word VERSION is V.
// If FARGATELINT_MODULES names a folder of the real modules, their records are renewed first, and so for FARGATELINT_CHARTS.
func TestAgainstRecord(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatal("no records: ", err)
	}
	modules, charts := os.Getenv("FARGATELINT_MODULES"), os.Getenv("FARGATELINT_CHARTS")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			must(t, err)
			for i := 1; i < len(archive.Files); i++ {
				record := &archive.Files[i]
				version := strings.TrimPrefix(record.Name, "record/")
				text := strings.ReplaceAll(string(archive.Files[0].Data), "VERSION", version)
				if modules != "" && moduleCall.MatchString(text) || charts != "" && chartSource.MatchString(text) {
					dir := t.TempDir()
					installModules(t, modules, dir, text)
					record.Data = []byte(strings.Join(results(t, dir, installCharts(t, charts, dir, text)), "\n") + "\n")
					must(t, os.WriteFile(name, txtar.Format(archive), 0o600))
				}
				want := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(record.Data), "\r", "")), "\n")
				got := results(t, t.TempDir(), text)
				for _, line := range slices.Concat(want, got) {
					if !slices.Contains(got, line) {
						t.Errorf("%s: only in the record: %s", version, line)
					} else if !slices.Contains(want, line) {
						t.Errorf("%s: not in the record: %s", version, line)
					}
				}
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// recordedRules are those that turn on what a stand-in or a description says. To add one, renew the records.
var recordedRules = []string{
	"creation-order", "daemonset-on-fargate", "fargate-toleration", "ignored-setting", "instance-metadata", "instance-target", "logging-config",
	"profile-conflict", "public-subnet", "reserved-port", "security-group", "subnet-egress", "unresolved",
	"unsupported-pod", "unsupported-volume", "vpc-dns",
}

// networkFields are those of a VPC's resources that decide where a subnet's traffic goes. No finding shows them all.
var networkFields = map[string][]string{
	"aws_route":                   {"route_table_id", "destination_cidr_block", "destination_ipv6_cidr_block", "gateway_id", "nat_gateway_id"},
	"aws_route_table_association": {"subnet_id", "route_table_id"},
	"aws_nat_gateway":             {"subnet_id"},
	"aws_vpc_endpoint":            {"vpc_id", "vpc_endpoint_type", "private_dns_enabled"},
}

// results checks a root whose main.tf is text, and returns its census rows, findings and routing, in order.
func results(t *testing.T, dir, text string) (lines []string) {
	must(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(text), 0o600))
	inventory, err := sources.Load(t.Context(), sources.Options{Dir: dir, Root: "."})
	must(t, err)
	add := func(words ...any) { lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(words...)), " ")) }
	for _, cluster := range inventory.Clusters {
		for _, workload := range cluster.Workloads {
			placement := cluster.Place(workload)
			profile, _ := placement.ProfileName()
			add("workload", workload.Subject(), placement.Class, profile)
		}
		for _, o := range cluster.Objects {
			if fields := networkFields[o.Kind]; fields != nil {
				add("resource", o.Address, describeFields(o, fields))
			}
		}
	}
	for _, finding := range rules.Check(inventory, rules.Options{}) {
		if slices.Contains(recordedRules, finding.Rule) {
			add("finding", finding.Severity, finding.Rule, finding.Subject)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func describeFields(o *policy.Object, names []string) (text string) {
	for _, name := range names {
		switch field := o.Data.Get(name); {
		case field == nil:
		case field.Refers != "":
			text += " " + name + "=" + field.Refers
		case !field.Value.Is(""):
			text += " " + name + "=" + field.Value.String()
		}
	}
	return text
}

var (
	moduleCall  = regexp.MustCompile(`(?m)^module "(.+)" \{\n +source += "(\w.*)"\n +version += "[~> ]*(.+?)"`)
	chartSource = regexp.MustCompile(`repository += ".+"\n +chart += "(.+)"\n +version += "v?(.+)"`)
)

// installModules does as terraform init, from a folder that holds NAMESPACE/NAME/PROVIDER/VERSION.
func installModules(t *testing.T, folder, dir, text string) {
	type installed struct{ Key, Source, Dir string }
	var list struct{ Modules []installed }
	var install func(prefix, text string)
	install = func(prefix, text string) {
		for _, call := range moduleCall.FindAllStringSubmatch(text, -1) {
			address, subdirectory, _ := strings.Cut(call[2], "//")
			copied := filepath.Join(".terraform", "modules", prefix+call[1])
			must(t, os.CopyFS(filepath.Join(dir, copied), os.DirFS(filepath.Join(folder, address, call[3]))))
			list.Modules = append(list.Modules, installed{prefix + call[1], call[2], filepath.Join(copied, subdirectory)})
			inner, err := os.ReadFile(filepath.Join(dir, copied, subdirectory, "main.tf"))
			must(t, err)
			install(prefix+call[1]+".", string(inner))
		}
	}
	install("", text)
	if list.Modules != nil {
		encoded, err := json.Marshal(list)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, ".terraform", "modules", "modules.json"), encoded, 0o600))
	}
}

// installCharts copies each chart that text installs from a folder that holds NAME/VERSION. It returns a text that uses the copies.
func installCharts(t *testing.T, folder, dir, text string) string {
	return chartSource.ReplaceAllStringFunc(text, func(source string) string {
		chart := chartSource.FindStringSubmatch(source)
		must(t, os.CopyFS(filepath.Join(dir, "charts", chart[1]), os.DirFS(filepath.Join(folder, chart[1], chart[2]))))
		return `chart = "./charts/` + chart[1] + `"`
	})
}
