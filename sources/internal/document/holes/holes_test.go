package holes

import (
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

var env, zone = &policy.Doubt{Kind: policy.Unset, Ref: "var.env"}, &policy.Doubt{Kind: policy.Unset, Ref: "var.zone"}

func TestFillKeepsTheTextAroundEachHole(t *testing.T) {
	document := &doctree.Node{Kind: doctree.Map, Children: []*doctree.Node{
		{Kind: doctree.String, Key: "name", Text: "a-" + Marker(0) + "-b-" + strings.ToUpper(OtherMarker(1)) + "-c"},
		{Kind: doctree.String, Key: "foreign", Text: Marker(7)},
		{Kind: doctree.String, Key: Marker(1), Text: "x"},
	}}
	Fill(document, []*policy.Doubt{env, zone})
	name := document.Get("name").Value()
	if got := strings.Join(name.Pieces(), "*"); got != "a-*-b-*-c" || name.Unknown != env || name.Rest.Unknown != zone {
		t.Errorf("the name is %s, with the doubts %v and %v", got, name.Unknown, name.Rest.Unknown)
	}
	if document.Scalar("foreign") != Marker(7) {
		t.Error("a word that is no hole of ours was changed")
	}
	if len(document.Children) != 2 || document.Unknown != zone {
		t.Error("a key with a hole did not leave its map open")
	}
}

func TestAValueWithTooManyHolesEndsInOne(t *testing.T) {
	var joined Builder
	for range mostHoles + 1 {
		joined.Add(policy.Value{Text: "a", Unknown: env})
	}
	joined.Add(policy.Value{Text: "secret", Sensitive: true})
	value := joined.Value()
	if got := strings.Join(value.Pieces(), "*"); got != strings.Repeat("a*", mostHoles) || !value.Sensitive {
		t.Errorf("got %s, sensitive %t", got, value.Sensitive)
	}
}
