package helmfile

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"text/template"
	"text/template/parse"

	"go.yaml.in/yaml/v3"

	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
	"github.com/fargatelint/fargatelint/sources/internal/limits/child"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// This file and functions.go run in a child process, since a template need not end.
var renderer = child.Job[request, reply]{Name: "helmfile", Do: render}

func init() { renderer.Serve() }

// A request is one template. Each unknown in it is written as its [holes.Marker].
type request struct {
	Text string
	// Data is what the template sees, as JSON.
	Data []byte
	// Files are those that it has asked for, by the paths that it gave.
	Files map[string]file
	// FirstHole is the number for the first unknown that the template makes.
	FirstHole int
}

type file struct {
	Text          string
	Exists, IsDir bool
}

// A reply has the output, unless the template wants a file or fails.
type reply struct {
	Text string
	// Holes names each unknown that it made, such as "the environment variable TAG".
	Holes []string
	// Wants is a path to add to the request's Files.
	Wants string
	// FailedAt is the line at which it failed. The engine's reason is left out, since it may quote a value.
	FailedAt int
	// TurnsOn is the text with a hole on which a decision depends, if that is why it failed.
	TurnsOn string
}

// An engine renders one request.
type engine struct {
	request
	reply reply
	set   *template.Template
}

var (
	errStop   = errors.New("the reply says why")
	errorLine = lazy.Regexp(`^template: file:(\d+)`)
)

func render(r request) (reply, error) {
	var data map[string]any
	if err := yaml.Unmarshal(r.Data, &data); err != nil { // as YAML, which keeps whole numbers whole
		return reply{}, err
	}
	e := &engine{request: r}
	e.set = template.New("file").Option("missingkey=error").Funcs(e.functions())
	text, err := e.execute(e.set, r.Text, data)
	if errors.Is(err, child.Output) {
		return reply{}, child.Output
	}
	e.reply.Text = text
	if err != nil {
		e.reply.FailedAt = 1
		if match := errorLine().FindStringSubmatch(err.Error()); match != nil {
			e.reply.FailedAt, _ = strconv.Atoi(match[1])
		}
	}
	return e.reply, nil
}

func (e *engine) execute(t *template.Template, text string, data any) (string, error) {
	if _, err := t.Parse(text); err != nil {
		return "", err
	}
	for _, defined := range t.Templates() {
		if defined.Tree != nil {
			guardDecisions(defined.Root)
		}
	}
	var out boundedBuffer
	err := t.Execute(&out, data)
	return out.text.String(), err
}

type boundedBuffer struct{ text bytes.Buffer }

func (b *boundedBuffer) Write(more []byte) (int, error) {
	if b.text.Len()+len(more) > child.Output.Max {
		return 0, child.Output
	}
	return b.text.Write(more)
}

// known passes on a value that a decision is about to be made on, and stops the template if it has a hole.
func (e *engine) known(value any) (any, error) {
	if text, isText := value.(string); isText && hasHole(text) {
		e.reply.TurnsOn = text
		return nil, errStop
	}
	return value, nil
}

func hasHole(text string) bool {
	_, _, _, found := holes.Cut(text)
	return found
}

func (e *engine) hole(format string, args ...any) string {
	e.reply.Holes = append(e.reply.Holes, fmt.Sprintf(format, args...))
	return holes.Marker(e.FirstHole + len(e.reply.Holes) - 1)
}

const guardName = "fargatelintKnown"

// deciders are the functions of text/template itself whose result would be a guess for a marker.
var deciders = map[string]bool{"and": true, "or": true, "not": true, "eq": true, "ne": true, "lt": true, "le": true, "gt": true, "ge": true, "len": true, "slice": true}

// guardDecisions makes each if, with and range, and each of the [deciders], pass its input through [engine.known].
func guardDecisions(node parse.Node) {
	switch node := node.(type) {
	case *parse.ListNode:
		for i := 0; node != nil && i < len(node.Nodes); i++ {
			guardDecisions(node.Nodes[i])
		}
	case *parse.ActionNode:
		guardDecisions(node.Pipe)
	case *parse.TemplateNode:
		guardDecisions(node.Pipe)
	case *parse.IfNode:
		guardBranch(&node.BranchNode)
	case *parse.WithNode:
		guardBranch(&node.BranchNode)
	case *parse.RangeNode:
		guardBranch(&node.BranchNode)
	case *parse.ChainNode:
		guardDecisions(node.Node)
	case *parse.PipeNode:
		if node != nil {
			guardPipe(node)
		}
	}
}

func guardBranch(branch *parse.BranchNode) {
	guardDecisions(branch.Pipe)
	branch.Pipe.Cmds = append(branch.Pipe.Cmds, guard(branch.Pos))
	guardDecisions(branch.List)
	guardDecisions(branch.ElseList)
}

func guardPipe(pipe *parse.PipeNode) {
	var guarded []*parse.CommandNode
	for _, command := range pipe.Cmds {
		name, isFunction := command.Args[0].(*parse.IdentifierNode)
		decides := isFunction && deciders[name.Ident]
		for i, argument := range command.Args {
			guardDecisions(argument)
			if decides && i > 0 && argument.Type() != parse.NodeNil {
				command.Args[i] = &parse.PipeNode{NodeType: parse.NodePipe, Pos: command.Pos, Cmds: []*parse.CommandNode{guard(command.Pos, argument)}}
			}
		}
		if decides && len(guarded) > 0 {
			guarded = append(guarded, guard(command.Pos))
		}
		guarded = append(guarded, command)
	}
	pipe.Cmds = guarded
}

func guard(at parse.Pos, arguments ...parse.Node) *parse.CommandNode {
	name := parse.NewIdentifier(guardName).SetPos(at)
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: append([]parse.Node{name}, arguments...)}
}
