package terraform

import (
	"cmp"
	"slices"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// localCommands returns the commands that Terraform runs once it has created a resource.
func localCommands(resource *config.Declaration) (commands []lang.Expr) {
	for _, block := range resource.Blocks {
		if block.Type != "provisioner" || !slices.Contains(block.Labels, "local-exec") {
			continue
		}
		when, hasWhen := block.Arguments["when"]
		if command, set := block.Arguments["command"]; set && (!hasWhen || config.Address(when.Syntax) != "destroy") {
			commands = append(commands, command)
		}
	}
	return commands
}

// addCommands records what a resource runs and what it waits for, since a command may restart pods that were created too early.
func (m *instance) addCommands(d *config.Declaration) {
	at := cmp.Or(m.top, m.place(d.Block))
	for _, rep := range m.instances(d) {
		commands := &doctree.Node{Kind: doctree.List, Key: "commands", Span: at}
		for _, command := range localCommands(d) {
			commands.Children = append(commands.Children, m.Node(m.Eval(command, rep.scope, rep.address+".command"), at))
		}
		body := &doctree.Node{Kind: doctree.Map, Children: []*doctree.Node{commands}, Span: at}
		m.Resources = append(m.Resources, input.Resource{Type: kinds.Command, Address: rep.address, Body: body, Uncertain: cmp.Or(m.doubt, rep.doubt)})
		m.ordered = append(m.ordered, orderedResource{m, d, rep.address})
	}
}
