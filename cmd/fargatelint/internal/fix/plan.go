package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
	"github.com/fargatelint/fargatelint/sources"
)

// A planner turns the findings of a run into fixes, and judges each by the whole repository.
type planner struct {
	Options
	// named is the run as the user narrowed it.
	named *view
	// whole is read only once there is a fix to judge. It is named itself if the run was not narrowed.
	whole *view
}

// views returns each distinct reading, the user's first.
func (p *planner) views() []*view { return slices.Compact([]*view{p.named, p.whole}) }

// plan returns a fix for each distinct change that the findings ask for.
func (p *planner) plan(ctx context.Context) []*Fix {
	fixes := slices.DeleteFunc(p.named.fixes(), func(f *Fix) bool {
		return !p.Existing && !slices.ContainsFunc(f.Findings, func(finding *rules.Finding) bool { return !finding.Existing })
	})
	if !slices.ContainsFunc(fixes, (*Fix).isPossible) {
		return fixes
	}
	if err := p.readWhole(ctx); err != nil {
		for _, f := range fixes {
			f.Refusal = cmp.Or(f.Refusal, "the rest of the repository could not be read: "+err.Error())
		}
		return fixes
	}
	fixes = append(fixes, p.selectorFixes(fixes)...)
	p.refuse(fixes)
	p.markAssumptions(ctx, fixes)
	return fixes
}

func (p *planner) readWhole(ctx context.Context) error {
	switch {
	case p.whole != nil:
	case p.Whole == nil:
		p.whole = p.named
	default:
		result, err := p.named.Under(ctx, *p.Whole)
		if err != nil {
			return err
		}
		p.whole = newView(result)
	}
	return nil
}

// fixes joins the findings that ask for the same edits.
func (v *view) fixes() (fixes []*Fix) {
	var findings []*rules.Finding
	var repairs []*policy.Repair
	for i := range v.Findings {
		switch f := &v.Findings[i]; {
		case f.Repair == nil:
		case f.Workload != nil && f.Workload.FromCluster && f.Repair.Object.Name.Text == f.Workload.Name.Text:
			patch := policy.Patch{At: f.At.Location, Refusal: "it is a dump of a cluster, so change the manifest"}
			fixes = append(fixes, &Fix{Patch: patch, Repair: f.Repair, Unsafe: f.Repair.Unsafe, Findings: []*rules.Finding{f}})
		default:
			findings, repairs = append(findings, f), append(repairs, f.Repair)
		}
	}
	same := map[string]*Fix{}
	for i, patch := range v.Inputs.Patches(repairs) {
		next := &Fix{Patch: patch, Repair: repairs[i]}
		key := v.keyOf(next)
		if same[key] == nil {
			same[key], fixes = next, append(fixes, next)
		}
		f := same[key]
		f.Findings = append(f.Findings, findings[i])
		f.Unsafe = f.Unsafe || repairs[i].Unsafe
		if v.Inputs.Resolve(patch.At.File) == patch.At.File {
			f.At = patch.At // rather than a link to it
		}
	}
	return fixes
}

// keyOf is equal for fixes that make the same edits in one file.
func (v *view) keyOf(f *Fix) string {
	if f.Repair.Target == policy.UnquotedValue && f.isPossible() {
		return fmt.Sprint(v.Inputs.Resolve(f.At.File), f.Edits)
	}
	return fmt.Sprint(v.placeOf(f.At), f.Edits, f.Repair.Summary)
}

// selectorFixes returns those that quote a label in the selectors that use it, for the finding that has the label quoted.
func (p *planner) selectorFixes(fixes []*Fix) (added []*Fix) {
	var repairs []*policy.Repair
	planned := map[string]bool{}
	for _, f := range fixes {
		if f.isPossible() && f.Repair.Target == policy.UnquotedValue {
			repairs, planned[p.whole.keyOf(f)] = append(repairs, f.Repair), true
		}
	}
	selectors := p.whole.Inputs.Selectors(repairs)
	for _, f := range fixes {
		for i, patch := range p.whole.Inputs.Patches(selectors[f.Repair]) {
			next := &Fix{Patch: patch, Repair: selectors[f.Repair][i], Findings: f.Findings}
			if !planned[p.whole.keyOf(next)] {
				added = append(added, next)
			}
		}
	}
	return added
}

// refuse gives a Refusal to each fix whose file must stay as it is, or whose text makes something else too.
func (p *planner) refuse(fixes []*Fix) {
	type file struct {
		draft   *sources.Draft
		refusal string
	}
	files := map[string]file{}
	inWhole := map[string]*Fix{}
	if p.whole != p.named {
		for _, f := range p.whole.fixes() {
			inWhole[p.whole.keyOf(f)] = f
		}
	}
	for _, f := range fixes {
		if !f.isPossible() {
			continue
		}
		name := f.At.File
		if _, isKnown := files[name]; !isKnown {
			refusal := p.refuseFile(name, p.whole.Inputs.Resolve(name))
			draft, err := p.whole.Inputs.Draft(name)
			if err != nil {
				refusal = cmp.Or(refusal, err.Error())
			}
			files[name] = file{draft, refusal}
		}
		f.file = files[name].draft
		f.Refusal = cmp.Or(files[name].refusal, f.refuseShared(p.named.usersOf(f)))
		if users := p.whole.usersOf(f); f.isPossible() && len(users) > len(p.named.usersOf(f)) {
			f.Refusal = cmp.Or(inWhole[p.whole.keyOf(f)], f).refuseShared(users)
		}
	}
}

// refuseShared says why the text must stay as it is for the sake of another that it makes.
func (f *Fix) refuseShared(users []user) string {
	key := func(cluster *policy.Cluster, object policy.Meta) string {
		if cluster.Environment != nil {
			object.Origin = "" // one finding stands for those of all environments
		}
		if f.Repair.Target == policy.ChartValues {
			object.Name.Text = "" // the value is for one of the release's objects
		}
		return user{cluster: cluster, Meta: object}.key()
	}
	asking := map[string]bool{}
	for _, finding := range f.Findings {
		for _, cluster := range finding.Clusters {
			asking[key(cluster, finding.Repair.Object)] = true
		}
	}
	for _, u := range users {
		isOtherPart := f.Repair.Target == policy.ChartValues && u.kind != f.Findings[0].Workload.Kind
		switch {
		case asking[key(u.cluster, u.Meta)] || isOtherPart:
		case u.Origin == f.Repair.Object.Origin && u.Namespace.Text == f.Repair.Object.Namespace.Text && u.Name.Text == f.Repair.Object.Name.Text:
			return fmt.Sprintf("it may also go to cluster %s, where it does not need this change; if not, say so in .fargatelint.yaml", u.cluster.ID)
		default:
			return fmt.Sprintf("it is shared with %s, which does not need this change", u)
		}
	}
	return ""
}

// markAssumptions makes unsafe the fixes that rest on an assumed namespace, or on the default of a Terraform variable.
func (p *planner) markAssumptions(ctx context.Context, fixes []*Fix) {
	// This holds, for each written workload, where it may run if a pipeline overrules the defaults.
	withoutDefaults := sync.OnceValue(func() map[place][]string {
		inputs, err := p.named.Inputs.WithoutDefaults(ctx)
		if err != nil {
			return nil
		}
		return p.named.placesIn(inputs.After)
	})
	asRead := sync.OnceValue(func() map[place][]string { return p.named.placesIn(p.named.Inventory) })
	for _, f := range fixes {
		for _, finding := range f.Findings {
			w := finding.Repair.RestsOn
			if w == nil || f.Unsafe || !f.isPossible() {
				continue
			}
			at := p.named.placeOf(policy.Locate(w.Source))
			open := withoutDefaults()[at]
			restsOnDefault := open == nil || slices.ContainsFunc(open, func(where string) bool { return !slices.Contains(asRead()[at], where) })
			f.Unsafe = restsOnDefault || w.Doubts.Has(policy.GuessedNamespace) && !p.NamespaceIsGiven
		}
	}
}

// placesIn returns where the workloads of an inventory run, by where they are written.
func (v *view) placesIn(inventory *policy.Inventory) map[place][]string {
	all := map[place][]string{}
	for _, cluster := range inventory.Clusters {
		for _, w := range cluster.Workloads {
			at := v.placeOf(policy.Locate(w.Source))
			all[at] = append(all[at], whereItRuns(cluster, w))
		}
	}
	return all
}
