package terraform

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
)

// stateSettings holds the settings by which each backend finds a state: first the state's own name, and then where that is kept.
var stateSettings = map[string][]string{
	"azurerm":    {"key", "storage_account_name", "container_name"},
	"consul":     {"path", "address"},
	"gcs":        {"prefix", "bucket"},
	"http":       {"address"},
	"kubernetes": {"secret_suffix", "namespace"},
	"local":      {"path"},
	"remote":     {"workspaces.name", "organization"},
	"s3":         {"key", "bucket"},
}

// localState is where a root with no backend keeps its state.
const localState = "terraform.tfstate"

// A state is where the outputs of a root are kept.
type state struct {
	backend string
	// settings are in the order of stateSettings. One that is not given is nil.
	settings []*lang.Value
	// dir is the root's, and environment is set if a file such as prod.tfbackend gives some of the settings.
	dir, environment string
}

// newState takes the settings of a backend from get, which returns nil for one that is not given.
func (r *root) newState(backend string, get func(name string) *lang.Value) state {
	found := state{backend: backend, dir: r.Dir}
	for _, setting := range stateSettings[backend] {
		name, member, isNested := strings.Cut(setting, ".")
		v := get(name)
		if v != nil && isNested && v.IsSequence() && len(v.Items()) == 1 {
			v = v.Items()[0].Value
		}
		if v != nil && isNested {
			v = r.Attribute(v, member)
		}
		if backend == "local" && (v == nil || v.Kind == lang.String) {
			v = lang.NewString(r.TreeName(r.Dir, cmp.Or(v, lang.NewString(localState)).Text))
		}
		found.settings = append(found.settings, v)
	}
	return found
}

func isText(v *lang.Value) bool { return v != nil && v.Kind == lang.String && !v.IsSecret() }

// isSameAs reports whether two states have one name, and nothing says that they are kept in different places.
func (s state) isSameAs(other state) bool {
	if s.backend != other.backend || len(s.settings) == 0 || !isText(s.settings[0]) || !isText(other.settings[0]) {
		return false
	}
	isSamePlace := true
	for i, own := range s.settings {
		theirs := other.settings[i]
		if own != nil && theirs != nil && !lang.MayEqual(own, theirs) {
			return false
		}
		isSamePlace = isSamePlace && isText(own) && isText(theirs)
	}
	// Any repository may have a state of the usual name.
	return isSamePlace || s.settings[0].Text != localState
}

// remoteOutputs returns the outputs of a terraform_remote_state, or nil unless it names exactly one root of the repository.
func (m *instance) remoteOutputs(configured func(string) *lang.Value, data lang.Reference) *lang.Value {
	backend := configured("backend")
	if m.opts.isolated || !isText(backend) {
		return nil
	}
	settings := cmp.Or(configured("config"), lang.NewNull())
	wanted := m.newState(backend.Text, func(name string) *lang.Value { return m.Attribute(settings, name) })
	workspace := ""
	if named := configured("workspace"); isText(named) && named.Text != "default" {
		workspace = named.Text
	}
	// S3 keeps a workspace's state at env:/NAME/KEY, and a reader may spell that out.
	if key := append(wanted.settings, nil)[0]; backend.Text == "s3" && isText(key) && strings.HasPrefix(key.Text, "env:/") {
		name, rest, _ := strings.Cut(strings.TrimPrefix(key.Text, "env:/"), "/")
		workspace, wanted.settings[0] = name, lang.NewString(rest)
	}
	environment := cmp.Or(workspace, m.opts.environment, m.opts.Cluster)
	m.Spend(len(m.opts.states))
	var found []state
	for _, other := range m.opts.states {
		if wanted.isSameAs(other) {
			found = append(found, other)
		}
	}
	if len(found) != 1 {
		return nil
	}
	data.Path, data.Attribute = data.Path+".outputs", nil
	return m.outputsOf(upstreamKey{found[0].dir, cmp.Or(found[0].environment, environment), workspace}, data)
}

// allStates returns the states of all roots of the repository, and a text that is the same for the same states.
// A root that reads one then depends on that text, and not on every file that might have held a backend.
func (r reader) allStates() (all []state, spelling string) {
	dirs := r.dirs
	if r.opts.AllDirs != nil {
		dirs = r.opts.AllDirs()
	}
	readings := r.each("states", dirs, func(files *loader, reading *Reading) {
		defer func() { _ = recover() }() // go-cty reports misuse by panicking, and the root's state is then not known
		reading.states = newRoot(files, reading.Dir, Options{isolated: true, RepositoryOf: r.opts.RepositoryOf}).states()
	})
	var text strings.Builder
	for _, reading := range readings {
		all = append(all, reading.states...)
	}
	for _, found := range all {
		fmt.Fprintf(&text, "%q %q %q", found.dir, found.environment, found.backend)
		for _, v := range found.settings {
			v = cmp.Or(v, lang.NewNull())
			fmt.Fprintf(&text, " %d %q", v.Kind, v.Text)
		}
	}
	return all, text.String()
}

func readsState(module *config.Module) bool {
	return slices.ContainsFunc(module.Resources, func(d *config.Declaration) bool { return d.Labels[0] == "terraform_remote_state" })
}

// states returns the root's one state, or one for each file that completes its backend.
func (r *root) states() []state {
	if unit := r.files.unitFile(r.Dir); unit != "" {
		return r.openSettings(unit, r.Dir, nil).states()
	}
	module := r.files.module(r.Dir)
	block := cmp.Or(module.Backend, &config.Block{Labels: []string{"local"}})
	backend := "remote" // a cloud block has the same settings
	if len(block.Labels) == 1 {
		backend = block.Labels[0]
	}
	m := &instance{root: r, site: &site{module: module, dir: r.Dir}}
	written := func(name string) *lang.Value { return m.member(block, name, lang.Scope{}, "the backend") }
	var found []state
	for _, name := range r.backendFiles(module) {
		file := r.files.variables(name)
		own := r.newState(backend, func(setting string) *lang.Value {
			return cmp.Or(m.member(&file.Block, setting, lang.Scope{}, name), written(setting))
		})
		own.environment = backendEnvironment(below(r.Dir, name))
		if file.Problem == nil {
			found = append(found, own)
		}
	}
	// Files that differ only in a role or a region leave one state, whose environment is the reader's.
	isOneState := !slices.ContainsFunc(found, func(other state) bool { return !other.isSameAs(found[0]) })
	switch {
	case len(found) == 0:
		return []state{r.newState(backend, written)}
	case len(found) > 1 && isOneState:
		found[0].environment = ""
		return found[:1]
	}
	return found
}

// backendFiles returns the files for -backend-config in a root's directory, and up to two levels below it.
func (r *root) backendFiles(module *config.Module) (names []string) {
	if module.Backend == nil {
		return nil
	}
	var visit func(dir string, depth int)
	visit = func(dir string, depth int) {
		entries, _ := fs.ReadDir(r.Tree.FS, dir) // discovery reports what cannot be listed
		for _, entry := range entries {
			switch name := path.Join(dir, entry.Name()); {
			case entry.IsDir() && depth > 0 && !strings.HasPrefix(entry.Name(), ".") && !r.files.isModule(name):
				visit(name, depth-1)
			case !entry.IsDir() && isBackendFile(below(r.Dir, name)):
				names = append(names, name)
			}
		}
	}
	visit(r.Dir, 2)
	return names
}

var (
	backendWords      = []string{"backend", "backends", "tfbackend"}
	backendExtensions = []string{".conf", ".config", ".hcl", ".tfbackend", ".tfvars"}
)

func isBackendFile(name string) bool {
	words := envname.Words(name)
	return slices.Contains(backendExtensions, path.Ext(name)) && hasAny(words, backendWords) && !hasAny(words, exampleWords)
}

// backendEnvironment returns "prod" for envs/prod/backend.hcl or prod.s3.tfbackend.
func backendEnvironment(name string) string {
	words := slices.DeleteFunc(envname.Words(strings.TrimSuffix(name, path.Ext(name))), func(word string) bool {
		return stateSettings[word] != nil || slices.Contains(backendWords, word) || slices.Contains(holdingDirs, word)
	})
	return strings.Join(words, "-")
}

// states returns that of a unit's remote_state block, if it has one.
func (s *settings) states() []state {
	layer, block := s.strongest("remote_state")
	if block == nil || !isText(layer.argument(block, "backend")) {
		return nil
	}
	settings := layer.argument(block, "config")
	return []state{s.newState(layer.argument(block, "backend").Text, func(name string) *lang.Value { return s.Attribute(settings, name) })}
}
