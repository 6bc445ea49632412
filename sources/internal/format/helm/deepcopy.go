package helm

import (
	"reflect"
	"sync"

	"github.com/Masterminds/sprig/v3"
)

var sprigDeepCopy = sync.OnceValue(func() func(any) (any, error) {
	return sprig.TxtFuncMap()["mustDeepCopy"].(func(any) (any, error))
})

// deepCopy stands in for Sprig's, which copies by reflection, and a file of the chart byte by byte. A chart
// that copies its whole context in a loop can spend a minute on that. No template can change bytes, so those are shared.
func deepCopy(value any) (any, error) {
	switch value.(type) {
	case string, bool, int, int64, float64, []byte:
		return value, nil
	}
	from := reflect.ValueOf(value)
	switch {
	case from.Kind() == reflect.Map && !from.IsNil():
		to := reflect.MakeMapWithSize(from.Type(), from.Len())
		for key, member := range from.Seq2() {
			copied, err := copyOf(member)
			if err != nil {
				return nil, err
			}
			to.SetMapIndex(key, copied)
		}
		return to.Interface(), nil
	case from.Kind() == reflect.Slice && !from.IsNil():
		to := reflect.MakeSlice(from.Type(), from.Len(), from.Len())
		for i := range from.Len() {
			copied, err := copyOf(from.Index(i))
			if err != nil {
				return nil, err
			}
			to.Index(i).Set(copied)
		}
		return to.Interface(), nil
	}
	return sprigDeepCopy()(value)
}

// copyOf is [deepCopy] for a member of a map or a list, which may be null.
func copyOf(member reflect.Value) (reflect.Value, error) {
	if member.IsZero() {
		return member, nil
	}
	copied, err := deepCopy(member.Interface())
	return reflect.ValueOf(copied), err
}
