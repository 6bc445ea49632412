package terraform

import (
	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

var erbTag = lazy.Regexp(`(?s)<%(=?).*?%>`)

// withoutERB makes an unknown of each ERB tag in a value of a var file. Terraspace
// fills those in before Terraform reads the file, as in name = "shop-<%= expansion(':ENV') %>".
func (r *root) withoutERB(v *lang.Value, variable string) *lang.Value {
	var filled *lang.Value
	switch {
	case v.Kind == lang.String && erbTag().MatchString(v.Text):
		filled = r.aroundTags(v, variable)
	case v.Kind == lang.Object || v.Kind == lang.Tuple:
		items := v.Items()
		for i, item := range items {
			items[i].Value = r.withoutERB(item.Value, variable)
			if item.Key != nil {
				items[i].Key = r.withoutERB(item.Key, variable)
			}
		}
		filled = r.Collect(v.Kind, items)
	default:
		return v
	}
	filled = filled.With(v.Secrecy).Copy()
	filled.At = v.At
	return filled
}

// aroundTags keeps the text around the tags, unless one is a statement such as <% if prod %>, which may leave that out.
func (r *root) aroundTags(text *lang.Value, variable string) *lang.Value {
	hole := notNull(lang.NewUnknown(r.Doubt(policy.Placeholder, variable, "the value of "+variable+" is an ERB template",
		"render the var file and pass it with --var-file, or pass --var", text.At)), lang.String)
	for _, tag := range erbTag().FindAllStringSubmatch(text.Text, -1) {
		if tag[1] != "=" {
			return hole
		}
	}
	var parts []*lang.Value
	for i, known := range erbTag().Split(text.Text, -1) {
		if i > 0 {
			parts = append(parts, hole)
		}
		parts = append(parts, lang.NewString(known))
	}
	return r.Call(lang.Scope{At: text.At}, variable, "join", lang.NewString(""), r.Sequence(lang.Tuple, parts...))
}
