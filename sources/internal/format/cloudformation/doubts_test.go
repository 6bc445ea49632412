package cloudformation

import (
	"testing"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/readertest"
)

// doubtAbout returns the doubt about a namespace, with some lines before its profile.
func doubtAbout(t *testing.T, before, expression string) policy.DoubtID {
	t.Helper()
	text := preamble + before + profile("P", "ClusterName: c, FargateProfileName: p, Selectors: [{Namespace: "+expression+" }]")
	result, _ := Read(input.Document{Root: readertest.Parse(t, text)})
	return result.Clusters[0].Profiles[0].Selectors[0].Namespace.Unknown.ID()
}

func TestDoubtsNameWhatIsUnknown(t *testing.T) {
	for expression, want := range map[string]policy.DoubtID{
		"{Ref: Env}":                       {Kind: policy.Unset, Ref: "Env"},
		"{Ref: Stored}":                    {Kind: policy.AfterApply, Ref: "Stored"},
		"{'Fn::GetAtt': [Role, Arn]}":      {Kind: policy.AfterApply, Ref: "Role.Arn"},
		"{'Fn::Sub': '${Role.Arn}'}":       {Kind: policy.AfterApply, Ref: "Role.Arn"},
		"{'Fn::ImportValue': {Ref: Team}}": {Kind: policy.AfterApply, Ref: "export shop"},
	} {
		if got := doubtAbout(t, "", expression); got != want {
			t.Errorf("%s: got %v, want %v", expression, got, want)
		}
	}
}

func TestAnExpressionKeepsItsDoubtWhenLinesMove(t *testing.T) {
	first := doubtAbout(t, "", "{'Fn::Base64': a}")
	if moved := doubtAbout(t, "\n\n", "{'Fn::Base64': a}"); moved != first || first.Kind != policy.NotEvaluated {
		t.Errorf("got %v, and %v two lines down", first, moved)
	}
	if other := doubtAbout(t, "", "{'Fn::Base64': b}"); other == first {
		t.Errorf("two expressions have the doubt %v", first)
	}
}
