package read

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/leftover"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest/operators"
	"github.com/fargatelint/fargatelint/sources/internal/format/readers"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

var (
	workloadText = lazy.Regexp(`(?m)(?:^\s*|[{,]\s*)"?(?:kind"?\s*:\s*["']?(?:` + workloadKinds() + `(?:Pod)?List)\b|containers"?\s*:)|^items:`)
	// decidingText is an object that deploys workloads, or that configures Fargate's logging.
	decidingText = lazy.Regexp(`kind"?\s*:\s*["']?(?:HelmRelease|Application|ApplicationSet)\b|kustomize\.toolkit\.fluxcd\.io/v|name"?\s*:\s*["']?aws-logging\b`)
	// templateText is a directive where YAML has a key or a value, or a variable that opens a line or stands in brackets.
	templateText  = lazy.Regexp(`(?m)(?:^\s*|: +|- +)(?:\{\{|\{%|\{#|%\{|<%|#@|\[\[ *\.|%\w+%|@[\w.]+@)|^\s*\$\{|^\s*` + ownLinePlaceholder + `\s*$|\{%|\{\{-?\s*cookiecutter|[\[{][^"'\n]*\$\{|\{\{[^}\n]*"`)
	directive     = lazy.Regexp(`^.?(?:\{\{|\{%|[$%]\{|` + ownLinePlaceholder + `)`)
	fargateText   = lazy.Regexp(`(?i)fargate`)
	namespaceText = lazy.Regexp(`\b(?:n|targetN)amespace"?\s*:[ \t]*["']?([^\s"',}]*)`)
	ownNamespace  = lazy.Regexp(`(?m)^metadata:.*(?:\n[ \t#].*|\n)*\n[ \t]+namespace:|"?metadata"?\s*:\s*\{[^{}]*namespace`)
	afterMetadata = lazy.Regexp(`\b(?:spec|data|stringData)"?\s*:`)
	kindText      = lazy.Regexp(`(?m)^kind:`)
	plainName     = lazy.Regexp(`^[a-z0-9][a-z0-9-]*$`)
	dumpText      = lazy.Regexp(`(?m)^items:|\bresourceVersion"?:`)
	secretText    = lazy.Regexp(`kind"?\s*:\s*["']?Secret\b`)
	// ourOpening is missing from files that only hold a manifest, such as an Ansible play.
	ourOpening = lazy.Regexp(`(?m)^(?:apiVersion|kind)\s*:|"apiVersion"\s*:`)
)

// ownLinePlaceholder is what a script replaces with whole lines.
const ownLinePlaceholder = `(?:\$\{?\(?\w+[^\s]*|<[\w .-]+>|%+\w+%+|@+[\w.]+@+|__\w+__|[A-Z]+(?:_[A-Z0-9]+)+)`

func workloadKinds() (alternatives string) {
	for _, row := range kinds.Where(func(k *kinds.Kind) bool { return k.Role == kinds.Workload }) {
		alternatives += row.Name + "|"
	}
	return alternatives
}

// looksLikeOurs judges a file that does not parse.
func looksLikeOurs(text []byte) bool {
	return ourOpening().Match(text) && (workloadText().Match(text) || decidingText().Match(text) || operators.AreNamedIn(text)) || readers.MayHoldProfiles(text)
}

func (c *content) reportSyntax(source *filetext.Source, errs []*yamljson.SyntaxError, named bool) {
	c.isOurs = true
	text := filetext.Legible(source.Text)
	holdsProfiles := readers.MayHoldProfiles(text) && (named || fargateText().Match(text) || bytes.Contains(text, []byte(`"selectors"`)))
	if line := templateLine(source, errs[len(errs)-1]); line > 0 {
		if why := isTemplate(source, line); holdsProfiles && fargateText().Match(text) {
			c.MayHaveMore(why)
		} else {
			why.Missing = filledTemplates
			namespaces := namespacesIn(text)
			if slices.Contains(namespaces, policy.Value{}) {
				namespaces = nil // a directive may add one
			}
			c.unparsed = append(c.unparsed, &Part{Result: input.Result{Unresolved: []*policy.Doubt{why}}, Namespaces: namespaces})
		}
		return
	}
	holdsSecret, isBinary := secretText().Match(text), bytes.IndexByte(source.Text, 0) >= 0
	// A cut-off list has no documents to show that it is a dump.
	c.isDump = c.isDump || dumpText().Match(text)
	for _, err := range errs {
		problem := err.Problem()
		if isBinary {
			problem.Message, problem.Fix = "the file holds NUL bytes: it is binary, or UTF-16 with no byte-order mark", "save it as UTF-8"
		}
		if holdsSecret || isBinary {
			source.Hide(int(err.Span.Line), int(err.Span.Line)) // what does not parse may be its data
		}
		if err.Document == nil {
			err.Document = source.Text
		}
		c.unparsed = append(c.unparsed, &Part{Result: input.Result{Problems: []policy.Problem{problem}}, Namespaces: namespacesIn(filetext.Legible(err.Document))})
	}
	if holdsProfiles {
		c.MayHaveMore(policy.Malformed)
	}
}

// All templates are one finding, and those that may hold a profile are another.
const (
	filledTemplates = "what fills in the templates"
	filledProfiles  = "what fills in the templates of profiles"
)

func isTemplate(source *filetext.Source, line int) *policy.Doubt {
	return &policy.Doubt{
		Kind: policy.Placeholder, Ref: source.File,
		Cause:  source.File + " is a template",
		Remedy: "render it and pipe the result in, or leave it out with --exclude",
		Origin: source.At(line, 0), Missing: filledProfiles,
	}
}

// namespacesIn returns every namespace that a text which does not parse may put an object in, as for [Part.Namespaces].
func namespacesIn(text []byte) (namespaces []policy.Value) {
	if readers.MayHoldProfiles(text) && !workloadText().Match(text) {
		return []policy.Value{} // it declares a cluster, and no workload
	}
	if len(ownNamespace().FindAll(text, -1)) < max(len(kindText().FindAll(text, -1)), 1) {
		if !afterMetadata().Match(text) {
			return nil // it ends where the namespace might have come
		}
		namespaces = append(namespaces, policy.Value{})
	}
	for _, match := range namespaceText().FindAllSubmatch(text, -1) {
		if !plainName().Match(match[1]) {
			return nil
		}
		namespaces = append(namespaces, policy.Known(string(match[1])))
	}
	return namespaces
}

func isWorkload(root *doctree.Node) bool {
	row := kinds.InKubernetes(root.Scalar("apiVersion"), root.Scalar("kind"))
	isOperated := operators.Find(root.Scalar("apiVersion"), root.Scalar("kind")) != nil
	return isOperated || row != nil && row.Role == kinds.Workload || root.Get("spec", "template", "spec", "containers") != nil || root.Get("spec", "containers") != nil
}

func mentionsFargate(root *doctree.Node) (found bool) {
	root.Walk(func(n *doctree.Node) {
		// The output of "fargatelint profiles" need not hold the word.
		found = found || n.Key == "cluster_id" || fargateText().MatchString(n.Key) || fargateText().MatchString(n.Text)
	})
	return found
}

// templateLine returns a line which shows that a file is a template of something of ours, or 0.
func templateLine(source *filetext.Source, err *yamljson.SyntaxError) int {
	_, pastLimit := errors.AsType[limits.Limit](err)
	switch {
	case pastLimit || !ourOpening().Match(source.Text) && !readers.MayHoldProfiles(source.Text):
	case strings.Contains(source.File, "{{"):
		return 1
	case err.IsJSON:
		// Strings may hold anything, so only the place of the error tells.
		if rest := []rune(string(source.Line(int(err.Span.Line)))); directive().MatchString(string(rest[min(max(int(err.Span.Column)-2, 0), len(rest)):])) {
			return int(err.Span.Line)
		}
	default:
		text := withoutFreeText(source.Text)
		if at := templateText().FindIndex(text); at != nil {
			return bytes.Count(text[:at[1]], []byte("\n")) + 1
		}
	}
	return 0
}

var opensBlockScalar = lazy.Regexp(`[:-] +[|>][-+\d]*\s*$`)

// withoutFreeText empties the lines of block scalars, in which no directive could have broken the YAML.
func withoutFreeText(text []byte) (rest []byte) {
	opened := -1 // the indentation of the line that opened the scalar
	for line := range bytes.Lines(text) {
		indentation := len(line) - len(bytes.TrimLeft(line, " "))
		if opened >= 0 && (indentation > opened || len(bytes.TrimSpace(line)) == 0) {
			rest = append(rest, '\n')
			continue
		}
		rest, opened = append(rest, line...), -1
		if opensBlockScalar().Match(line) {
			opened = indentation
		}
	}
	return rest
}

func reportUnknownFile(p *Part, name string, isEmpty, untracked bool) {
	at := policy.Location{File: name, Line: 1, Column: 1, EndColumn: 2, Untracked: untracked}
	switch {
	case strings.Contains(path.Base(name), ".tfvars"):
		p.Invalidf(at, "pass it with --var-file", "%s is a var file, not an input", name)
	case isEmpty:
		p.Invalidf(at, "see whether the command that made it failed", "%s holds no workload or profile: it is empty, or not a format that fargatelint reads", name)
	default:
		p.Invalidf(at, "name its directory instead, or leave it out", "%s is not a Kubernetes object, a source of profiles, or anything else that fargatelint reads", name)
	}
}

var (
	customResourceText = lazy.Regexp(`(?m)^apiVersion\s*:\s*["']?[\w-]+(?:\.[\w-]+)+/`)
	podSettingText     = lazy.Regexp(`(?m)^[\s-]+(?:image|replicas|instances|requests|limits)\s*:`)
)

// listSyntax lists a custom resource that does not parse, and that may make pods. We do not
// know its kind, so it is not ours to call malformed; it may be a template, too.
func (c *content) listSyntax(source *filetext.Source, errs []*yamljson.SyntaxError) {
	if !customResourceText().Match(source.Text) || !podSettingText().Match(source.Text) || leftover.DescribesPods(source.Text) {
		return
	}
	why := &policy.Doubt{
		Kind: policy.Invalid, Ref: source.File,
		Cause:  source.File + " holds a custom resource that may make pods, and does not parse",
		Remedy: "correct its syntax, or if it is a template, render it and pipe the result in",
		Origin: policy.Location{File: source.File, Line: int(errs[0].Span.Line), Column: 1},
	}
	c.unparsed = append(c.unparsed, &Part{Result: input.Result{Unchecked: []*policy.Doubt{why}}, Namespaces: namespacesIn(source.Text)})
}
