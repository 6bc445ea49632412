package live

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
)

// decodeList hands over each item of a list as it arrives, so that a reply of
// any size takes the memory of one object. Only a whole list gives no error.
func decodeList(body io.Reader, each func(raw []byte) error) (metav1.ListMeta, error) {
	var meta metav1.ListMeta
	var kind string
	decoder := jsontext.NewDecoder(body, yamljson.LenientJSON...)
	err := decodeComposite(decoder, '{', func() error {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		switch name.String() {
		case "kind":
			return json.UnmarshalDecode(decoder, &kind)
		case "metadata":
			return json.UnmarshalDecode(decoder, &meta)
		case "items":
			return decodeItems(decoder, each)
		}
		return decoder.SkipValue()
	})
	_, malformed := errors.AsType[*jsontext.SyntacticError](err)
	if malformed && !errors.Is(err, io.ErrUnexpectedEOF) || err == nil && !strings.HasSuffix(kind, "List") {
		err = errNotKubernetes
	}
	return meta, err
}

func decodeItems(decoder *jsontext.Decoder, each func(raw []byte) error) error {
	if decoder.PeekKind() == 'n' {
		return decoder.SkipValue()
	}
	return decodeComposite(decoder, '[', func() error {
		raw, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		return each(raw)
	})
}

// decodeComposite reads an object or array, calling next for each member.
func decodeComposite(decoder *jsontext.Decoder, opening jsontext.Kind, next func() error) error {
	token, err := decoder.ReadToken()
	if err == nil && token.Kind() != opening {
		return errNotKubernetes
	}
	for err == nil && decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		err = next()
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

// An identity tells an object from every other, also from an earlier one of its name.
type identity struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	UID       string `json:"uid"`
}

func identify(raw []byte) (identity, error) {
	var object struct {
		Metadata identity `json:"metadata"`
	}
	if json.Unmarshal(raw, &object, yamljson.LenientJSON...) != nil {
		return identity{}, errNotKubernetes
	}
	return object.Metadata, nil
}

// matchesFields does what a server does with selectableFields: a scalar is
// compared as text, and a field that is absent is empty.
func matchesFields(selector fields.Selector, raw []byte) bool {
	var object map[string]any
	_ = kubejson.Unmarshal(raw, &object) // what is no object has no fields
	values := fields.Set{}
	for _, term := range selector.Requirements() {
		if value, _, _ := unstructured.NestedFieldNoCopy(object, strings.Split(term.Field, ".")...); value != nil {
			values[term.Field] = fmt.Sprint(value)
		}
	}
	return selector.Matches(values)
}
