// Package filetext gives the text of the files that a reader may open, and places within it.
package filetext

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// A Tree is the files that a reader may open: the working tree, a git revision
// or a test's. It is safe for concurrent use.
//
// Names are relative to the repository root, with slashes. Those of paths that
// the user named elsewhere start with "../". The file system itself refuses
// what lies outside, links included, with [failure.ErrOutside].
type Tree struct {
	FS fs.FS
	// Root is the absolute path of ".", with slashes.
	Root string
	// Untracked reports whether git does not hold a file. It may be nil.
	Untracked func(name string) bool
	// Fetcher is nil without --fetch. What it names is in FS.
	Fetcher remote.Func
	// Run may be nil, for no limits but those of each input.
	Run *limits.Run

	// whole is set for a view, and holds all but used.
	whole *Tree
	// later is set for a base that shares its unchanged files with the working tree.
	later *later
	// loaded holds what [Once] gives, by its key.
	loaded sync.Map

	mu sync.Mutex
	// used holds the files whose contents were asked for through this tree itself.
	used []string
	// probes holds all that was asked of a view.
	probes  []probe
	sources map[string]*Source
	ignores map[string][]policy.Ignore
	edits   map[string][]byte
	// protected says why a file, or the Terraform files of a directory, must not be rewritten.
	protected map[string]string
}

// View returns the same files, for a reader whose use of them is to be told from that of others.
func (t *Tree) View() *Tree {
	view := &Tree{Root: t.Root, Untracked: t.Untracked, Run: t.Run, whole: t.shared()}
	view.FS = watched{view}
	return view
}

func (t *Tree) shared() *Tree { return cmp.Or(t.whole, t) }

// DependOn notes that the contents of files were used.
func (t *Tree) DependOn(names ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(names) != 1 || len(t.used) == 0 || t.used[len(t.used)-1] != names[0] {
		t.used = append(t.used, names...)
	}
}

// DependOnView notes that something was used which was read through another view, and so all that went into it.
func (t *Tree) DependOnView(view *Tree) {
	t.DependOn(view.Used()...)
	t.note(view.asked()...)
}

// DependsOn reports whether any of the names was used.
func (t *Tree) DependsOn(names map[string]bool) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(t.used, func(name string) bool { return names[name] })
}

// Used returns the files whose contents have been asked for, in that order. The caller must not change it.
func (t *Tree) Used() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clip(t.used)
}

// Account returns that of a file or directory which is being read through this tree.
func (t *Tree) Account(name string) limits.Account {
	t.DependOn(name)
	return limits.Account{Run: t.Run, Input: name}
}

// Edited returns the tree with other contents for some of its files. It is not for a view.
func (t *Tree) Edited(edits map[string][]byte) *Tree {
	t.mu.Lock()
	defer t.mu.Unlock()
	edited := &Tree{
		FS: t.FS, Root: t.Root, Untracked: t.Untracked, Run: t.Run, edits: map[string][]byte{},
		sources: maps.Clone(t.sources), ignores: maps.Clone(t.ignores), protected: maps.Clone(t.protected),
	}
	maps.Copy(edited.edits, t.edits)
	for name, text := range edits {
		edited.edits[name] = text
		delete(edited.sources, name)
		delete(edited.ignores, name)
	}
	return edited
}

// Open returns the contents of a file. Readers open files only through their tree, so that they see edits.
func (t *Tree) Open(name string) (io.ReadCloser, error) {
	t.DependOn(name)
	if text, isEdited := t.shared().edits[name]; isEdited {
		return io.NopCloser(bytes.NewReader(text)), nil
	}
	return t.FS.Open(name)
}

// Bytes returns a file as it is on disk.
func (t *Tree) Bytes(name string) ([]byte, error) {
	file, err := t.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return ReadAll(file)
}

// Source returns a file's text. Every call for one name gives the same Source.
func (t *Tree) Source(name string) (*Source, error) {
	t.DependOn(name)
	if source := t.shared().kept(name); source != nil {
		t.note(probe{name, askedSource})
		return source, nil
	}
	text, err := t.Bytes(name)
	if err != nil {
		return nil, err
	}
	return t.Keep(name, DecodeBytes(text)), nil
}

// Protect says why a file, or the Terraform files of a directory, must not be rewritten.
func (t *Tree) Protect(name, why string) {
	t = t.shared()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.protected == nil {
		t.protected = map[string]string{}
	}
	t.protected[name] = cmp.Or(t.protected[name], why)
}

// Protection returns the reason that [Tree.Protect] was given for a name, or "".
func (t *Tree) Protection(name string) string {
	t = t.shared()
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.protected[name]
}

// Digest returns a digest of a file that has been read, or "".
func (t *Tree) Digest(name string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	source := t.sources[name]
	if source == nil {
		return ""
	}
	if source.digest == "" {
		source.digest = fmt.Sprintf("%x", sha256.Sum256(source.Text))
	}
	return source.digest
}

// KeptText returns the text of a file that has been read as a [Source], or nil. It opens nothing.
func (t *Tree) KeptText(name string) []byte {
	t = t.shared()
	t.mu.Lock()
	defer t.mu.Unlock()
	if source := t.sources[name]; source != nil {
		return source.Text
	}
	return nil
}

// Keep records the decoded text of a file, and the ignore comments in it.
func (t *Tree) Keep(name string, text []byte) *Source {
	t.note(probe{name, askedSource})
	account := t.Account(name)
	t = t.shared()
	if source := t.kept(name); source != nil {
		return source
	}
	source := NewSource(name, text)
	source.Account = account
	var ignores []policy.Ignore
	source.isFetched = remote.IsFetched(name)
	if !source.isFetched {
		source.Untracked = t.IsUntracked(name)
		ignores = ignoreComments(source)
	}
	return t.store(name, source, ignores)
}

// kept returns the source of a file that has been read, on this side or unchanged on the later one, or nil.
func (t *Tree) kept(name string) *Source {
	if source, _ := t.stored(name); source != nil || t.later == nil {
		return source
	}
	source, ignores := t.later.tree.stored(name)
	if source == nil || !t.later.IsUnchanged(name) {
		return nil
	}
	return t.store(name, source, ignores)
}

func (t *Tree) stored(name string) (*Source, []policy.Ignore) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sources[name], t.ignores[name]
}

// store returns source, or the one that was stored for the name before it.
func (t *Tree) store(name string, source *Source, ignores []policy.Ignore) *Source {
	t.mu.Lock()
	defer t.mu.Unlock()
	if kept := t.sources[name]; kept != nil {
		return kept
	}
	if t.sources == nil {
		t.sources, t.ignores = map[string]*Source{}, map[string][]policy.Ignore{}
	}
	t.sources[name] = source
	if len(ignores) > 0 {
		t.ignores[name] = ignores
	}
	return source
}

// IsUntracked reports whether git does not hold the file.
func (t *Tree) IsUntracked(name string) bool { return t.Untracked != nil && t.Untracked(name) }

// Ignores returns the ignore comments of every source that was read.
func (t *Tree) Ignores() []policy.Ignore {
	t.mu.Lock()
	defer t.mu.Unlock()
	var all []policy.Ignore
	for _, name := range slices.Sorted(maps.Keys(t.ignores)) {
		all = append(all, t.ignores[name]...)
	}
	return all
}

// ReadAll is [io.ReadAll] within the [FileSize] limit.
func ReadAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limits.FileSize.Max)+1))
	if len(data) > limits.FileSize.Max {
		return nil, limits.FileSize
	}
	return data, err
}

// SourceNames returns the files whose text has been read, in order.
func (t *Tree) SourceNames() []string {
	t = t.shared()
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Sorted(maps.Keys(t.sources))
}
