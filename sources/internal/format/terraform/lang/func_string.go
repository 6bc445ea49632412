package lang

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func stringFunctions() map[string]function {
	return map[string]function{
		"chomp":      library(stdlib.ChompFunc, String),
		"formatdate": library(stdlib.FormatDateFunc, String),
		"strrev":     library(stdlib.ReverseFunc, String),
		"substr":     library(stdlib.SubstrFunc, String),
		"timeadd":    library(stdlib.TimeAddFunc, String),
		"title":      library(stdlib.TitleFunc, String),
		"trim":       sizeLimited(library(stdlib.TrimFunc, String), func(args []*Value) int { return len(args[0].Text) * len(args[1].Text) / bytesPerScan }),
		"trimprefix": library(stdlib.TrimPrefixFunc, String),
		"trimspace":  library(stdlib.TrimSpaceFunc, String),
		"trimsuffix": library(stdlib.TrimSuffixFunc, String),
		"regex":      sizeLimited(library(stdlib.RegexFunc, Any), func(args []*Value) int { return regexCost(args[0].Text, args[1].Text) }),
		"regexall":   {2, 2, regexAll},
		"split": sizeLimited(library(stdlib.SplitFunc, List), func(args []*Value) int {
			return itemSize * strings.Count(args[1].Text, args[0].Text)
		}),
		"indent": sizeLimited(library(stdlib.IndentFunc, String), func(args []*Value) int {
			spaces, _ := strconv.ParseFloat(args[0].Text, 64)
			return int(min(max(spaces, 0), float64(valueSize.Max+1))) * (1 + strings.Count(args[1].Text, "\n"))
		}),
		"lower":       eachLetter(strings.ToLower),
		"upper":       eachLetter(strings.ToUpper),
		"endswith":    onStrings(2, Bool, func(_ call, s []string) *Value { return NewBool(strings.HasSuffix(s[0], s[1])) }),
		"strcontains": onStrings(2, Bool, func(_ call, s []string) *Value { return NewBool(strings.Contains(s[0], s[1])) }),
		"startswith":  {2, 2, startsWith},
		"replace":     {3, 3, replace},
		"join":        {2, many, joinLists},
		"format":      {1, many, format},
		"formatlist":  {1, many, formatList},
	}
}

func numberFunctions() map[string]function {
	return map[string]function{
		"abs":      library(stdlib.AbsoluteFunc, Number),
		"ceil":     library(stdlib.CeilFunc, Number),
		"floor":    library(stdlib.FloorFunc, Number),
		"log":      library(stdlib.LogFunc, Number),
		"max":      library(stdlib.MaxFunc, Number),
		"min":      library(stdlib.MinFunc, Number),
		"pow":      library(stdlib.PowFunc, Number),
		"range":    library(stdlib.RangeFunc, List),
		"signum":   library(stdlib.SignumFunc, Number),
		"parseint": sizeLimited(library(stdlib.ParseIntFunc, Number), func(args []*Value) int { return len(args[0].Text) * bytesPerStep }),
	}
}

// eachLetter makes a function that keeps the known parts of an unknown.
func eachLetter(change func(string) string) function {
	return function{1, 1, func(c call) *Value {
		text := c.need(c.args[0], String)
		c.afford(len(text.Text))
		if text.Kind != Unknown || text.spansLines() {
			return c.derived(&Value{Kind: text.Kind, Shape: String, Text: change(text.Text), Why: text.Why})
		}
		parts := text.Parts()
		for i, part := range parts {
			if part.Kind == String {
				parts[i] = NewString(change(part.Text))
			}
		}
		return c.derived(c.concatenate(parts))
	}}
}

func startsWith(c call) *Value {
	text, prefix := c.need(c.args[0], String), c.need(c.args[1], String)
	switch {
	case prefix.Kind == String && strings.HasPrefix(text.Text, prefix.Text):
		return NewBool(true)
	case prefix.Kind == String && (text.Kind == String || !strings.HasPrefix(prefix.Text, text.Text)):
		return NewBool(false)
	}
	return unknownOf(Bool, cmp.Or(text.Why, prefix.Why))
}

func replace(c call) *Value {
	text, old, with := c.need(c.args[0], String), c.need(c.args[1], String), c.need(c.args[2], String)
	if why := cmp.Or(text.Why, old.Why); why != nil {
		c.mayFailOn(why)
		return c.derived(unknownOf(String, why))
	}
	if len(old.Text) > 1 && old.Text[0] == '/' && old.Text[len(old.Text)-1] == '/' {
		return replacePattern(c, text.Text, old.Text[1:len(old.Text)-1], with)
	}
	if !c.afford(len(text.Text) + strings.Count(text.Text, old.Text)*with.weight()) {
		return pastLimit()
	}
	if with.Kind == String {
		return c.derived(NewString(strings.ReplaceAll(text.Text, old.Text, with.Text)))
	}
	if old.Text == "" {
		return c.derived(unknownOf(String, with.Why))
	}
	var items []Item
	for part := range strings.SplitSeq(text.Text, old.Text) {
		items = append(items, Item{Value: NewString(part)})
	}
	return c.derived(c.join(with, items))
}

func joinLists(c call) *Value {
	var items []Item
	for _, list := range c.args[1:] {
		elements, refusal := c.elements(list)
		if refusal != nil {
			return refusal
		}
		items = append(items, elements...)
	}
	return c.join(c.need(c.args[0], String), items)
}

var formatVerb = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d*))?(\[\d+\])?[a-zA-Z%]`)
})

func format(c call) *Value {
	spec, values := c.need(c.args[0], String), c.args[1:]
	if spec.Kind != String {
		c.mayFailOn(spec.Why)
		return c.derived(unknownOf(String, spec.Why))
	}
	largest := 0
	for _, value := range values {
		largest = max(largest, value.weight())
	}
	verbs := formatVerb().FindAllStringSubmatch(spec.Text, -1)
	for _, verb := range verbs {
		width, _ := strconv.ParseInt(verb[1], 10, 32)
		precision, _ := strconv.ParseInt(verb[2], 10, 32)
		if !c.afford(int(width) + int(precision) + largest) {
			return pastLimit()
		}
	}
	if !c.afford(len(verbs) * largest) {
		return pastLimit()
	}
	whole := library(stdlib.FormatFunc, String)
	if c.why() == nil {
		return whole.run(c)
	}
	// Each verb is formatted by itself, to keep what surrounds an unknown.
	c.mayFailOn(c.why())
	var parts []*Value
	next := 0
	for i, literal := range formatVerb().Split(spec.Text, -1) {
		parts = append(parts, NewString(literal))
		if i == len(verbs) {
			break
		}
		verb, position := verbs[i][0], verbs[i][3]
		if verb == "%%" {
			parts = append(parts, NewString("%"))
			continue
		}
		if position != "" {
			n, _ := strconv.Atoi(strings.Trim(position, "[]"))
			verb, next = strings.Replace(verb, position, "", 1), n-1
		}
		if next < 0 || next >= len(values) {
			return c.failf("format() has too few arguments")
		}
		if value := values[next]; value.Shape == String && (verb == "%s" || verb == "%v" && !value.Nullable && value.Kind != Null) {
			parts = append(parts, c.need(value, String))
		} else {
			parts = append(parts, whole.run(call{c.frame, c.name, []*Value{NewString(verb).With(spec.Secrecy), value}}))
		}
		next++
	}
	return c.derived(c.concatenate(parts))
}

func formatList(c call) *Value {
	var rows []Item
	lists := make([][]Item, len(c.args))
	seen := false
	for i, arg := range c.args[1:] {
		if !arg.maybeSequence() {
			continue
		}
		lists[i+1] = arg.Items()
		switch {
		case seen && (arg.Kind == Unknown || len(rows) > 0 && rows[len(rows)-1].unknownIndex != nil):
			return c.unknown(List)
		case seen && len(rows) != len(arg.items):
			return c.failf("the lists of formatlist() differ in length")
		}
		rows, seen = arg.Items(), true
	}
	if !seen {
		rows = []Item{{}}
	}
	for r, row := range rows {
		args := make([]*Value, len(c.args))
		for i, arg := range c.args {
			args[i] = arg
			if r < len(lists[i]) {
				args[i] = lists[i][r].Value
			}
		}
		rows[r].Value = c.conditionally(row.Doubt, func() *Value { return format(call{c.frame, c.name, args}) })
	}
	return c.Collect(List, rows)
}
