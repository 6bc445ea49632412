package input

import "github.com/fargatelint/fargatelint/sources/internal/files/filetext"

// A Format is a kind of input that can be read. Each is a package under format, and one line of the list in format/readers.
type Format struct {
	// Read reads one YAML or JSON document. It is nil for a format that is read only by its file.
	Read Reader
	// Markers are substrings of which each such file holds one. Without any, documents are read only from a file that the user names.
	Markers []string
	// HoldsProfiles is set if a file with a marker may declare profiles, so that it matters if it does not parse.
	HoldsProfiles bool

	// IsFile picks files by their names, for ReadFile. It is nil for a format that has only documents.
	IsFile func(name string) bool
	// ReadFile reads a whole file, such as a script or a template, through the tree. If it reports false, the file is read as documents.
	ReadFile func(tree *filetext.Tree, name string) (Result, bool)
}

// KubernetesMarkers are the [Format.Markers] of any Kubernetes object.
var KubernetesMarkers = []string{"apiVersion", "PodList", "containers"}

// A UnitKind says whether an input is one file, or a directory that a tool takes as a whole.
type UnitKind int

// The kinds of unit.
const (
	FileUnit UnitKind = iota
	RootUnit
	ChartUnit
	OverlayUnit
	// LeftoverUnit is a file or folder that no reader took.
	LeftoverUnit
)
