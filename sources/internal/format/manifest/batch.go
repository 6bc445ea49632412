package manifest

import (
	"bytes"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

const (
	// exactPlacesWithin is how much of a dump keeps its text, so that findings
	// can point at a field. Past it they point at the pod's name.
	exactPlacesWithin = 4 << 20
	batchBytes        = 512 << 10
	batchItems        = 1000
	// itemOverhead is what an item that is kept whole costs besides its values, in values.
	itemOverhead = 20
)

// An item is the text of one value of a stream, and where it starts.
type item struct {
	text      []byte
	at        policy.Location
	keepsText bool
	// parsed is kept once a place has been asked for, since more may be.
	parsed atomic.Pointer[doctree.Node]
}

func (it *item) parse() (*doctree.Node, *yamljson.SyntaxError) {
	// An item may start in the middle of a line. Spaces before it keep its columns right. In a dump
	// that is one long line they would take too much memory, so the columns are shifted afterward.
	const widestPadding = 32
	padding, shift := it.at.Column-1, 0
	if padding > widestPadding {
		padding, shift = 0, padding
	}
	source := filetext.NewSource(it.at.File, append(bytes.Repeat([]byte(" "), padding), it.text...))
	source.LinesBefore, source.Untracked = it.at.Line-1, it.at.Untracked
	// A pod on one line would show its environment along with its name.
	if firstLine, _, _ := bytes.Cut(it.text, []byte("\n")); shift > 0 || bytes.Contains(firstLine, []byte(`"env"`)) {
		source.Hide(it.at.Line, it.at.Line)
	}
	values, err := yamljson.ParseJSON(source)
	if err != nil {
		return nil, err
	}
	values[0].Walk(func(n *doctree.Node) {
		if int(n.Span.Line) == it.at.Line {
			n.Span.Column, n.Span.EndColumn = n.Span.Column+int32(shift), n.Span.EndColumn+int32(shift)
		}
	})
	return values[0], nil
}

// Locate implements [policy.Locator].
func (it *item) Locate(path ...string) policy.Location {
	if it.text != nil && it.parsed.Load() == nil {
		node, _ := it.parse() // it is well-formed, but may nest too deeply
		it.parsed.Store(node)
	}
	if node := it.parsed.Load(); node != nil {
		return node.Locate(path...)
	}
	return it.at
}

// release stops the item from using the batch's buffer. Early in a dump it copies its text;
// past [exactPlacesWithin] it keeps only the place of the pod's name.
func (it *item) release(name string) {
	if it.keepsText {
		it.text = bytes.Clone(it.text)
		return
	}
	if offset := bytes.Index(it.text, []byte(`"`+name+`"`)); offset >= 0 {
		cursor := yamljson.Cursor{Line: it.at.Line, Column: it.at.Column}
		cursor.Advance(it.text[:offset])
		it.at.Line, it.at.Column = cursor.Line, cursor.Column
	}
	it.text, it.at.EndColumn = nil, it.at.Column+len(name)+len(`""`)
}

// A batch is a run of items that one core decodes.
type batch struct {
	buffer *bytes.Buffer
	items  []*item
	result input.Result
	// others are the items that need the kind of the list, which may come after them.
	others []*doctree.Node
}

var buffers = sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, batchBytes+batchBytes/4)) }}

func newBatch() *batch { return &batch{buffer: buffers.Get().(*bytes.Buffer)} }

// add copies the item's text, and reports whether the batch is full.
func (b *batch) add(it *item) bool {
	start := b.buffer.Len()
	b.buffer.Write(it.text)
	it.text = b.buffer.Bytes()[start:]
	b.items = append(b.items, it)
	return b.buffer.Len() >= batchBytes || len(b.items) >= batchItems
}

// otherValues bounds what a stream holds besides its pods, since those objects are kept whole.
var otherValues = limits.Limit{Name: "dump size", Max: 5_000_000, Unit: "values outside its pods"}

// decode reads the batch's pods. Other items stay document trees, whose size it adds to kept.
func (b *batch) decode(apiVersion, listKind string, kept *atomic.Int64) {
	defer func() {
		if cause := recover(); cause != nil { // no caller is on this goroutine to do it
			b.result.Problems = append(b.result.Problems, failure.Crash(b.items[0].at, cause))
		}
	}()
	mayHoldPods := (apiVersion == "" || apiVersion == "v1") && itemKind(listKind) == "Pod"
	var previous *policy.Workload
	for _, it := range b.items {
		r := reader{Context: input.Context{FromCluster: true}, kind: "Pod", json: it.text, source: it}
		if mayHoldPods && r.addListedPod(listKind) {
			w := r.result.Workloads[0]
			it.release(w.Name.Text)
			shareReplica(previous, w)
			previous = w
			b.result.Workloads = append(b.result.Workloads, w)
			b.result.Ignores = append(b.result.Ignores, r.result.Ignores...)
		} else if node, err := it.parse(); err != nil {
			b.result.Problems = append(b.result.Problems, err.Problem())
		} else {
			b.others = append(b.others, node)
			values := int64(itemOverhead)
			node.Walk(func(*doctree.Node) { values++ })
			kept.Add(values)
		}
	}
	b.buffer.Reset()
	buffers.Put(b.buffer)
	b.buffer, b.items = nil, nil
}

// shareReplica makes w share the memory of the pod before it, if they are alike.
// Replicas stand together in a list.
func shareReplica(previous, w *policy.Workload) {
	if previous != nil && previous.Controller == w.Controller && reflect.DeepEqual(previous.Pod, w.Pod) {
		w.Pod, w.Controller = previous.Pod, previous.Controller
	}
}

func (b *batch) finish(result *input.Result, apiVersion, listKind string) {
	result.Add(b.result)
	for _, node := range b.others {
		result.Add(listItem(node, apiVersion, listKind, input.Context{}))
	}
}
