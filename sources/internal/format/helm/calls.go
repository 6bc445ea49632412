package helm

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// A stand-in is only one of the values that an unknown may have, so a function's answer
// about it must not decide a branch. Each such call is a choice, with other results to try.

// cutting matches the functions whose string may have lost the marker of their argument.
var cutting = lazy.Regexp(`^(trunc|substr|abbrev.*|initials|trim.*|replace|(must)?[rR]egex(Find|ReplaceAll.*)|base|dir|ext|(camel|snake|kebab)case)$`)

// tellingFunctions returns those of Sprig that can tell something about a value.
var tellingFunctions = sync.OnceValue(func() map[string]reflect.Value {
	functions := map[string]reflect.Value{}
	for name, function := range sprig.TxtFuncMap() {
		original := reflect.ValueOf(function)
		result := reflect.Zero(original.Type().Out(0))
		isLookup := slices.Contains([]string{"get", "pluck", "dig", "pick"}, name)
		// Whether a value is empty is tried with the stand-in "".
		testsEmpty := slices.Contains([]string{"empty", "all", "any"}, name)
		if !testsEmpty && (result.Kind() == reflect.Bool || isNumber(result) || isLookup || cutting().MatchString(name)) {
			functions[name] = original
		}
	}
	return functions
})

// watchedFunctions returns Helm's functions that can tell something about a value, each wrapped in [trial.watch].
func (t *trial) watchedFunctions() template.FuncMap {
	functions := template.FuncMap{}
	for _, name := range []string{"eq", "ne", "lt", "le", "gt", "ge", "len", "index"} {
		functions[name] = t.builtin(name)
	}
	for name, original := range tellingFunctions() {
		functions[name] = reflect.MakeFunc(original.Type(), func(in []reflect.Value) (out []reflect.Value) {
			var args []any
			for _, arg := range in {
				args = append(args, arg.Interface())
			}
			if !original.Type().IsVariadic() {
				out = original.Call(in)
			} else {
				out = original.CallSlice(in)
				if in[len(in)-1].Type() == reflect.TypeFor[[]any]() {
					args = append(args[:len(in)-1], args[len(in)-1].([]any)...)
				}
			}
			if other, picked := t.watch(name, args, out[0].Interface()); picked {
				// A stand-in that the function refuses, such as one for a version, has an answer all the same.
				out[0] = reflect.ValueOf(other).Convert(out[0].Type())
				for i := 1; i < len(out); i++ {
					out[i] = reflect.Zero(out[i].Type())
				}
			}
			return out
		}).Interface()
	}
	return functions
}

// builtin wraps a function of text/template, which can be reached only through a template.
func (t *trial) builtin(name string) func(args ...any) (any, error) {
	var result any
	callers := map[int]*template.Template{}
	return func(args ...any) (any, error) {
		if callers[len(args)] == nil {
			call := name
			for i := range args {
				call += fmt.Sprintf(" (index . %d)", i)
			}
			keep := template.FuncMap{"keep": func(value any) string { result = value; return "" }}
			callers[len(args)] = template.Must(template.New(name).Funcs(keep).Parse("{{keep (" + call + ")}}"))
		}
		result = nil
		err := callers[len(args)].Execute(io.Discard, args)
		if other, picked := t.watch(name, args, result); picked && err == nil {
			return other, nil
		}
		return result, err
	}
}

func isNumber(v reflect.Value) bool { return v.CanInt() || v.CanFloat() }

func toInt(number any) int { return int(reflect.ValueOf(number).Convert(reflect.TypeFor[int]()).Int()) }

// watch notes what else a call on a stand-in could give, and returns that if it was picked.
func (t *trial) watch(name string, args []any, result any) (other any, picked bool) {
	at, unknown, prefix := t.findStandIn(args)
	if at < 0 {
		return nil, false
	}
	text, isText := args[at].(string)
	isWhole := isText && (strings.EqualFold(text, t.prefixes[unknown]+holes.Marker(unknown)) || text == t.prefixes[unknown]+holes.OtherMarker(unknown))
	if isText {
		t.suggestFrom(name, unknown, slices.Delete(slices.Clone(args), at, at+1))
	}
	switch result := result.(type) {
	case bool:
		if !t.isSettled(name, args, at, prefix, isWhole) {
			other = !result
		}
	case string:
		if name == "trunc" || name == "substr" || strings.HasPrefix(name, "abbrev") {
			t.shortened[unknown] = true
		}
		if _, _, _, isKept := holes.Cut(result); !isKept && cutting().MatchString(name) && isText && !slices.Contains(args, any(result)) {
			other = holes.Marker(unknown)
		}
	default:
		if number := reflect.ValueOf(result); isNumber(number) && name != "index" && name != "get" && name != "dig" {
			t.numbers[unknown] = true
			if toInt(result) != numberMarker(unknown) {
				other = numberMarker(unknown)
			}
		}
	}
	if other == nil {
		return nil, false
	}
	call := choice{unknown, fmt.Sprintf("%s %x", name, sha256.Sum256(fmt.Append(nil, args...)))}
	if _, isAnswer := other.(bool); isAnswer {
		t.suggestSwitch(call, other)
	} else {
		t.suggest(call, other)
	}
	return other, t.picks[call] != ""
}

// findStandIn returns the first argument that holds a stand-in, or -1, and the text before that.
func (t *trial) findStandIn(args []any) (at, unknown int, prefix string) {
	for at, arg := range args {
		if text, isText := arg.(string); isText {
			if prefix, unknown, _, found := holes.Cut(text); found && t.isStandIn(unknown) {
				return at, unknown, prefix
			}
		} else if isNumber(reflect.ValueOf(arg)) && t.numbers[toInt(arg)-numberMarker(0)] {
			return at, toInt(arg) - numberMarker(0), ""
		} else if list := reflect.ValueOf(arg); list.Kind() == reflect.Slice && len(args) > 1 && at == len(args)-1 {
			if _, unknown, _, found := holes.Cut(fmt.Sprint(arg)); found && t.isStandIn(unknown) {
				return at, unknown, "" // as in: has "a" (splitList "," .Values.x)
			}
		}
	}
	return -1, 0, ""
}

// isStandIn tells our markers from text of the chart that looks like one.
func (t *trial) isStandIn(unknown int) bool {
	_, isFilled := t.prefixes[unknown]
	return isFilled
}

// suggestFrom takes the values and keys that a stand-in is held against as stand-ins too.
func (t *trial) suggestFrom(name string, unknown int, others []any) {
	c, prefix := choice{Unknown: unknown}, t.prefixes[unknown]
	for _, other := range others {
		switch other := other.(type) {
		case string:
			if name == "semverCompare" {
				t.suggestSwitch(c, prefix+"0.0.1", prefix+"999.0.0")
			} else if isComparison(name) {
				t.suggestSwitch(c, prefix+strings.TrimPrefix(other, prefix))
			}
		case bool:
			t.suggestSwitch(c, true, false)
		case []any:
			t.suggestFrom(name, unknown, other)
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(other)) {
				t.suggest(c, prefix+strings.TrimPrefix(key, prefix))
			}
		}
	}
}

func isComparison(name string) bool {
	return slices.Contains([]string{"eq", "ne", "has", "mustHas", "hasKey", "contains", "hasPrefix", "hasSuffix"}, name)
}

// isSettled reports whether the other answer of a predicate need not be tried: the known
// prefix rules it out, or a stand-in from [trial.suggestFrom] gives it.
func (t *trial) isSettled(name string, args []any, at int, prefix string, isWhole bool) bool {
	for c := range t.picks {
		isWhole = isWhole && !cutting().MatchString(strings.Split(c.Call, " ")[0]) // the marker may stand for a part of the value
	}
	other, isText := args[0].(string)
	if at == 0 {
		other, isText = args[len(args)-1].(string)
	}
	switch {
	case strings.HasPrefix(name, "kindIs") || strings.HasPrefix(name, "typeIs"):
		return !isWhole || prefix != ""
	case isWhole && isComparison(name):
		return true
	case !isText || len(args) != 2:
		return false
	case name == "eq" || name == "ne":
		_, _, _, isOpen := holes.Cut(other)
		return !isOpen && !strings.HasPrefix(other, prefix)
	case name == "hasPrefix" && at == 1:
		return len(other) <= len(prefix) || !strings.HasPrefix(other, prefix)
	}
	return name == "contains" && at == 1 && strings.Contains(prefix, other)
}
