package config

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

// A Module is the declarations of one directory, with its override files applied.
type Module struct {
	// Files is the number of configuration files.
	Files int
	// Declared holds each declaration under the name by which it is referred
	// to: var.x, local.x, module.x, data.type.x, type.x, and output.x.
	Declared map[string]*Declaration
	// Resources, which include data sources, and Calls are in the order written.
	Resources, Calls, Variables []*Declaration
	// Providers holds each provider block by its name, with any alias after a dot.
	Providers map[string]*Block
	// Backend is the backend or cloud block that says where its state is kept, or nil.
	Backend *Block
	// Moves are the moved and import blocks.
	Moves []*Block
	// Sources are the literal sources of all module calls, in malformed files too.
	Sources  []string
	Problems []policy.Problem

	parsed map[string]*File // by base name
}

// A Declaration is a top-level block. That of a local has the argument "value".
type Declaration struct {
	*Block
	Address string
	// Again is a second declaration of the same name, which is an error.
	Again *Block
	// Constraint is a variable's type.
	Constraint lang.Type
}

// Name returns the declaration's last label.
func (d *Declaration) Name() string { return d.Labels[len(d.Labels)-1] }

// Is reports whether an argument is written as the given truth value.
func (b *Block) Is(name string, truth bool) bool {
	literal, isLiteral := b.Arguments[name].Syntax.(*hclsyntax.LiteralValueExpr)
	return isLiteral && literal.Val.RawEquals(cty.BoolVal(truth)) || b.Literal(name) == strconv.FormatBool(truth)
}

// IsSecret reports whether a variable or output must not be printed.
func (d *Declaration) IsSecret() bool { return d.Is("sensitive", true) || d.Is("ephemeral", true) }

// stem splits the name of a configuration file, or reports that it is none.
func stem(name string) (base string, isTofu, ok bool) {
	if strings.HasPrefix(name, ".") {
		return "", false, false
	}
	name = strings.TrimSuffix(name, ".json")
	extension := path.Ext(name)
	return strings.TrimSuffix(name, extension), extension == ".tofu", extension == ".tf" || extension == ".tofu"
}

// IsModuleFile reports whether Terraform or OpenTofu reads a file of this name as configuration.
func IsModuleFile(name string) bool {
	_, _, ok := stem(path.Base(name))
	return ok
}

// Load reads the module in a directory. The files of further directories are
// laid over it, as Terragrunt does. Unless placed, its values get no location.
func Load(tree *filetext.Tree, placed bool, dirs ...string) *Module {
	files := map[string]string{}
	for _, dir := range dirs {
		// A directory that cannot be listed has no files, which the caller reports.
		entries, _ := fs.ReadDir(tree.FS, dir)
		for _, entry := range entries {
			if !entry.IsDir() && IsModuleFile(entry.Name()) {
				files[entry.Name()] = path.Join(dir, entry.Name())
			}
		}
	}
	return LoadFiles(tree, placed, files)
}

// LoadFiles is [Load] for files that are given as their base names and their names in the tree.
func LoadFiles(tree *filetext.Tree, placed bool, files map[string]string) *Module {
	parsed := make(map[string]*File, len(files))
	for base, name := range files {
		parsed[base] = readFile(tree, name, placed, (*jsonFile).module)
	}
	return assemble(parsed)
}

// Has reports whether the module has a file of this base name.
func (m *Module) Has(name string) bool { return m.parsed[name] != nil }

// With returns the module with files added or replaced, by base name. A nil file is removed.
func (m *Module) With(files map[string]*File) *Module {
	if len(files) == 0 {
		return m
	}
	parsed := maps.Clone(m.parsed)
	maps.Copy(parsed, files)
	maps.DeleteFunc(parsed, func(_ string, file *File) bool { return file == nil })
	return assemble(parsed)
}

// IsOverride reports whether a configuration file of this base name is merged into the others.
func IsOverride(name string) bool {
	base, _, _ := stem(name)
	return base == "override" || strings.HasSuffix(base, "_override")
}

// assemble does not change the files, which several modules may share.
func assemble(files map[string]*File) *Module {
	m := &Module{Declared: map[string]*Declaration{}, Providers: map[string]*Block{}, parsed: files}
	var overrides []*Block
	for _, name := range slices.Sorted(maps.Keys(files)) {
		base, isTofu, _ := stem(name)
		if !isTofu && files[base+".tofu"+strings.TrimPrefix(name, base+".tf")] != nil {
			continue
		}
		m.Files++
		blocks := m.wellFormed(files[name])
		if IsOverride(name) {
			overrides = append(overrides, blocks...)
			continue
		}
		for _, block := range blocks {
			m.declare(block)
		}
	}
	for _, block := range overrides {
		m.override(block)
	}
	for _, call := range m.Calls {
		m.Sources = append(m.Sources, call.Literal("source"))
	}
	for _, variable := range m.Variables {
		if constraint, typed := variable.Arguments["type"]; typed {
			variable.Constraint = lang.ParseType(constraint)
		}
		hideDefault(variable)
	}
	return m
}

func hideDefault(variable *Declaration) {
	if variable.IsSecret() {
		variable.Arguments["default"].Hide()
		variable.Constraint.HideDefaults()
	}
}

func labelCount(blockType string) (int, bool) {
	switch blockType {
	case "resource", "data":
		return 2, true
	case "variable", "output", "module", "provider":
		return 1, true
	}
	return 0, blockType == "locals" || blockType == "moved" || blockType == "import"
}

// wellFormed returns the declarations of a file, with one block for each local.
// Of a malformed file it returns none, since its blocks may lack any part.
func (m *Module) wellFormed(file *File) []*Block {
	if file.Problem != nil {
		m.Problems = append(m.Problems, *file.Problem)
		for _, block := range file.Blocks {
			if hideDefault(&Declaration{Block: block}); block.Type == "module" {
				m.Sources = append(m.Sources, block.Literal("source"))
			}
		}
		return nil
	}
	var blocks []*Block
	for _, block := range file.Blocks {
		switch labels, known := labelCount(block.Type); {
		case block.Type == "terraform":
			blocks = append(blocks, block)
		case !known:
		case len(block.Labels) != labels:
			m.Problems = append(m.Problems, policy.Problem{
				Message: "a " + block.Type + " block must have " + [...]string{"no label", "one label", "two labels"}[labels],
				Fix:     "correct the block's first line", Origin: block.At,
			})
		case block.Type == "provider":
			m.Providers[strings.TrimSuffix(block.Labels[0]+"."+block.Literal("alias"), ".")] = block
		case block.Type == "moved", block.Type == "import":
			m.Moves = append(m.Moves, block)
		case block.Type == "locals":
			for name, value := range block.Arguments {
				blocks = append(blocks, &Block{Type: "local", Labels: []string{name}, Arguments: map[string]lang.Expr{"value": value}, At: value.Span()})
			}
		default:
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func address(block *Block) string {
	name := strings.Join(block.Labels, ".")
	switch block.Type {
	case "resource":
		return name
	case "variable":
		return "var." + name
	}
	return block.Type + "." + name
}

func (m *Module) declare(block *Block) {
	if block.Type == "terraform" {
		m.Backend = cmp.Or(block.Block("backend"), block.Block("cloud"), m.Backend)
		return
	}
	d := &Declaration{Block: block, Address: address(block)}
	if first := m.Declared[d.Address]; first != nil {
		first.Again = cmp.Or(first.Again, block)
		hideDefault(d)
		return
	}
	switch m.Declared[d.Address] = d; block.Type {
	case "resource", "data":
		m.Resources = append(m.Resources, d)
	case "module":
		m.Calls = append(m.Calls, d)
	case "variable":
		m.Variables = append(m.Variables, d)
	}
}

// override replaces arguments by name, and nested blocks by type.
func (m *Module) override(block *Block) {
	d := m.Declared[address(block)]
	if d == nil {
		m.declare(block)
		return
	}
	hideDefault(d)
	d.Block = &Block{Type: d.Type, Labels: d.Labels, At: d.At, Arguments: maps.Clone(d.Arguments), Blocks: slices.Clone(d.Blocks)}
	maps.Copy(d.Arguments, block.Arguments)
	replaced := map[string]bool{}
	for _, nested := range block.Blocks {
		replaced[nested.Makes()] = true
	}
	d.Blocks = append(slices.DeleteFunc(d.Blocks, func(old *Block) bool { return replaced[old.Makes()] }), block.Blocks...)
}
