package read

import (
	"slices"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// isHandWritten reports whether a file has only the form of a dump, and so may be edited.
// The workloads that parsing gives are the pods of a list.
func (c *content) isHandWritten() bool {
	isSaved := func(root *doctree.Node) bool { return !manifest.IsHandWritten(root) }
	return len(c.Workloads) == 0 && !slices.ContainsFunc(c.documents, isSaved) &&
		!slices.ContainsFunc(c.Documents, func(item input.Document) bool { return isSaved(item.Root) })
}
