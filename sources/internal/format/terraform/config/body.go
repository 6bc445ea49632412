// Package config parses the files of a Terraform module into blocks and
// expressions. It evaluates nothing, so one parse serves every caller.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// A Block is a block of either syntax, or a whole file.
type Block struct {
	Type      string
	Labels    []string
	Arguments map[string]lang.Expr
	Blocks    []*Block
	// At is the block's first line. It is zero in code that is not the user's.
	At filetext.Span
}

// Makes returns the type of the blocks that b gives, which for a dynamic block is its label.
func (b *Block) Makes() string {
	if b.Type == "dynamic" && len(b.Labels) == 1 {
		return b.Labels[0]
	}
	return b.Type
}

// Block returns the first nested block of a type, or nil.
func (b *Block) Block(blockType string) *Block {
	if i := slices.IndexFunc(b.Blocks, func(nested *Block) bool { return nested.Type == blockType }); i >= 0 {
		return b.Blocks[i]
	}
	return nil
}

// Literal returns an argument that is a plain string or a bare word, or else "".
func (b *Block) Literal(name string) string {
	if argument, set := b.Arguments[name]; set {
		return lang.StaticText(argument.Syntax)
	}
	return ""
}

// A File is one parsed file.
type File struct {
	Block
	// Problem is set if the file is malformed. It then holds what could be made out.
	Problem *policy.Problem
	// HasERB is set if its text has the start of an ERB tag.
	HasERB bool
}

// ReadTerragrunt parses a file of Terragrunt settings.
func ReadTerragrunt(tree *filetext.Tree, name string) *File {
	return readFile(tree, name, true, (*jsonFile).terragrunt)
}

// ReadVariables parses a file of variables. It may hold secrets, so a line is
// never shown if it is malformed, or holds another value beside the one that a finding is about.
func ReadVariables(tree *filetext.Tree, name string) *File {
	file := readFile(tree, name, true, (*jsonFile).values)
	if file.Problem != nil {
		if at, ok := file.Problem.Origin.(filetext.Span); ok && at.Source != nil {
			at.Source.Hide(int(at.Line), int(at.Line))
		}
	}
	hideSharedLines(file)
	return file
}

// hideSharedLines hides each line that gives values to several names, as in db = { namespace = "shop", password = "..." }.
func hideSharedLines(file *File) {
	names := map[int]int{} // by line
	for _, argument := range file.Arguments {
		var count func(value hclsyntax.Expression, isNamed bool)
		count = func(value hclsyntax.Expression, isNamed bool) {
			if object, isObject := value.(*hclsyntax.ObjectConsExpr); isObject {
				for _, item := range object.Items {
					count(item.ValueExpr, true)
				}
				return
			}
			if list, isList := value.(*hclsyntax.TupleConsExpr); isList {
				// The strings of a list share its name.
				for i, item := range list.Exprs {
					count(item, isNamed && i == 0)
				}
				return
			}
			if !isNamed || argument.Source == nil {
				return
			}
			line := value.Range().Start.Line
			names[line]++
			if names[line] == 2 {
				argument.Source.Hide(line, line)
			}
		}
		count(argument.Syntax, true)
	}
}

// ParseVariables parses a file of variables that is not on disk, so its values have no places.
func ParseVariables(name, text string) *File {
	return parseFile(filetext.NewSource(name, []byte(text)), nil, (*jsonFile).values)
}

// ParseGenerated parses a configuration file that is not on disk. Its values are placed
// in places, which has the same lines. If that is nil, each block is placed at instead.
func ParseGenerated(name, text string, places *filetext.Source, at filetext.Span) *File {
	file := parseFile(filetext.NewSource(name, []byte(text)), places, (*jsonFile).module)
	for _, block := range file.Blocks {
		block.At = cmp.Or(block.At, at)
	}
	return file
}

func readFile(tree *filetext.Tree, name string, placed bool, fromJSON func(*jsonFile, *doctree.Node) *Block) *File {
	source, err := tree.Source(name)
	if err != nil {
		return &File{Problem: unreadable(name, err)}
	}
	if !placed || remote.IsFetched(name) {
		return parseFile(source, nil, fromJSON)
	}
	return parseFile(source, source, fromJSON)
}

func parseFile(source, places *filetext.Source, fromJSON func(*jsonFile, *doctree.Node) *Block) *File {
	file := File{HasERB: bytes.Contains(source.Text, []byte("<%"))}
	var syntaxErr *yamljson.SyntaxError
	if strings.HasSuffix(source.File, ".json") {
		parsed := jsonFile{source: source, places: places}
		file.Block, syntaxErr = *fromJSON(&parsed, parsed.root()), parsed.err
	} else {
		var body *hclsyntax.Body
		body, syntaxErr = lang.ParseFile(source)
		file.Block = *fromNative(places, &hclsyntax.Block{Body: body})
	}
	if syntaxErr != nil {
		file.Problem = new(syntaxErr.Problem())
	}
	return &file
}

func unreadable(name string, err error) *policy.Problem {
	at := policy.Location{File: name}
	if limit, past := errors.AsType[limits.Limit](err); past {
		return new(limit.Problem(at))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &policy.Problem{Message: "cannot read " + remote.Shown(name) + ": " + err.Error(), Fix: "make it a readable file in the repository", Origin: at}
}

func fromNative(source *filetext.Source, from *hclsyntax.Block) *Block {
	block := &Block{Type: from.Type, Labels: from.Labels}
	if from.Type != "" {
		block.At = lang.SpanOf(source, from.DefRange())
	}
	if from.Body == nil {
		return block
	}
	block.Arguments = make(map[string]lang.Expr, len(from.Body.Attributes))
	for name, attribute := range from.Body.Attributes {
		if attribute.Expr != nil {
			block.Arguments[name] = lang.Expr{Syntax: attribute.Expr, Source: source, Name: attribute.NameRange}
		}
	}
	for _, nested := range from.Body.Blocks {
		block.Blocks = append(block.Blocks, fromNative(source, nested))
	}
	return block
}
