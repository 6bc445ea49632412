package filetext

import "sync"

// Once returns what load gives for a key. It calls load once for all the views of a tree, through a view of its
// own, which it returns too. A reader that uses the result must pass that to [Tree.DependOnView].
func Once[Key comparable, T any](tree *Tree, key Key, load func(*Tree) T) (T, *Tree) {
	entry, found := tree.shared().loaded.Load(key)
	if !found {
		entry, _ = tree.shared().loaded.LoadOrStore(key, sync.OnceValues(func() (T, *Tree) {
			view := tree.View()
			return load(view), view
		}))
	}
	return entry.(func() (T, *Tree))()
}
