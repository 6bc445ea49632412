package read

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/helm"
	"github.com/fargatelint/fargatelint/sources/internal/format/leftover"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest"
	"github.com/fargatelint/fargatelint/sources/internal/format/readers"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/parallel"
	"github.com/fargatelint/fargatelint/sources/internal/stage/discover"
)

// A content is a file, parsed.
type content struct {
	// documents are still to be read, and the Result is what came of parsing.
	documents []*doctree.Node
	// places has an entry for each document, or none.
	places []policy.Locator
	input.Result
	// isOurs is set if that is known without reading the documents.
	isOurs bool
	isDump bool
	// mentionsPods is as in [Unit].
	mentionsPods bool
	// unparsed holds what is wrong with the documents that do not parse.
	unparsed []*Part
}

func (d *deployer) readFile(p *Part, name string, named bool) {
	if result, taken := readers.ReadFile(d.tree, name); taken {
		d.unit.BearsOnFargate = named || slices.ContainsFunc(result.Clusters, func(c input.Cluster) bool { return !c.IsScripted })
		d.unit.mentionsPods = leftover.MayHold(name) // a script may hold more than its commands
		d.follow(p, result, nil)
		return
	}
	if !named && !discover.IsDocument(name) && readers.KindOf(name) == input.FileUnit {
		d.unit.IsOurs, d.unit.mentionsPods = false, leftover.MayHold(name)
		return
	}
	c, u := d.content(name, named), d.unit
	u.IsOurs, u.mentionsPods = c.isOurs, c.mentionsPods
	d.follow(p, c.Result, nil)
	for _, part := range c.unparsed {
		u.Parts = append(u.Parts, &Part{Result: part.Result, Dirs: p.Dirs, Namespaces: part.Namespaces})
	}
	u.BearsOnFargate = named || c.isDump || len(p.Clusters) > 0
	// A plan that git does not hold describes the change, so the base gets what it starts from.
	context := input.Context{Prior: d.HasNoRevision || d.sharedContent(name) != nil}
	for _, root := range c.documents {
		d.chartSources.Add(root)
	}
	for _, root := range c.documents {
		d.prefetchFor(input.Document{Root: root, Context: context})
	}
	for i, root := range c.documents {
		doc := input.Document{Root: root, Context: context, Tree: d.tree}
		if c.places != nil {
			doc.Places = c.places[i]
		}
		if result, taken := d.readObject(p, doc); taken && (named || !result.Snapshot) {
			u.IsOurs, u.IsSnapshot = true, u.IsSnapshot || result.Snapshot
			switch hasFault := len(result.Problems)+len(result.Unresolved) > 0; {
			case hasFault && len(result.Clusters) > 0:
				u.BearsOnFargate = u.BearsOnFargate || mentionsFargate(root)
			case hasFault && isWorkload(root):
				namespace := doctree.Placeholders(root.Get("metadata", "namespace")).Value()
				faults := input.Result{Problems: result.Problems, Unresolved: result.Unresolved}
				u.Parts = append(u.Parts, &Part{Result: faults, Dirs: p.Dirs, Namespaces: []policy.Value{namespace}})
				result.Problems, result.Unresolved = nil, nil
			}
			d.follow(p, result, nil)
		}
	}
	if named && !u.IsOurs {
		reportUnknownFile(p, name, len(c.documents) == 0, d.tree.IsUntracked(name))
	}
}

func (d *deployer) content(name string, named bool) *content {
	d.tree.DependOn(name)
	if c := d.sharedContent(name); c != nil {
		return c
	}
	if c := d.kept(name); c != nil && name == Stdin {
		return c
	}
	c := &content{}
	from, err := d.open(name)
	if err == nil {
		err = d.parse(c, name, from, named)
		_ = from.Close() // it was only read
	}
	at := (&filetext.Source{File: name, Untracked: d.tree.IsUntracked(name)}).At(1, 1)
	if limit, past := errors.AsType[limits.Limit](err); past {
		c.isOurs, c.Problems = true, append(c.Problems, limit.Problem(at))
	} else if err != nil && named {
		c.isOurs = true
		why := failure.Unreadable(name, err)
		c.Invalidf(at, why.Remedy, "%s", why.Cause)
	} else if err != nil {
		c.isOurs, c.Unresolved = true, append(c.Unresolved, failure.Unreadable(name, err))
	}
	if named || c.isDump {
		d.keep(name, c)
	}
	return c
}

func (d *deployer) open(name string) (io.ReadCloser, error) {
	if name != Stdin {
		return d.tree.Open(name)
	}
	if d.Stdin == nil {
		return nil, errors.New("there is no standard input")
	}
	return io.NopCloser(d.Stdin), nil
}

// Most files fit in one buffer, and then need no other.
var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 128<<10) }}

var startsAsJSON = lazy.Regexp(`^[\s\[]*\{\s*"`)

// hasSeparator finds YAML's separator, which makes YAML documents of JSON ones.
func hasSeparator(text []byte) bool {
	return bytes.HasPrefix(text, []byte("---")) || bytes.Contains(text, []byte("\n---"))
}

// isJSON tells a stream of JSON values, which YAML cannot read, from a YAML file that only starts like one.
func isJSON(extension string, text []byte) bool {
	return extension != ".yaml" && extension != ".yml" || bytes.Contains(text, []byte("}\n{"))
}

const whyNotDump = "it is a dump of a cluster"

func (d *deployer) parse(c *content, name string, from io.Reader, named bool) error {
	raw := buffers.Get().(*bufio.Reader)
	defer buffers.Put(raw)
	raw.Reset(from)
	peeked, err := raw.Peek(raw.Size())
	all := filetext.DecodeBytes(peeked)
	if manifest.StartsJSONList(all) && !hasSeparator(all) {
		c.Result, c.isOurs = manifest.StreamJSON(filetext.Decode(raw), name, d.tree.IsUntracked(name))
		c.isDump = c.isOurs
		if c.isDump && !c.isHandWritten() {
			d.tree.Protect(name, whyNotDump)
		}
		return nil
	}
	mayBeOurs := named || readers.MayTake(filetext.Legible(all))
	if errors.Is(err, io.EOF) {
		err = nil
	} else if err == nil {
		all, err = filetext.ReadAll(filetext.Decode(raw))
		mayBeOurs = mayBeOurs || readers.MayTake(filetext.Legible(all))
	}
	c.mentionsPods = leftover.Mentions(all)
	if !mayBeOurs && (err == nil || errors.Is(err, limits.FileSize)) {
		return nil
	} else if err != nil {
		return err
	}
	source := d.tree.Keep(name, all)

	var errs []*yamljson.SyntaxError
	extension := strings.ToLower(path.Ext(name))
	if (extension == ".json" || startsAsJSON().Match(source.Text)) && !hasSeparator(source.Text) && isJSON(extension, source.Text) {
		var err *yamljson.SyntaxError
		if c.documents, err = yamljson.ParseJSON(source); err != nil {
			errs = append(errs, err)
		}
	} else if parts := manifest.SplitYAMLList(source); len(parts) > 1 {
		c.readDump(parts)
	} else {
		c.documents, errs = yamljson.ParseYAML(source)
		var removed bool
		if name == Stdin { // a file may be meant for kubectl, which creates hooks like anything else
			c.documents, removed = helm.Installed(source, c.documents)
			c.isOurs = removed // a chart's output, even if nothing is left
		}
		c.Claims = helm.MapSources(d.tree, d.chartDirs, source, c.documents)
		if len(c.Claims) == 0 && !removed { // LatePlaces finds a document by its index in the text
			c.places = yamljson.LatePlaces(source, c.documents)
		}
	}
	parsed := len(c.documents)
	c.documents, errs = yamljson.RefuseNoBreakSpaces(source, c.documents, errs)
	if len(c.documents) < parsed {
		c.places = nil
	}
	if objects, changed := manifest.Unwrap(c.documents); changed {
		c.documents, c.places = objects, nil
	}
	c.isDump = c.isDump || slices.ContainsFunc(c.documents, manifest.IsFromCluster)
	if c.isDump && !c.isHandWritten() {
		d.tree.Protect(name, whyNotDump)
	}
	if len(errs) > 0 && (named || looksLikeOurs(filetext.Legible(source.Text))) {
		c.reportSyntax(source, errs, named)
	} else if len(errs) > 0 {
		c.listSyntax(source, errs)
	}
	return nil
}

// readDump reads the pods of a large YAML list part by part, and lets go of each part's tree.
func (c *content) readDump(parts []*filetext.Source) {
	results := make([]input.Result, len(parts))
	parallel.Each(len(parts), func(i int) {
		lists, errs := yamljson.ParseYAML(parts[i])
		for _, err := range errs {
			results[i].Problems = append(results[i].Problems, err.Problem())
		}
		for _, list := range lists {
			items, _ := manifest.Read(input.Document{Root: list})
			results[i].Problems = append(results[i].Problems, items.Problems...)
			for _, item := range items.Documents {
				found := input.Result{Documents: []input.Document{item}}
				if item.Root.Scalar("kind") == "Pod" {
					found, _ = manifest.Read(item)
				}
				results[i].Add(found)
			}
		}
		manifest.Compact(results[i].Workloads)
	})
	for _, result := range results {
		c.Add(result)
	}
	c.isOurs, c.isDump = true, true
}

func (d *deployer) chartDirs() []string {
	return d.consult(func(s *Scope) []string { return s.ChartDirs })
}
