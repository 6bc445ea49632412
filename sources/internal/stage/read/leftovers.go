package read

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/format/kustomize"
	"github.com/fargatelint/fargatelint/sources/internal/format/leftover"
	"github.com/fargatelint/fargatelint/sources/internal/format/programs"
	"github.com/fargatelint/fargatelint/sources/internal/format/readers"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
	"github.com/fargatelint/fargatelint/sources/internal/stage/discover"
)

// readObject hands a document to its reader. A custom resource of which that makes nothing gets a part of its own, if it may make pods.
func (d *deployer) readObject(p *Part, doc input.Document) (input.Result, bool) {
	result, taken := readers.Read(doc)
	d.stampObject(&result, doc.Root)
	if taken && result.IsEmpty() && leftover.MakesNodes(doc.Root) {
		result.NodeSigns = []input.NodeSign{{Kind: input.NodeGroupSign, In: input.AnyCluster}}
	}
	if !taken || !result.IsEmpty() || doc.FromCluster {
		return result, taken
	}
	namespace := doc.NamespaceOf(doc.Root)
	if namespace.Is("") {
		namespace = policy.Known(d.Namespace)
	}
	if why, isWrapper := leftover.Kind(doc.Root, namespace); why != nil {
		own := &Part{Dirs: p.Dirs, Target: cmp.Or(doc.Target, p.Target), ValueFiles: p.ValueFiles, Namespaces: []policy.Value{namespace}}
		if isWrapper {
			own.Namespaces = nil
		}
		own.Unchecked = []*policy.Doubt{why}
		d.stampObject(&own.Result, doc.Root)
		d.unit.Parts = append(d.unit.Parts, own)
	}
	return result, taken
}

// Walked is what a walk found, for [Scope.Leftovers].
type Walked struct {
	// Others are the files that no format was offered, and OverlayDirs the directories with a kustomization.
	Others, OverlayDirs []string
	// IsOwned reports whether another input deploys a file or directory.
	IsOwned func(name string) bool
	// HasLiveProfiles is set if the EKS API gives the profiles, so that it does not matter which program made them.
	// HasGivenProfiles is set if -p gives some, which may well be the program's.
	HasLiveProfiles, HasGivenProfiles bool
}

// Leftovers returns a unit for each file that may hold a pod spec or a release, or make a profile,
// and that none of the units accounts for. So a reader need do nothing for what it passes over to be listed.
func (s *Scope) Leftovers(ctx context.Context, walked Walked, units []*Unit) []*Unit {
	uses := usesOf(units)
	var names []string
	for _, name := range walked.Others {
		if leftover.MayHold(name) && !uses.checked[name] && !s.isPartOfChart(name) && (!walked.IsOwned(name) || uses.byTerraform[name]) {
			names = append(names, name)
		}
	}
	for _, name := range s.DocumentNames {
		if walked.IsOwned(name) && uses.byTerraform[name] && !uses.checked[name] {
			names = append(names, name) // such as a manifest that a provisioner applies
		}
	}
	var left []*Unit
	add := func(name string, read func(*deployer, *Part)) {
		u := s.newUnit(ctx, s.Tree.View(), input.LeftoverUnit, name, path.Dir(name), read)
		if !u.isEmpty() {
			left = append(left, u)
		}
	}
	for _, u := range units {
		switch isFree := u.Kind == input.FileUnit && u.Name != Stdin && !walked.IsOwned(u.Name); {
		case !isFree:
		case !u.IsOurs && s.isValuesFile(u.Name):
			add(u.Name, func(d *deployer, p *Part) { d.unusedValues(p, u.Name) })
		case programs.IsProject(u.Name) && !hasOutput(units, path.Dir(u.Name)):
			add(u.Name, func(d *deployer, p *Part) { d.unreadProgram(p, walked) })
		case u.mentionsPods && u.isEmpty() && !uses.checked[u.Name]:
			names = append(names, u.Name)
		}
	}
	for _, name := range names {
		add(name, func(d *deployer, p *Part) { d.unreadFile(p, name, walked) })
	}
	for _, dir := range walked.OverlayDirs {
		if !walked.IsOwned(dir) && kustomize.IsComponent(s.Tree.View(), dir) {
			add(path.Join(dir, "kustomization.yaml"), func(d *deployer, p *Part) { d.unusedComponent(p, dir) })
		}
	}
	return left
}

// uses says which files went into some units.
type uses struct {
	// checked holds those that went into a chart, an overlay or another file, or in which a workload was found.
	checked map[string]bool
	// byTerraform holds those that a root read. It may have done anything with them.
	byTerraform map[string]bool
}

func usesOf(units []*Unit) uses {
	found := uses{checked: map[string]bool{}, byTerraform: map[string]bool{}}
	for _, u := range units {
		for _, name := range u.Used {
			if u.Kind == input.RootUnit {
				found.byTerraform[name] = true
			} else if name != u.Name {
				found.checked[name] = true
			}
		}
		for i := 0; u.Kind == input.RootUnit && i < len(u.Parts); i++ {
			for _, name := range u.Parts[i].deployedFiles {
				found.checked[name] = true
			}
		}
	}
	return found
}

// isEmpty reports whether the unit says nothing of pods or profiles, not even that it could not be read.
func (u *Unit) isEmpty() bool {
	return len(u.Claims)+len(u.snapshots) == 0 && !slices.ContainsFunc(u.Parts, func(p *Part) bool {
		return len(p.Workloads)+len(p.Problems)+len(p.Unresolved)+len(p.Unchecked) > 0 || slices.ContainsFunc(p.Clusters, mayHaveProfile)
	})
}

func mayHaveProfile(c input.Cluster) bool { return len(c.Profiles)+len(c.MoreProfiles) > 0 }

// hasOutput reports whether what the program in a directory gives is among the units: a synthesised template, or a preview.
func hasOutput(units []*Unit, dir string) bool {
	within := map[string]bool{dir: true}
	return slices.ContainsFunc(units, func(u *Unit) bool {
		isOutput := slices.ContainsFunc(strings.Split(u.Name, "/"), programs.IsOutputFolder) && workspace.HasAncestor(within, u.Name)
		return !u.isEmpty() && (isOutput || u.IsSnapshot || u.Name == Stdin)
	})
}

// chartAbove returns the chart in which a file lies, or "".
func (s *Scope) chartAbove(name string) string {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if _, isChart := slices.BinarySearch(s.ChartDirs, dir); isChart {
			return dir
		}
		if dir == path.Dir(dir) || path.Base(dir) == ".." {
			return ""
		}
	}
}

// isPartOfChart reports whether a file is a chart's template or lies in one of its subcharts. The chart accounts for those.
func (s *Scope) isPartOfChart(name string) bool {
	chart := s.chartAbove(name)
	return chart != "" && workspace.HasAncestor(workspace.SetOf([]string{path.Join(chart, "templates"), path.Join(chart, "charts")}), name)
}

// isValuesFile goes by the name, or takes any YAML file beside a Chart.yaml or in one of the chart's folders for environments.
func (s *Scope) isValuesFile(name string) bool {
	chart, dir := s.chartAbove(name), path.Dir(name)
	if chart != "" && dir == path.Join(chart, "ci") {
		return false // chart-testing installs these, and nothing else does
	}
	isBeside := chart != "" && chart != "." && dir == chart || chart == path.Dir(dir) && slices.Contains(envname.ValuesFolders, path.Base(dir))
	isYAML := path.Ext(name) == ".yaml" || path.Ext(name) == ".yml"
	return leftover.IsValuesFile(name) || isBeside && isYAML && !strings.HasPrefix(path.Base(name), ".")
}

func (d *deployer) unusedValues(p *Part, name string) {
	if !setting().Match(d.fileText(name)) {
		return
	}
	p.Unchecked = append(p.Unchecked, leftover.UnusedValues(name))
	if chart := d.chartAbove(name); chart != "" {
		d.dependOnFolder(path.Join(chart, "templates")) // a change to those may matter only with these values
	}
}

// setting finds a key. A values file with nothing but comments has none.
var setting = lazy.Regexp(`(?m)^[^#\n]*:`)

func (d *deployer) unusedComponent(p *Part, dir string) {
	_, included := kustomize.Survey(d.tree, []string{dir})
	d.tree.DependOn(included...)
	p.Unchecked = append(p.Unchecked, leftover.UnusedComponent(kustomize.FileIn(d.tree, dir)))
}

func (d *deployer) dependOnFolder(dir string) {
	_ = fs.WalkDir(d.tree.FS, dir, func(name string, _ fs.DirEntry, _ error) error {
		d.tree.DependOn(name)
		return nil // what cannot be listed has been reported by the walk
	})
}

// fileText returns nothing for a file that cannot be read, or is too large to have been written by hand.
func (d *deployer) fileText(name string) []byte {
	saved, _ := d.tree.Bytes(name)
	return filetext.DecodeBytes(saved)
}

func (d *deployer) unreadFile(p *Part, name string, walked Walked) {
	text := d.fileText(name)
	if why := leftover.Find(name, text); why != nil {
		namespaces := namespacesIn(text)
		if slices.Contains(namespaces, policy.Value{}) {
			namespaces = nil // whatever deploys it may give it one
		}
		d.unit.Parts = append(d.unit.Parts, &Part{Result: input.Result{Unchecked: []*policy.Doubt{why}}, Dirs: p.Dirs, Namespaces: namespaces})
	}
	isEksctlFile := discover.IsDocument(name) && bytes.Contains(text, []byte("eksctl.io/")) // which was read, and has no profile
	if bytes.Contains(text, []byte("argate")) && !isEksctlFile {
		d.unreadProfiles(p, []string{name}, walked)
	}
}

// unreadProgram looks through the source files of the project whose file the unit is.
func (d *deployer) unreadProgram(p *Part, walked Walked) {
	within := map[string]bool{path.Dir(d.unit.Name): true}
	sources := []string{d.unit.Name}
	for _, name := range walked.Others {
		if !programs.IsSource(name) || !workspace.HasAncestor(within, name) {
			continue
		}
		sources = append(sources, name)
		if why := leftover.FindInProgram(name, d.fileText(name)); why != nil {
			found := input.Result{Unchecked: []*policy.Doubt{why}}
			d.stamp(&found, func() policy.Digest { return d.digestOfFiles([]string{name}) })
			p.Add(found)
		}
	}
	d.unreadProfiles(p, sources, walked)
}

func (d *deployer) unreadProfiles(p *Part, names []string, walked Walked) {
	switch why := programs.Find(d.tree, names); {
	case why == nil || walked.HasLiveProfiles:
	case walked.HasGivenProfiles:
		p.Unchecked = append(p.Unchecked, why)
	default:
		p.Unresolved = append(p.Unresolved, why)
	}
}

// noteFile records the files in which some values were written.
func (p *Part) noteFile(values ...*doctree.Node) {
	for _, value := range values {
		if value != nil && value.Span.Source != nil {
			p.deployedFiles = append(p.deployedFiles, value.Span.Source.File)
		}
	}
}
