package helmfile

import (
	"errors"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"go.yaml.in/yaml/v3"

	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
)

var (
	// outside are the functions whose result comes from a program, a secret store, the clock or chance. None is ever called.
	outside = strings.Fields(`exec envExec fetchSecretValue expandSecretRefs readDir readDirEntries expandenv getHostByName
		now ago date dateInZone date_in_zone dateModify date_modify htmlDate htmlDateInZone uuidv4 shuffle randInt randBytes
		randAlpha randAlphaNum randAscii randNumeric bcrypt htpasswd encryptAES genPrivateKey genCA genSelfSignedCert genSignedCert`)
	// carriers are those that keep a marker, and the text around it, as it is.
	carriers = strings.Fields("quote squote toString toYaml toJson indent nindent trim list dict cat required tpl " + guardName)
)

// functions returns Sprig's and helmfile's own.
func (e *engine) functions() template.FuncMap {
	environment := func(name string) string { return e.hole("the environment variable %s", name) }
	functions := sprig.TxtFuncMap()
	functions["sprigGet"] = functions["get"]
	maps.Copy(functions, template.FuncMap{
		guardName: e.known, "env": environment, "requiredEnv": environment,
		"get": get, "getOrNil": func(path string, from any) (any, error) { return get(path, nil, from) },
		"required": required, "toYaml": toYAML, "fromYaml": fromYAML, "setValueAtPath": setValueAtPath,
		"tpl": func(text string, data any) (string, error) { return e.execute(e.set.New("tpl"), text, data) },
		"include": func(name string, data any) (string, error) {
			var out boundedBuffer
			err := e.set.ExecuteTemplate(&out, name, data)
			return out.text.String(), err
		},
		"readFile": func(path string) (string, error) {
			found, err := e.file(path)
			if err == nil && (!found.Exists || found.IsDir) {
				err = fs.ErrNotExist
			}
			return found.Text, err
		},
		"isFile": func(path string) (bool, error) {
			found, err := e.file(path)
			return found.Exists && !found.IsDir, err
		},
		"isDir": func(path string) (bool, error) {
			found, err := e.file(path)
			return found.IsDir, err
		},
	})
	for _, name := range outside {
		functions[name] = func(...any) string { return e.hole("the result of %s", name) }
	}
	for name, function := range functions {
		if !slices.Contains(carriers, name) {
			functions[name] = unknownForUnknown(reflect.ValueOf(function))
		}
	}
	return functions
}

// unknownForUnknown returns a function that gives a marker, and does nothing else, if one of its arguments is a text that has one.
func unknownForUnknown(function reflect.Value) any {
	signature := function.Type()
	results := slices.Collect(signature.Outs())
	results[0] = reflect.TypeFor[any]()
	wrapped := reflect.FuncOf(slices.Collect(signature.Ins()), results, signature.IsVariadic())
	return reflect.MakeFunc(wrapped, func(arguments []reflect.Value) []reflect.Value {
		all, call := slices.Clone(arguments), function.Call
		if signature.IsVariadic() {
			call = function.CallSlice
			for _, argument := range arguments[len(arguments)-1].Seq2() {
				all = append(all, argument)
			}
		}
		for _, argument := range all {
			text, _ := argument.Interface().(string)
			if _, number, _, found := holes.Cut(text); found {
				return []reflect.Value{reflect.ValueOf(holes.Marker(number)), reflect.Zero(reflect.TypeFor[error]())}[:len(results)]
			}
		}
		return call(arguments)
	}).Interface()
}

func (e *engine) file(path string) (file, error) {
	found, isGiven := e.Files[path]
	if !isGiven {
		e.reply.Wants = path
		return found, errStop
	}
	return found, nil
}

var errNoValue = errors.New("there is no such value")

// get takes a dotted path, a default or none, and a map. What lies below an unknown is that unknown.
func get(path string, rest ...any) (any, error) {
	if len(rest) == 0 || len(rest) > 2 {
		return nil, errNoValue
	}
	value := rest[len(rest)-1]
	for key := range strings.SplitSeq(path, ".") {
		if text, isText := value.(string); path == "" || isText && hasHole(text) {
			break
		}
		members, _ := value.(map[string]any)
		member, exists := members[key]
		switch {
		case !exists && len(rest) == 2:
			return rest[0], nil
		case !exists:
			return nil, errNoValue
		}
		value = member
	}
	return value, nil
}

func required(_ string, value any) (any, error) {
	if value == nil || value == "" {
		return nil, errNoValue
	}
	return value, nil
}

func toYAML(value any) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(value)
	return text.String(), err
}

func fromYAML(text string) (value any, err error) {
	err = yaml.Unmarshal([]byte(text), &value)
	return value, err
}

func setValueAtPath(path string, value any, values map[string]any) (map[string]any, error) {
	keys, parent := strings.Split(path, "."), values
	for _, key := range keys[:len(keys)-1] {
		parent, _ = parent[key].(map[string]any)
	}
	if parent == nil {
		return nil, errNoValue
	}
	parent[keys[len(keys)-1]] = value
	return values, nil
}
