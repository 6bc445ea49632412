package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// maxTrials bounds the renderings of one release. Past it the release is opaque.
const maxTrials = 200

// An exploration renders a release with one stand-in after another for each
// unknown, and keeps as known only what comes out the same every time.
type exploration struct {
	chart   chartDir
	values  *encoder
	request request
	// masked is the request with other secrets.
	masked request
	absent []absentDependency

	// trials counts the renderings, and spent is the time that they took.
	trials int
	spent  time.Duration
	// untried holds the picks to render next, and met every stand-in that has been suggested.
	untried  []attempt
	met      map[choice][]string
	outlines map[string]*outline
	// switches holds the stand-ins to combine, and tried the picks that have been compared.
	switches map[choice][]string
	tried    map[string]bool

	// base is the first choice of stand-ins that renders, and first is its output.
	base  picks
	first rendering
	// documents is what holds so far, by template.
	documents map[string][]*doctree.Node
	uncertain map[*doctree.Node]*policy.Doubt
}

// A refusal is Helm's reason for not rendering a chart.
type refusal struct{ reason string }

func (r refusal) Error() string { return r.reason }

// try renders once, and returns the documents of the templates whose output is new.
func (x *exploration) try(ctx context.Context, r request, chosen picks, known map[string]string) (rendering, map[string][]*doctree.Node, error) {
	x.trials++
	r.Picks = chosen
	started := time.Now()
	output, err := renderer.Run(ctx, r)
	x.spent += time.Since(started)
	if err != nil {
		return output, nil, err
	}
	if output.Failure != "" {
		return output, nil, refusal{output.Failure}
	}
	documents, size := map[string][]*doctree.Node{}, 0
	for name := range known {
		if output.Templates[name] == "" {
			documents[name] = nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(output.Templates)) {
		if text := output.Templates[name]; text != known[name] {
			if documents[name], err = x.parse(name, text, output.Shortened); err != nil {
				return output, nil, err
			}
			size += doctree.CountValues(documents[name]...)
			if size > limits.DocumentValues.Max {
				return output, nil, limits.DocumentValues
			}
		}
	}
	return output, documents, nil
}

func (x *exploration) parse(name, text string, shortened map[int]bool) ([]*doctree.Node, error) {
	source := filetext.NewSource(name, []byte(separated(text)))
	source.Account = x.chart.tree.Account(x.chart.dir)
	documents, errs := yamljson.ParseYAML(source)
	if len(errs) > 0 {
		if limit, past := errors.AsType[limits.Limit](errs[0]); past {
			return nil, limit
		}
		return nil, refusal{fmt.Sprintf("the output of %s is %v", name, errs[0])}
	}
	if x.outlines[name] == nil {
		x.outlines[name] = newOutline(x.chart.template(name))
	}
	for _, document := range documents {
		x.outlines[name].place(document)
		if len(x.values.unknowns) > 1 {
			unmark(document, x.values.unknowns, shortened)
		}
	}
	return documents, nil
}

// An attempt is one more stand-in, on top of the picks with which it was suggested,
// since the branch in which it matters may be taken only with those.
type attempt struct {
	picks picks
	added choice
}

// learn queues the stand-ins that a rendering is the first to suggest.
func (x *exploration) learn(suggested map[choice][]string, chosen picks) {
	for _, c := range slices.SortedFunc(maps.Keys(suggested), compareChoices) {
		known := x.met[c]
		for _, standIn := range suggested[c] {
			if !slices.Contains(known, standIn) && standIn != chosen[c] {
				next := attempt{maps.Clone(chosen), c}
				next.picks[c], known = standIn, append(known, standIn)
				x.untried = append(x.untried, next)
			}
		}
		x.met[c] = known
	}
}

// start finds stand-ins with which the chart renders, since it may insist on certain values.
func (x *exploration) start(ctx context.Context) error {
	x.met, x.outlines, x.uncertain = map[choice][]string{}, map[string]*outline{}, map[*doctree.Node]*policy.Doubt{}
	var firstErr error
	for x.untried = []attempt{{picks: picks{}}}; len(x.untried) > 0 && x.trials < maxTrials; {
		var err error
		x.base, x.untried = x.untried[0].picks, x.untried[1:]
		if x.first, x.documents, err = x.try(ctx, x.request, x.base, nil); err == nil {
			// What was tried in vain may work on top of these picks.
			earlier := x.met
			x.untried, x.met = nil, map[choice][]string{}
			x.learn(earlier, x.base)
			x.learn(x.first.StandIns, x.base)
			x.switches, x.tried = map[choice][]string{}, map[string]bool{fmt.Sprint(x.base): true}
			x.learnSwitches(x.first.Switches)
			return nil
		}
		if _, refused := errors.AsType[refusal](err); !refused {
			return cmp.Or(firstErr, err)
		}
		firstErr = cmp.Or(firstErr, err)
		x.learn(x.first.StandIns, x.base)
	}
	return firstErr
}

// vary tries the other stand-ins. It returns an unknown whose reach could not be told, if there is one.
func (x *exploration) vary(ctx context.Context) *policy.Doubt {
	x.concealSecrets(ctx, x.base, x.documents)
	varied, allOff := map[int]bool{}, maps.Clone(x.base)
	for i := 0; i < len(x.untried); i++ { // it grows on the way
		next := x.untried[i]
		why := x.values.unknowns[next.added.Unknown]
		if !x.canAfford(ctx, len(x.untried)-i) {
			return why
		}
		if standIn := next.picks[next.added]; x.compare(ctx, next.picks, why) && next.added.Call == "" {
			varied[next.added.Unknown] = true
			if isEmpty(standIn) {
				allOff[next.added] = standIn
			}
		}
	}
	var firstOff *policy.Doubt
	for unknown, why := range x.values.unknowns {
		if _, met := x.met[choice{Unknown: unknown}]; met && !varied[unknown] {
			return why
		}
		if firstOff == nil && allOff[choice{Unknown: unknown}] != "" {
			firstOff = why
		}
	}
	// "if or a b" shows only when both are off.
	if len(allOff) > 1 && firstOff != nil {
		x.compare(ctx, allOff, firstOff)
	}
	return nil
}

// canAfford reports whether some more renderings may fit within the limits. Unless all are made the release
// is opaque, so there is no use in starting on them. The pace so far is only a guess, and gets some slack.
func (x *exploration) canAfford(ctx context.Context, count int) bool {
	const (
		slack        = 1.5
		enoughToTell = 5 // the first may have waited for a process to start
	)
	if x.trials+count > maxTrials || ctx.Err() != nil {
		return false
	}
	deadline, hasDeadline := ctx.Deadline()
	if !hasDeadline || x.trials < enoughToTell {
		return true
	}
	needed := x.spent.Seconds() / float64(x.trials) * float64(count)
	return needed < slack*time.Until(deadline).Seconds()
}

func isEmpty(standIn string) bool {
	return slices.Contains([]string{`""`, "false", "0", "{}"}, standIn)
}

// compare folds one more rendering in, and reports whether the chart rendered.
// A value that it refuses is not one that will be deployed.
func (x *exploration) compare(ctx context.Context, chosen picks, why *policy.Doubt) bool {
	output, changed, err := x.try(ctx, x.request, chosen, x.first.Templates)
	x.learn(output.StandIns, chosen)
	x.learnSwitches(output.Switches)
	x.tried[fmt.Sprint(chosen)] = true
	if err != nil {
		return false
	}
	if len(changed) > 0 {
		x.concealSecrets(ctx, chosen, changed)
	}
	for name, others := range changed {
		matches, added := pairDocuments(x.documents[name], others)
		for i, document := range x.documents[name] {
			if matches[i] != nil {
				markDifferences(document, matches[i], why)
			} else {
				x.uncertain[document] = cmp.Or(x.uncertain[document], why)
			}
		}
		for _, document := range added {
			x.uncertain[document] = why
		}
		x.documents[name] = append(x.documents[name], added...)
	}
	for _, name := range output.Missing {
		if !slices.Contains(x.first.Missing, name) {
			x.first.Missing = append(x.first.Missing, name)
		}
	}
	return true
}

// concealSecrets marks what the secrets reach. If the chart does not render with
// other secrets, that is taken to be everything but the kind of each object.
func (x *exploration) concealSecrets(ctx context.Context, chosen picks, documents map[string][]*doctree.Node) {
	if !x.values.secrets.exist() {
		return
	}
	_, masked, _ := x.try(ctx, x.masked, chosen, nil)
	for name := range documents {
		matches, _ := pairDocuments(documents[name], masked[name])
		for i, document := range documents[name] {
			conceal(document, matches[i], x.values.secrets.title())
			// A kind that we know is no secret, but a template can write a secret in its place.
			known := kinds.InKubernetes(document.Scalar("apiVersion"), document.Scalar("kind"))
			for _, member := range document.Children {
				if known != nil && (member.Key == "kind" || member.Key == "apiVersion" && member.Text == known.APIVersion) {
					member.Sensitive = false
				}
			}
		}
	}
}
