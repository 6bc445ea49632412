package config

import (
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"go.yaml.in/yaml/v3"
)

// A checker holds a document against the Go types, since the decoder's own
// errors name Go's types and make no suggestions.
type checker struct {
	file   *File
	values int
}

func (c *checker) check(node *yaml.Node, t reflect.Type, what string) error {
	if c.values++; c.values > mostValues {
		return c.file.errorAt(node, "the aliases expand past the limit of %d values", mostValues)
	}
	if node.Kind == yaml.AliasNode {
		return c.check(node.Alias, t, what)
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if text, ok := reflect.New(t).Interface().(encoding.TextUnmarshaler); ok {
		if err := text.UnmarshalText([]byte(node.Value)); err != nil {
			return c.file.errorAt(node, "%v", err)
		}
		return nil
	}
	switch kind := t.Kind(); {
	case node.Tag == "!!null" && kind != reflect.String:
		return nil
	case kind == reflect.Slice && node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			if item.Tag == "!!null" {
				return c.file.errorAt(item, "an entry of %s is empty", what)
			} else if err := c.check(item, t.Elem(), "an entry of "+what); err != nil {
				return err
			}
		}
		return nil
	case (kind == reflect.Struct || kind == reflect.Map) && node.Kind == yaml.MappingNode:
		return c.checkMembers(node, t, what)
	case node.Kind == yaml.ScalarNode && isScalarOf(node, t):
		return nil
	}
	wanted := map[reflect.Kind]string{
		reflect.Slice: "a list", reflect.String: "a text that is not empty", reflect.Bool: "true or false",
		reflect.Int: "a whole number above 0", reflect.Float64: "a number above 0",
	}[t.Kind()]
	return c.file.errorAt(node, "%s has to be %s", what, cmp.Or(wanted, "a map"))
}

func isScalarOf(node *yaml.Node, t reflect.Type) bool {
	value := reflect.New(t).Elem()
	switch {
	case node.Decode(value.Addr().Interface()) != nil:
		return false
	case value.CanInt():
		return node.Tag == "!!int" && value.Int() > 0
	case value.CanFloat():
		return value.Float() > 0 && !math.IsInf(value.Float(), 0)
	}
	return t.Kind() == reflect.Bool || !value.IsZero()
}

func (c *checker) checkMembers(node *yaml.Node, t reflect.Type, what string) error {
	fields := map[string]reflect.StructField{}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if key := field.Tag.Get("yaml"); key != "" && key != "-" {
				fields[key] = field
			}
		}
	}
	isMerged := false
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		field, isField := fields[key.Value]
		var err error
		switch {
		case key.Tag == "!!merge":
			isMerged, err = true, c.check(value, t, what)
		case t.Kind() == reflect.Map:
			err = cmp.Or(c.check(key, t.Key(), what), c.check(value, t.Elem(), key.Value))
		case isField:
			err = c.check(value, field.Type, key.Value)
		default:
			err = c.file.errorAt(key, "%s has no key %q; %s", what, key.Value, suggest(key.Value, slices.Sorted(maps.Keys(fields))))
		}
		if err != nil {
			return err
		}
	}
	for key, field := range fields {
		if field.Tag.Get("required") != "" && find(node, key) == node && !isMerged {
			return c.file.errorAt(node, "%s needs the key %q", what, key)
		}
	}
	return nil
}

func suggest(key string, known []string) string {
	distance := func(candidate string) int { return levenshtein.Distance(strings.ToLower(key), candidate, nil) }
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(key)/3) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "the keys are " + strings.Join(known, ", ")
}
