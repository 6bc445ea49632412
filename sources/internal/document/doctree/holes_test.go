package doctree

import (
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

func TestPlaceholdersKeepOnlyWhatIsCertain(t *testing.T) {
	for text, want := range map[string]string{
		"plain":                           "plain",
		"${ENV}-blue":                     "?-blue",
		"a-$ENV-b-$(X)":                   "a-?-b-?",
		"{{ .a }}{{ .b }}-c":              "??-c",
		"${{ env.A }}-blue":               "?-blue",
		"#{A}#-blue":                      "?-blue",
		"${A:-${B}-x${C}}-y":              "?-y",
		"a{{ if .b }}-c{{ end }}-d":       "a?-d",
		"{{ .a }}{% if b %}-c{% endif %}": "?",
		"<% if a %>b<% end %>-c":          "?-c",
		"a" + strings.Repeat("${B}-", 40): "a?",
	} {
		value := Placeholders(NewString(text, filetext.Span{})).Value()
		if got := strings.Join(value.Pieces(), "?"); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestAPlaceholderAfterAnUnknownIsNotKnownText(t *testing.T) {
	n := NewUnknown(&policy.Doubt{Kind: policy.Unset, Ref: "var.team"}, filetext.Span{})
	n.Rest = new(policy.Known("-${ENV}"))
	if got := policy.Equal(Placeholders(n).Value(), policy.Known("shop-prod")); got != policy.Maybe {
		t.Errorf("got %v", got)
	}
}
