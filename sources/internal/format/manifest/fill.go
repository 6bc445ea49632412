package manifest

import (
	"cmp"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

// fill sets a Kubernetes type from a well-formed tree, as decoding the tree's JSON would, in a third of the
// time. It declines all else, and the decoder then says what is wrong. A fuzz test holds the two to the same result.
func fill(into reflect.Value, n *doctree.Node) bool {
	if n.Kind == doctree.Null || n.Kind == doctree.Unknown || n.Uncertain != nil {
		return true
	}
	switch into.Kind() {
	case reflect.String:
		into.SetString(n.Text)
		return n.Kind == doctree.String
	case reflect.Bool:
		into.SetBool(n.Text == "true")
		return n.Kind == doctree.Bool
	case reflect.Int32, reflect.Int64:
		number, err := strconv.ParseInt(n.Text, 10, into.Type().Bits())
		into.SetInt(number)
		return n.Kind == doctree.Number && err == nil
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return fill(into.Elem(), n)
	case reflect.Slice:
		return n.Kind == doctree.List && into.Type().Elem().Kind() != reflect.Uint8 && fillSlice(into, n.Children)
	case reflect.Map:
		return n.Kind == doctree.Map && fillMap(into, n.Children)
	case reflect.Struct:
		if fields := fieldsOf(into.Type()); fields != nil {
			return n.Kind == doctree.Map && fillStruct(into, fields, n.Children)
		}
		text := n.AppendJSON(nil)
		return !isHuge(text) && into.Addr().Interface().(json.Unmarshaler).UnmarshalJSON(text) == nil
	}
	return false
}

func fillSlice(into reflect.Value, items []*doctree.Node) bool {
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if !fill(into.Index(i), item) {
			return false
		}
	}
	return true
}

func fillMap(into reflect.Value, members []*doctree.Node) bool {
	into.Set(reflect.MakeMapWithSize(into.Type(), len(members)))
	key, value := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
	for _, member := range members {
		key.SetString(member.Key)
		if value.SetZero(); !fill(value, member) {
			return false
		}
		into.SetMapIndex(key, value)
	}
	return true
}

func fillStruct(into reflect.Value, fields map[string][]int, members []*doctree.Node) bool {
	for _, member := range members {
		if index, isKnown := fields[member.Key]; isKnown && !fill(into.FieldByIndex(index), member) {
			return false
		}
	}
	return true
}

var structFields sync.Map // of map[string][]int, by type

// fieldsOf returns the index of each field by its JSON name, or nil for a type that decodes itself.
func fieldsOf(t reflect.Type) map[string][]int {
	if known, found := structFields.Load(t); found {
		return known.(map[string][]int)
	}
	var fields map[string][]int
	if !reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		fields = map[string][]int{}
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" || !field.Anonymous {
				fields[cmp.Or(name, field.Name)] = field.Index
				continue
			}
			for name, index := range fieldsOf(field.Type) {
				fields[name] = append([]int{field.Index[0]}, index...)
			}
		}
	}
	structFields.Store(t, fields)
	return fields
}
