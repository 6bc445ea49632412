package terraform

import (
	"cmp"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

// A repetition is one instance of a resource or module call.
type repetition struct {
	address string
	scope   lang.Scope // with count or each
	// doubt is set if it stands for any number of instances, or none.
	doubt *policy.Doubt
	key   *lang.Value // of for_each
	child *instance   // of a module call, once it is needed
}

// instances returns the repetitions of a resource or module call.
func (m *instance) instances(d *config.Declaration) []*repetition {
	m.value(d)
	return m.repetitions[d]
}

// repeat applies count or for_each, and returns the value that a reference to d has.
func (m *instance) repeat(d *config.Declaration, valueOf func(*config.Declaration, *repetition) *lang.Value) *lang.Value {
	address := m.prefix + d.Address
	kind, reps := lang.Any, []*repetition{{address: address, scope: m.scope()}}
	var secrecy lang.Secrecy // of what decides how many there are
	if expression, set := d.Arguments["count"]; set {
		count := m.Scalar(m.Eval(expression, m.scope(), address+".count"), lang.Number, address+".count")
		kind, reps, secrecy = lang.Tuple, m.count(address, count, expression), count.Secrecy.OfEnv()
	} else if expression, set := d.Arguments["for_each"]; set {
		collection := m.Eval(expression, m.scope(), address+".for_each")
		kind, reps, secrecy = lang.Object, m.forEach(address, collection, expression), collection.Secrecy.OfEnv()
	} else if lifecycle := d.Block.Block("lifecycle"); lifecycle != nil && lifecycle.Arguments["enabled"].Syntax != nil {
		// OpenTofu's way to have one instance or none.
		enabled := m.Scalar(m.Eval(lifecycle.Arguments["enabled"], m.scope(), address+".enabled"), lang.Bool, address+".enabled")
		reps[0].doubt, secrecy = enabled.Why, enabled.Secrecy.OfEnv()
		if enabled.Kind == lang.Bool && !enabled.IsTrue() {
			return lang.NewNull().With(secrecy)
		}
	}
	if !m.Spend(len(reps) * stepsForInstance) {
		return lang.NewUnknown(policy.Malformed)
	}
	if m.repetitions == nil {
		m.repetitions = map[*config.Declaration][]*repetition{}
	}
	m.repetitions[d] = reps
	items := make([]lang.Item, len(reps))
	for i, rep := range reps {
		items[i] = lang.Item{Key: rep.key, Value: valueOf(d, rep), Doubt: rep.doubt}
	}
	if kind != lang.Any {
		return m.Collect(kind, items).With(secrecy)
	}
	if items[0].Doubt != nil {
		return m.Call(m.scope(), address, "one", m.Collect(lang.Tuple, items))
	}
	return items[0].Value.With(secrecy)
}

func (m *instance) count(address string, count *lang.Value, expression lang.Expr) []*repetition {
	subject := address + ".count"
	n, whole := count.Int()
	if count.Kind == lang.Number && (!whole || n < 0) {
		count = m.Invalid(subject, "it must be a whole number that is not negative", expression.Span())
	}
	withIndex := func(index *lang.Value) lang.Scope {
		return m.scope().With("count", m.Collect(lang.Object, []lang.Item{lang.Member("index", index)}))
	}
	if count.Why != nil {
		return []*repetition{{address: address + "[*]", scope: withIndex(notNull(lang.NewUnknown(count.Why), lang.Number)), doubt: count.Why}}
	}
	if n > instanceCount.Max {
		m.Exceed(instanceCount, cmp.Or(expression.Span(), m.at))
		return nil
	}
	reps := make([]*repetition, n)
	for i := range reps {
		reps[i] = &repetition{address: address + "[" + strconv.Itoa(i) + "]", scope: withIndex(lang.NewInt(i))}
	}
	return reps
}

func (m *instance) forEach(address string, collection *lang.Value, expression lang.Expr) []*repetition {
	subject := address + ".for_each"
	if collection.IsSequence() {
		collection = m.Convert(collection, lang.SetOfStrings(), m.scope(), subject)
	}
	var reps []*repetition
	unnamed := 0
	for i, item := range m.items(collection, expression, subject) {
		key := m.Scalar(collection.KeyOf(i, item), lang.String, subject)
		step := strconv.Quote(key.Text)
		if key.Kind != lang.String || key.IsSecret() {
			step = "*"
			if key.Secrecy.FromEnv != "" {
				step = "(" + key.Secrecy.FromEnv + ")"
			}
			unnamed++
			if unnamed > 1 {
				step += strconv.Itoa(unnamed)
			}
		}
		if collection.Shape == lang.Set {
			item.Value = key
		}
		reps = append(reps, &repetition{
			address: address + "[" + step + "]", scope: m.scope().With("each", m.pair(key, item.Value)), doubt: item.Doubt, key: key,
		})
	}
	return reps
}

// items returns what a for_each goes through.
func (m *instance) items(collection *lang.Value, expression lang.Expr, subject string) []lang.Item {
	if !collection.IsIterable() {
		why := collection.Why
		if why == nil {
			why = m.Invalid(subject, "it needs a collection, not "+collection.Kind.String(), expression.Span()).Why
		}
		collection = lang.NewUnknown(why)
	}
	items := collection.Items()
	if len(items) > instanceCount.Max {
		m.Exceed(instanceCount, cmp.Or(expression.Span(), m.at))
		return nil
	}
	return items
}

func (m *instance) pair(key, value *lang.Value) *lang.Value {
	return m.Collect(lang.Object, []lang.Item{lang.Member("key", key), lang.Member("value", value)})
}

// nested returns the blocks of one type in a body, with dynamic blocks repeated.
// The secrecy is that of what decides how many there are.
func (m *instance) nested(body *config.Block, blockType string, scope lang.Scope, path string,
	valueOf func(block *config.Block, scope lang.Scope, path string) *lang.Value,
) (items []lang.Item, secrecy lang.Secrecy) {
	add := func(block *config.Block, scope lang.Scope, doubt *policy.Doubt) {
		if m.Spend(stepsForInstance / 4) {
			items = append(items, lang.Item{Value: valueOf(block, scope, path+"["+strconv.Itoa(len(items))+"]"), Doubt: doubt})
		}
	}
	m.Spend(len(body.Blocks) / 8)
	for _, block := range body.Blocks {
		if block.Makes() != blockType {
			continue
		}
		if block.Type != "dynamic" {
			add(block, scope, nil)
			continue
		}
		expression, set := block.Arguments["for_each"]
		content := block.Block("content")
		if !set || content == nil {
			invalid := m.Invalid(path, "a dynamic block needs for_each and content", m.place(block))
			items = append(items, invalid.Items()...)
			continue
		}
		collection := m.Eval(expression, scope, path+".for_each")
		secrecy = secrecy.And(collection.Secrecy.OfEnv())
		for i, item := range m.items(collection, expression, path+".for_each") {
			add(content, scope.With(cmp.Or(block.Literal("iterator"), blockType), m.pair(collection.KeyOf(i, item), item.Value)), item.Doubt)
		}
	}
	return items, secrecy
}
