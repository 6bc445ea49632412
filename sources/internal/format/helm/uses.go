package helm

import (
	"maps"
	"path"
	"slices"
	"strings"
	syntax "text/template/parse"

	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// maxUseSteps bounds the search for uses, since named templates may include each other.
const maxUseSteps = 1_000_000

// A use is a template's reading of one value, itself or through the templates that it includes.
type use struct {
	// path starts at the values of the outermost chart.
	path         []string
	role         role
	isCollection bool
	reach
}

// A role is what a template does with a value.
type role int

const (
	printed role = iota
	tested
	required
)

// A reach is the lines of a template file whose outcome a value may decide: those of its action, or of the block that it is the condition of.
type reach struct {
	template    string
	first, last int
}

func (r reach) covers(line int) bool { return r.first <= line && line <= r.last }

// A useFinder reads a chart's templates without running them.
type useFinder struct {
	named map[string]*syntax.Tree
	uses  []use
	steps int
}

// findUses returns the uses of values that can be told from the text of a chart's templates.
func findUses(c *chart.Chart) []use {
	finder := &useFinder{named: map[string]*syntax.Tree{}}
	for _, file := range finder.parse(c, nil) {
		file.visit(file.tree.Root)
	}
	return finder.uses
}

// parse notes the named templates of a chart and its subcharts, and returns the scope of each file. prefix leads to the chart's values.
func (f *useFinder) parse(c *chart.Chart, prefix []string) (files []useScope) {
	for _, subchart := range c.Dependencies() {
		files = append(files, f.parse(subchart, append(slices.Clip(prefix), subchart.Name()))...)
	}
	for _, file := range c.Templates {
		name := path.Join(c.ChartFullPath(), file.Name)
		tree, trees := syntax.New(name), map[string]*syntax.Tree{}
		tree.Mode = syntax.SkipFuncCheck
		if _, err := tree.Parse(string(file.Data), "", "", trees); err == nil {
			maps.Copy(f.named, trees)
			files = append(files, useScope{
				useFinder: f, tree: tree, text: string(file.Data), prefix: prefix, reach: reach{template: name}, variables: map[string][]string{},
			})
		}
	}
	return files
}

// A useScope is what is known at one point of a template.
type useScope struct {
	*useFinder
	tree   *syntax.Tree
	text   string
	prefix []string
	reach
	// dot and variables hold the fields by which each was reached, such as Values and image.
	dot       []string
	variables map[string][]string
	// including holds the named templates that led here.
	including []string
}

func (s useScope) visit(node syntax.Node) {
	s.steps++
	if s.steps > maxUseSteps {
		return
	}
	switch node := node.(type) {
	case *syntax.ListNode:
		for i := 0; node != nil && i < len(node.Nodes); i++ {
			inner := s
			if s.including == nil {
				inner.first, inner.last = s.lineAt(node.Nodes[i].Position()), s.lineAt(lastPosition(node.Nodes[i]))
			}
			inner.visit(node.Nodes[i])
		}
	case *syntax.ActionNode:
		s.pipe(node.Pipe, use{role: printed})
	case *syntax.TemplateNode:
		s.include(node.Name, s.pipe(node.Pipe, use{role: tested}))
	case *syntax.IfNode:
		s.pipe(node.Pipe, use{role: tested})
		s.branches(&node.BranchNode, s.dot)
	case *syntax.WithNode:
		s.branches(&node.BranchNode, s.pipe(node.Pipe, use{role: tested}))
	case *syntax.RangeNode:
		s.pipe(node.Pipe, use{role: tested, isCollection: true})
		for _, variable := range node.Pipe.Decl {
			delete(s.variables, variable.Ident[0]) // it is an item, which has no path
		}
		s.branches(&node.BranchNode, nil)
	}
}

func (s useScope) branches(node *syntax.BranchNode, dot []string) {
	s.visit(node.ElseList)
	s.dot = dot
	s.visit(node.List)
}

func (s useScope) include(name string, dot []string) {
	if tree := s.named[name]; tree != nil && !slices.Contains(s.including, name) {
		s.including, s.dot, s.variables = append(slices.Clip(s.including), name), dot, map[string][]string{"$": dot}
		s.visit(tree.Root)
	}
}

// pipe notes the values in a pipeline as uses like the given one. It returns the fields that lead to its result, or nil.
func (s useScope) pipe(pipe *syntax.PipeNode, like use) (fields []string) {
	if pipe == nil {
		return nil
	}
	for _, command := range pipe.Cmds {
		switch command.Args[0].String() {
		case "required":
			like.role = required
		case "toYaml", "toJson":
			like.isCollection = true
		}
	}
	for _, command := range pipe.Cmds {
		for _, argument := range command.Args {
			fields = s.operand(argument, like)
		}
		if len(command.Args) == 3 && command.Args[0].String() == "include" {
			if name, isLiteral := command.Args[1].(*syntax.StringNode); isLiteral {
				s.include(name.Text, fields)
			}
		}
		if len(command.Args) > 1 && command.Args[0].String() != "required" {
			fields = nil
		}
	}
	for _, variable := range pipe.Decl {
		s.variables[variable.Ident[0]] = fields
	}
	return fields
}

func (s useScope) operand(node syntax.Node, like use) (fields []string) {
	switch node := node.(type) {
	case *syntax.DotNode:
		fields = s.dot
	case *syntax.FieldNode:
		fields = slices.Concat(s.dot, node.Ident)
	case *syntax.VariableNode:
		fields = slices.Concat(s.variables[node.Ident[0]], node.Ident[1:])
	case *syntax.ChainNode:
		fields = slices.Concat(s.operand(node.Node, like), node.Field)
	case *syntax.PipeNode:
		return s.pipe(node, like)
	}
	// However the context was passed on, as in $.Values or .root.Values, the values start at that word.
	if start := slices.Index(fields, "Values"); start >= 0 && start < len(fields)-1 {
		like.path, like.reach = fields[start+1:], s.reach
		if like.path[0] != "global" {
			like.path = slices.Concat(s.prefix, like.path)
		}
		s.uses = append(s.uses, like)
	}
	return fields
}

func (s useScope) lineAt(position syntax.Pos) int {
	s.steps += int(position) / 1000
	return 1 + strings.Count(s.text[:position], "\n")
}

// lastPosition returns where the last part of an action or a block starts.
func lastPosition(node syntax.Node) syntax.Pos {
	var parts []syntax.Node
	switch node := node.(type) {
	case *syntax.ListNode:
		if node == nil {
			return 0
		}
		parts = node.Nodes
	case *syntax.ActionNode:
		parts = []syntax.Node{node.Pipe}
	case *syntax.PipeNode:
		parts = []syntax.Node{node.Cmds[len(node.Cmds)-1]}
	case *syntax.CommandNode:
		parts = node.Args
	case *syntax.IfNode:
		return max(lastPosition(node.List), lastPosition(node.ElseList))
	case *syntax.WithNode:
		return max(lastPosition(node.List), lastPosition(node.ElseList))
	case *syntax.RangeNode:
		return max(lastPosition(node.List), lastPosition(node.ElseList))
	}
	if len(parts) == 0 {
		return node.Position()
	}
	return lastPosition(parts[len(parts)-1])
}
