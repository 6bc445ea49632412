package read

import (
	"bytes"
	"io/fs"
	"path"
	"sync"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// filesWith returns the YAML files of the scope that hold a text. Each text is looked for once, through
// a view of its own, so that a unit depends only on the files that it goes on to read.
func (s *Scope) filesWith(text string) []string {
	search, _ := s.searches.LoadOrStore(text, sync.OnceValue(func() (names []string) {
		tree := s.Tree.View()
		for _, name := range s.DocumentNames {
			info, err := fs.Stat(tree.FS, name)
			if extension := path.Ext(name); err != nil || !info.Mode().IsRegular() || extension != ".yaml" && extension != ".yml" {
				continue
			}
			saved, _ := tree.Bytes(name) // what is wrong with a file is reported when it is read by itself
			if bytes.Contains(filetext.DecodeBytes(saved), []byte(text)) {
				names = append(names, name)
			}
		}
		return names
	}))
	return search.(func() []string)()
}

// filesWith is [Scope.filesWith] for a unit, which then rests on there being no others.
func (d *deployer) filesWith(text string) []string {
	return d.consult(func(s *Scope) []string { return s.filesWith(text) })
}
