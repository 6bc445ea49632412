package eksctl

import (
	"testing"

	"github.com/fargatelint/fargatelint/sources/internal/input/readertest"
)

const header = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\n"

var cases = []readertest.Case{
	{Name: "profiles and pod identities", Text: header + `metadata: {name: prod}
fargateProfiles:
  - name: apps
    selectors:
      - {namespace: shop, labels: {tier: web, version: 2, dropped: null}}
      - namespace: tools
iam:
  podIdentityAssociations: [{namespace: shop, serviceAccountName: api}]
addons:
  - podIdentityAssociations: [{namespace: kube-system, serviceAccountName: ebs}]`, Want: `
		cluster prod (created)
		profile prod/apps: shop tier=web,version=2 | tools
		identity shop/api
		identity kube-system/ebs`},
	{Name: "no profiles", Text: header + "metadata: {name: prod}", Want: "cluster prod (created)"},
	{Name: "placeholders", Text: header + `metadata: {name: $CLUSTER}
fargateProfiles:
  - name: apps
    selectors:
      - namespace: team-${TEAM}
  - ${EXTRA}`, Want: `
		profile (unknown)/apps: team-(unknown)
		because ${TEAM} is filled in later
		more, because ${EXTRA} is filled in later`},
	{Name: "malformed labels do not match everything", Text: header + `metadata: {name: prod}
fargateProfiles:
  - {name: apps, selectors: [{namespace: shop, labels: [tier]}]}`, Want: `
		profile prod/apps: shop (unknown)
		because an input is malformed
		problem on line 5: the labels must be a map, not a list`},
	{Name: "malformed list", Text: header + "metadata: {name: prod}\nfargateProfiles: {name: apps}", Want: `
		cluster prod
		more, because an input is malformed
		problem on line 4: fargateProfiles must be a list, not a map`},
	{Name: "another tool's ClusterConfig", Text: "apiVersion: example.com/v1\nkind: ClusterConfig"},
}

func TestRead(t *testing.T) { readertest.Run(t, Read, Markers, cases) }

func FuzzRead(f *testing.F) { readertest.Fuzz(f, Read, cases) }
