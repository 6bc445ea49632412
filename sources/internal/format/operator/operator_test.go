package operator

import (
	"testing"

	"github.com/fargatelint/fargatelint/sources/internal/input/readertest"
)

var cases = []readertest.Case{
	{Name: "Upbound takes the external name", Text: `apiVersion: eks.aws.upbound.io/v1beta1
kind: FargateProfile
metadata: {name: object, annotations: {crossplane.io/external-name: apps}}
spec:
  forProvider:
    clusterNameRef: {name: prod}
    selector: [{namespace: shop, labels: {tier: web}}]`, Want: "profile prod/apps: shop tier=web"},
	{Name: "initProvider, a generated name and a cluster picked by labels", Text: `apiVersion: eks.aws.m.upbound.io/v1beta1
kind: FargateProfile
metadata: {generateName: apps-}
spec:
  forProvider: {clusterNameSelector: {matchLabels: {env: prod}}}
  initProvider: {selector: [{namespace: shop}]}`, Want: "profile /(unknown): shop"},
	{Name: "contrib", Text: `apiVersion: eks.aws.crossplane.io/v1beta1
kind: FargateProfile
metadata: {name: apps}
spec: {forProvider: {clusterName: prod, selectors: [{namespace: "${NS}"}]}}`, Want: `
		profile prod/apps: (unknown)
		because ${NS} is filled in later`},
	{Name: "ACK", Text: `apiVersion: eks.services.k8s.aws/v1alpha1
kind: FargateProfile
metadata: {name: object}
spec: {name: apps, clusterRef: {from: {name: prod}}, selectors: [{namespace: shop}]}`, Want: "profile prod/apps: shop"},
	{Name: "malformed", Text: `apiVersion: eks.services.k8s.aws/v1alpha1
kind: FargateProfile
spec: {name: apps, clusterName: prod, selectors: shop}`, Want: `
		profile prod/apps: (unknown) (unknown) (maybe)
		because an input is malformed
		problem on line 3: the selectors must be a list, not a string`},
	{Name: "an API that does not exist", Text: "apiVersion: eks.amazonaws.com/v1\nkind: FargateProfile"},
	{Name: "another kind", Text: "apiVersion: eks.services.k8s.aws/v1alpha1\nkind: Nodegroup"},
}

func TestRead(t *testing.T) { readertest.Run(t, Read, Markers, cases) }

func FuzzRead(f *testing.F) { readertest.Fuzz(f, Read, cases) }
