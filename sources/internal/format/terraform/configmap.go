package terraform

import (
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// withLines returns the data of a ConfigMap, with the texts that are read by line split here,
// where what follows an unknown can still be told.
func (m *instance) withLines(data *lang.Value) *lang.Value {
	return m.withMembers(data, kinds.IsReadByLine, m.Lines)
}

// objectWithLines is withLines for a whole object, of any kind.
func (m *instance) objectWithLines(object *lang.Value) *lang.Value {
	field := func(parent *lang.Value, name string) *lang.Value {
		if v := m.Attribute(parent, name); v != nil {
			return v
		}
		return lang.NewNull()
	}
	if field(object, "kind").Text != "ConfigMap" || !kinds.InKubernetes("v1", "ConfigMap").Keeps(field(field(object, "metadata"), "name").Text) {
		return object
	}
	return m.withMembers(object, func(key string) bool { return key == "data" }, m.withLines)
}

// withMembers returns a map in which the chosen members are changed.
func (m *instance) withMembers(v *lang.Value, chosen func(key string) bool, change func(*lang.Value) *lang.Value) *lang.Value {
	if v.Kind != lang.Object && v.Kind != lang.Map {
		return v
	}
	items := v.Items()
	for i, item := range items {
		if chosen(item.Key.Text) {
			items[i].Value = change(item.Value)
		}
	}
	changed := m.Collect(lang.Object, items)
	changed.At, changed.Secrecy = v.At, v.Secrecy
	return changed
}
