package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/fargatelint/fargatelint/policy"
)

func (f *file) parseHCL() error {
	parsed, diagnostics := hclsyntax.ParseConfig(f.source.Text, f.name, hcl.InitialPos)
	body, ok := parsed.Body.(*hclsyntax.Body)
	f.hcl = body
	if !ok || diagnostics.HasErrors() {
		return errors.New("it is not well-formed HCL")
	}
	return nil
}

// repairHCL edits only within the resource: a local or a variable may be used elsewhere, as in a selector.
func (f *file) repairHCL(at policy.Location, repair *policy.Repair) error {
	i := slices.IndexFunc(f.hcl.Blocks, func(b *hclsyntax.Block) bool {
		return b.Type == "resource" && len(b.Labels) == 2 && b.TypeRange.Start.Line <= at.Line && at.Line <= b.CloseBraceRange.End.Line
	})
	if i < 0 {
		return errNotSpelled
	}
	resource := f.hcl.Blocks[i]
	kind := resource.Labels[0]
	if argument := map[string]string{"kubernetes_manifest": "manifest", "kubectl_manifest": "yaml_body"}[kind]; resource.Body.Attributes[argument] != nil {
		object := unwrapped(resource.Body.Attributes[argument].Expr)
		if y, err := f.heredoc(object); err != nil {
			return err
		} else if y != nil {
			return y.repairOnly(at, repair)
		}
		switch repair.Target {
		case policy.ObjectFields:
			return f.mergeExpression(object, policy.Setting{Fields: repair.Set})
		case policy.UnquotedValue:
			return f.quoteLiteral(object, at)
		}
	}
	switch {
	case kind == "helm_release" && repair.Target == policy.ChartValues:
		return f.setReleaseValues(resource, repair.Set)
	case strings.HasPrefix(kind, "kubernetes_") && repair.Target == policy.ObjectFields:
		return f.mergeBlock(resource, repair.Set)
	}
	return errNotSpelled
}

// repairOnly is repair for a heredoc, whose one object may have the place of the argument that holds it.
func (y *yamlText) repairOnly(at policy.Location, repair *policy.Repair) error {
	if len(y.objects) == 1 && repair.Target != policy.UnquotedValue {
		at.Line, at.Column = y.objects[0].Line+y.linesBefore, y.objects[0].Column
	}
	return y.repair(at, repair)
}

func (f *file) quoteLiteral(object hclsyntax.Expression, at policy.Location) error {
	err := errNotSpelled
	_ = hclsyntax.VisitAll(object, func(node hclsyntax.Node) hcl.Diagnostics {
		if literal, ok := node.(*hclsyntax.ObjectConsExpr); ok {
			for _, item := range literal.Items {
				_, isLiteral := item.ValueExpr.(*hclsyntax.LiteralValueExpr)
				value, offset := item.ValueExpr.Range(), f.offset(at.Line, at.Column)
				if isLiteral && item.KeyExpr.Range().Start.Byte <= offset && offset < value.End.Byte {
					f.putInQuotes(value.Start.Byte, value.End.Byte)
					err = nil
				}
			}
		}
		return nil
	})
	return err
}

// unwrapped returns what an expression encodes or decodes.
func unwrapped(e hclsyntax.Expression) hclsyntax.Expression {
	call, ok := e.(*hclsyntax.FunctionCallExpr)
	if ok && len(call.Args) == 1 && slices.Contains([]string{"yamlencode", "jsonencode", "yamldecode"}, call.Name) {
		return unwrapped(call.Args[0])
	}
	return e
}

// heredoc returns the YAML that an expression holds, or nil if it is no heredoc.
func (f *file) heredoc(e hclsyntax.Expression) (*yamlText, error) {
	whole := e.Range()
	text := f.text[whole.Start.Byte:whole.End.Byte]
	if !strings.HasPrefix(text, "<<") {
		return nil, nil
	} else if strings.Contains(text, "%{") {
		return nil, errComputed
	}
	return f.parseYAML(whole.Start.Line+1, whole.Start.Byte+strings.LastIndex(strings.TrimRight(text, "\n"), "\n")+1)
}

// constant returns the text of an expression that is a string and refers to nothing.
func constant(e hclsyntax.Expression) (string, bool) {
	switch e.(type) {
	case *hclsyntax.ObjectConsKeyExpr, *hclsyntax.TemplateExpr:
		if value, diagnostics := e.Value(nil); !diagnostics.HasErrors() && value.IsKnown() && !value.IsNull() && value.Type() == cty.String {
			return value.AsString(), true
		}
	}
	return "", false
}

func (f *file) mergeExpression(e hclsyntax.Expression, want policy.Setting) error {
	whole := e.Range()
	_, isString := constant(e)
	literal, isLiteral := e.(*hclsyntax.LiteralValueExpr)
	object, isObject := e.(*hclsyntax.ObjectConsExpr)
	tuple, isTuple := e.(*hclsyntax.TupleConsExpr)
	switch {
	case isScalar(want) && (isString || isLiteral), isLiteral && literal.Val.IsNull() && isWhole(want):
		f.replace(whole.Start.Byte, whole.End.Byte, hclNotation.value(want, "")[0])
		return nil
	case isObject && len(want.Fields) > 0:
		return f.mergeObject(object, want.Fields)
	case isTuple && len(want.Items) > 0:
		return f.mergeTuple(tuple, want.Items)
	case !isMapOfStrings(want):
		return errComputed
	}
	// The map may be a selector's too, so it gets the new entries only here.
	added := hclNotation.value(want, "")
	if call, ok := e.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" && len(call.Args) > 0 && !call.ExpandFinal {
		f.addEntries(listBrackets(call.OpenParenRange, call.Args), func(string) [][]string { return [][]string{slices.Clone(added)} })
		return nil
	}
	f.insert(whole.Start.Byte, "merge(")
	f.insert(whole.End.Byte, ", "+added[0]+")")
	return nil
}

func isMapOfStrings(s policy.Setting) bool { return s.Key == "labels" || s.Key == "annotations" }

func listBrackets(open hcl.Range, items []hclsyntax.Expression) brackets {
	b := brackets{open: open.End.Byte}
	if len(items) > 0 {
		last := items[len(items)-1].Range()
		b.lastStart, b.lastEnd = last.Start.Byte, last.End.Byte
	}
	return b
}

func (f *file) mergeObject(object *hclsyntax.ObjectConsExpr, fields []policy.Setting) error {
	var missing policy.Setting
	for _, field := range fields {
		i := slices.IndexFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool { key, _ := constant(item.KeyExpr); return key == field.Key })
		if i < 0 {
			missing.Fields = append(missing.Fields, field)
		} else if err := f.mergeExpression(object.Items[i].ValueExpr, field); err != nil {
			return err
		}
	}
	b := brackets{open: object.OpenRange.End.Byte, optionalCommas: true}
	if count := len(object.Items); count > 0 {
		b.lastStart, b.lastEnd = object.Items[count-1].KeyExpr.Range().Start.Byte, object.Items[count-1].ValueExpr.Range().End.Byte
	}
	return f.addExpressions(b, missing)
}

func (f *file) mergeTuple(tuple *hclsyntax.TupleConsExpr, items []policy.Setting) error {
	var missing policy.Setting
	for _, item := range items {
		if i, err := strconv.Atoi(item.Key); err != nil || i >= len(tuple.Exprs) {
			missing.Items = append(missing.Items, item)
		} else if err := f.mergeExpression(tuple.Exprs[i], item); err != nil {
			return err
		}
	}
	return f.addExpressions(listBrackets(tuple.OpenRange, tuple.Exprs), missing)
}

func (f *file) addExpressions(b brackets, missing policy.Setting) error {
	if !isWhole(missing) {
		return errNotSpelled
	} else if !isScalar(missing) {
		f.addEntries(b, func(step string) [][]string { return hclNotation.entries(missing, step) })
	}
	return nil
}

// argumentName returns the Kubernetes provider's name for a field.
func argumentName(field string) string {
	var name strings.Builder
	for _, c := range strings.Replace(field, "nodeSelectorTerms", "nodeSelectorTerm", 1) {
		if unicode.IsUpper(c) {
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToLower(c))
	}
	return name.String()
}

func isArgument(s policy.Setting) bool {
	return isScalar(s) || isMapOfStrings(s) || len(s.Items) > 0 && isScalar(s.Items[0])
}

// blocksOf returns a setting for each block that a field needs.
func blocksOf(field policy.Setting) []policy.Setting {
	if len(field.Items) > 0 {
		return field.Items
	}
	return []policy.Setting{{Fields: field.Fields}}
}

// mergeBlock makes a block of a typed resource, such as kubernetes_deployment_v1, hold some fields.
func (f *file) mergeBlock(block *hclsyntax.Block, fields []policy.Setting) error {
	var missing []policy.Setting
	for _, field := range fields {
		name := argumentName(field.Key)
		if argument := block.Body.Attributes[name]; argument != nil {
			if err := f.mergeExpression(argument.Expr, field); err != nil {
				return err
			}
			continue
		}
		if slices.ContainsFunc(block.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "dynamic" && slices.Contains(b.Labels, name) }) {
			return fmt.Errorf("the block %s is dynamic", name)
		}
		written := blocksNamed(block, name)
		if len(written) == 0 || isArgument(field) {
			missing = append(missing, field)
			continue
		}
		for _, item := range blocksOf(field) {
			i, err := strconv.Atoi(item.Key)
			if len(field.Items) > 0 && (err != nil || i >= len(written)) {
				err = f.appendBlock(block, written[len(written)-1], policy.Setting{Key: field.Key, Items: []policy.Setting{item}})
			} else {
				err = f.mergeBlock(written[i], item.Fields)
			}
			if err != nil {
				return err
			}
		}
	}
	if !isWhole(policy.Setting{Fields: missing}) {
		return errNotSpelled
	} else if len(missing) > 0 {
		f.addToBody(block, func(step string) []string { return providerLines(missing, step) })
	}
	return nil
}

// appendBlock adds an item below the last block of its list, so that the others keep their indexes.
func (f *file) appendBlock(parent, last *hclsyntax.Block, list policy.Setting) error {
	if !isWhole(list) {
		return errNotSpelled
	}
	indent := f.indentAt(last.TypeRange.Start.Byte)
	step := cmp.Or(strings.TrimPrefix(indent, f.indentAt(parent.TypeRange.Start.Byte)), "  ")
	f.insertBelow(last.CloseBraceRange.End.Byte, indent, providerLines([]policy.Setting{list}, step))
	return nil
}

func blocksNamed(parent *hclsyntax.Block, name string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(parent.Body.Blocks), func(b *hclsyntax.Block) bool { return b.Type != name })
}

// providerLines spells fields as arguments and blocks, with the equals signs in line as terraform fmt has them.
func providerLines(fields []policy.Setting, step string) (lines []string) {
	width := 0
	for _, field := range fields {
		if isArgument(field) {
			width = max(width, len(argumentName(field.Key)))
		}
	}
	for _, field := range fields {
		name := argumentName(field.Key)
		if isArgument(field) {
			value := hclNotation.value(field, step)
			lines = slices.Concat(lines, []string{fmt.Sprintf("%-*s = %s", width, name, value[0])}, value[1:])
			continue
		}
		for _, item := range blocksOf(field) {
			lines = slices.Concat(lines, []string{name + " {"}, indented(step, providerLines(item.Fields, step)), []string{"}"})
		}
	}
	return lines
}

// addToBody adds lines to a block, after the arguments that it starts with.
func (f *file) addToBody(block *hclsyntax.Block, spell func(step string) []string) {
	open, closing := block.OpenBraceRange.End.Byte, block.CloseBraceRange.Start.Byte
	indent, step := f.indentAt(open), "  "
	if f.lineOf(open) == f.lineOf(closing) { // a block of one line holds one argument at most
		if strings.HasPrefix(indent, "\t") {
			step = "\t"
		}
		lines := spell(step)
		if inside := strings.TrimSpace(f.text[open:closing]); inside != "" {
			lines = append([]string{inside}, lines...)
		}
		f.replace(open, closing, "\n"+strings.Join(indented(indent+step, lines), "\n")+"\n"+indent)
		return
	}
	after, firstBlock, sample := open, closing, closing
	if len(block.Body.Blocks) > 0 {
		firstBlock = block.Body.Blocks[0].TypeRange.Start.Byte
		sample = firstBlock
	}
	for _, argument := range block.Body.Attributes {
		sample = min(sample, argument.SrcRange.Start.Byte)
		if argument.SrcRange.End.Byte <= firstBlock {
			after = max(after, argument.SrcRange.End.Byte)
		}
	}
	if inner := strings.TrimPrefix(f.indentAt(sample), indent); inner != "" {
		step = inner
	}
	f.insertBelow(after, indent+step, spell(step))
}
