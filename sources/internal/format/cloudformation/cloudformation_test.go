package cloudformation

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/readertest"
)

const preamble = `Parameters:
  Team: {Type: String, Default: shop}
  Env: {Type: String}
  Blank: {Type: String, Default: ""}
  Spaces: {Type: CommaDelimitedList, Default: "one, two"}
  Secret: {Type: String, NoEcho: true, Default: hush}
  Stored: {Type: "AWS::SSM::Parameter::Value<String>", Default: /teams/shop}
Mappings:
  Teams: {shop: {Namespace: store}}
Conditions:
  IsShop: !Equals [!Ref Team, shop]
  IsProd: !Equals [!Ref Env, prod]
  HasBlank: !Not [!Equals [!Ref Blank, ""]]
  Either: !Or [!Condition IsProd, {Condition: IsShop}]
  Both: !And [!Condition IsProd, !Condition HasBlank]
  Loop: !Not [!Condition Loop]
Resources:
`

func profile(id, properties string) string {
	return fmt.Sprintf("  %s: {Type: 'AWS::EKS::FargateProfile', Properties: {%s}}\n", id, properties)
}

func selectors(name, list, want string) readertest.Case {
	return readertest.Case{Name: name, Text: preamble + profile("P", "ClusterName: c, FargateProfileName: p, Selectors: "+list), Want: "profile c/p: " + want}
}

func namespace(expression, want string) readertest.Case {
	return selectors(expression, "[{Namespace: "+expression+" }]", want)
}

func manifests(expression string) string {
	return preamble + "  M:\n    Type: Custom::AWSCDK-EKS-KubernetesResource\n    Properties:\n      Manifest: " + expression
}

const (
	noEnv = "\nbecause the parameter Env has no default"
	plain = "ClusterName: c, Selectors: [{Namespace: a}]"
)

var cases = []readertest.Case{
	namespace("!Ref Team", "shop"),
	namespace("{Ref: Env}", "(unknown)"+noEnv),
	namespace("!Ref Blank", "(unknown)\nbecause the parameter Blank has no default"),
	namespace("!Sub 'a${Blank}'", "a"),
	namespace("!Ref Secret", "(sensitive)"),
	namespace("!Sub 'a-${Secret}'", "(sensitive)"),
	namespace("!Ref Stored", "(unknown)\nbecause the parameter Stored comes from Systems Manager"),
	namespace("'a-{{resolve:ssm:/x}}'", "a-(unknown)\nbecause a dynamic reference is resolved during the deploy"),
	namespace("!Sub '${Team}-${Env}-x'", "shop-(unknown)"+noEnv),
	namespace("!Sub ['${Team}-${Id}', {Team: own, Id: 7}]", "own-7"),
	namespace("!Sub '${AWS::StackName}'", "(unknown)\nbecause AWS::StackName is known only during the deploy"),
	namespace("!Sub 'a${!B}'", "a(unknown)\nbecause ${B} is filled in later"),
	namespace("{'Fn::Join': ['-', [a, !Ref 'AWS::NoValue', {Ref: Team}]]}", "a-shop"),
	namespace("!Join [., !Ref Spaces]", "one.two"),
	namespace("!Join [., [a, !If [IsProd, b, !Ref 'AWS::NoValue']]]", "a(unknown)"+noEnv),
	namespace("!Select [1, !Split [/, a/b]]", "b"),
	namespace("!Select [2, !Ref Spaces]", "(unknown)\nbecause Fn::Select finds no such item"),
	namespace("!FindInMap [Teams, !Ref Team, Namespace]", "store"),
	namespace("!FindInMap [Teams, x, Namespace, {DefaultValue: other}]", "other"),
	namespace("!FindInMap [Teams, !Ref Env, Namespace, {DefaultValue: other}]", "(unknown)"+noEnv),
	namespace("!If [Either, a, b]", "a"),
	namespace("!If [Both, a, b]", "b"),
	namespace("!If [IsProd, a, b]", "(unknown)"+noEnv),
	namespace("!If [IsProd, shop, !Ref Team]", "shop"),
	namespace("!ImportValue shared", "(unknown)\nbecause the export shared comes from another stack"),
	namespace("!GetAtt Stack.Outputs.Name", "(unknown)\nbecause Stack.Outputs.Name is known only during the deploy"),
	namespace("!If [Loop, a, b]", "(unknown)\nbecause an input is malformed\nproblem on line 16: the condition Loop depends on itself"),
	namespace("!Join [a]", "(unknown)\nbecause an input is malformed\nproblem on line 18: Fn::Join takes a delimiter and a list"),
	selectors("a selector that is left out", "[{Namespace: a}, !If [HasBlank, {Namespace: b}, !Ref 'AWS::NoValue']]", "a"),
	selectors("a selector that may be left out", "[!If [IsProd, {Namespace: b}, !Ref 'AWS::NoValue']]", "b (maybe)"+noEnv),
	selectors("a label that may be left out", "[{Namespace: a, Labels: [!If [IsProd, {Key: k, Value: v}, !Ref 'AWS::NoValue']]}]", "a k=v"+noEnv),
	selectors("unknown labels", "[{Namespace: a, Labels: !Ref Env }]", "a (unknown)"+noEnv),
	selectors("an included part", "[{Namespace: a, 'Fn::Transform': {Name: 'AWS::Include'}}]", "a (unknown)\nbecause Fn::Transform is expanded by CloudFormation"),
	{Name: "conditions on resources", Text: preamble +
		"  A: {Type: 'AWS::EKS::FargateProfile', Condition: HasBlank, Properties: {" + plain + "}}\n" +
		"  B: {Type: 'AWS::EKS::FargateProfile', Condition: IsProd, Properties: {" + plain + "}}\n",
		Want: "profile c/(unknown): a (may not exist)" + noEnv},
	{Name: "clusters", Text: preamble +
		"  Named: {Type: 'AWS::EKS::Cluster', Properties: {Name: !Sub '${Team}-eks'}}\n" +
		"  Generated: {Type: 'AWS::EKS::Cluster'}\n" +
		"  Given: {Type: 'AWS::EKS::Cluster', Properties: {Name: !Ref Env }}\n" +
		profile("A", "ClusterName: !Ref Named , FargateProfileName: a") + profile("B", "ClusterName: !Ref Generated , FargateProfileName: b") +
		profile("C", "ClusterName: !Ref Env , FargateProfileName: c") + profile("D", "ClusterName: !ImportValue x , FargateProfileName: d") +
		profile("E", "ClusterName: !ImportValue x , FargateProfileName: e") +
		"  I: {Type: 'AWS::EKS::PodIdentityAssociation', Properties: {Namespace: !Ref Team , ServiceAccount: api}}", Want: `
		cluster shop-eks (created)
		cluster (unknown)@Generated (created)
		cluster (unknown)@Given (created)
		profile shop-eks/a:
		profile (unknown)@Generated/b:
		profile (unknown)@Given/c:
		profile (unknown)@D/d:
		profile (unknown)@D/e:
		identity shop/api`},
	{Name: "a loop", Text: preamble + "  Fn::ForEach::Teams: [T, [a, b], {'P${T}': {Type: 'AWS::EKS::FargateProfile'}}]",
		Want: "cluster\nmore, because Fn::ForEach::Teams is expanded by CloudFormation"},
	{Name: "a cluster named after itself", Text: "Resources: {C: {Type: 'AWS::EKS::Cluster', Properties: {Name: !Ref C }}}",
		Want: "cluster (unknown)@C (created)\nproblem on line 1: the input is past the nesting limit of 200 levels"},
	{Name: "CDK", Text: `{"Resources": {
 "C": {"Type": "Custom::AWSCDK-EKS-Cluster", "Properties": {"Config": {"name": "prod"}}},
 "P": {"Type": "Custom::AWSCDK-EKS-FargateProfile", "Properties": {"Config": {
  "clusterName": {"Ref": "C"}, "selectors": [{"namespace": "shop", "labels": {"tier": "web"}}]}}},
 "H": {"Type": "Custom::AWSCDK-EKS-HelmChart", "Properties": {"Release": "web", "Chart": "nginx", "Namespace": "shop"}}}}`, Want: `
		cluster prod (created)
		profile prod/(unknown): shop tier=web
		release web in infra/input: namespace=shop local= remote=nginx`},
	{Name: "a CDK manifest around unknowns", Text: manifests(`!Join ['', ['[{"apiVersion":"v1","kind":"Pod","metadata":{"name":"', !Ref Team ,
        '","labels":{"a":"x-', !Ref Env , '-y","b":"', !Ref Secret , '","c":"z"}},"spec":{"priority":', !Ref Env , '}}]']]`),
		Want: "workload Pod/default/shop a=x-(unknown),b=(unknown),c=z"},
	{Name: "an unknown CDK manifest", Text: manifests("!Ref Env"), Want: "unresolved, because the parameter Env has no default"},
	{Name: "a malformed CDK manifest", Text: manifests("text"), Want: "problem on line 21: Manifest must be a list, not a string"},
	{Name: "nothing of EKS", Text: "Resources: {B: {Type: 'AWS::S3::Bucket'}, R: {Type: X, Properties: {Type: 'AWS::EKS::Cluster'}}}"},
}

func TestRead(t *testing.T) { readertest.Run(t, Read, Markers, cases) }

func FuzzRead(f *testing.F) { readertest.Fuzz(f, Read, cases) }

func TestAValueIsPlacedAtItsDefault(t *testing.T) {
	result, _ := Read(input.Document{Root: readertest.Parse(t, namespace("!Ref Team", "").Text)})
	if at := result.Clusters[0].Profiles[0].Selectors[0].Locate(); at.Line != 2 {
		t.Errorf("the namespace is placed at %v, want line 2", at)
	}
}

func TestExpansionIsBounded(t *testing.T) {
	expression := "seed"
	for range 40 {
		expression = "!Sub ['${a}${a}${a}', {a: " + expression + " }]"
	}
	result, _ := Read(input.Document{Root: readertest.Parse(t, namespace(expression, "").Text)})
	if len(result.Problems) != 1 || !strings.Contains(result.Problems[0].Message, expansion.Name) {
		t.Errorf("problems = %v, want the expansion limit alone", result.Problems)
	}
}
