package rules

import (
	"cmp"
	"fmt"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/internal/patterns"
)

// A scope is what a rule sees, and where it reports.
type scope struct {
	Options
	inventory *policy.Inventory
	// base is the inventory before a change, or nil.
	base *policy.Inventory

	// cluster and the rest are unset for a check of the inputs as a whole.
	cluster   *policy.Cluster
	workloads []placed
	// added marks the profiles that a change adds.
	added map[*policy.Profile]bool
	indexes
	memos

	rule     *Rule
	findings []Finding
}

// indexes find the things of one cluster.
type indexes struct {
	objects   objectIndex
	services  serviceIndex
	resources *resourceIndex
	sizer     *Sizer
	pins      map[policy.Owner]policy.Value
	// started holds the controllers with a pod that runs on Fargate.
	started map[policy.Owner]bool
}

// memos are filled as rules ask for them.
type memos struct {
	copies map[policy.Owner][]*policy.Workload
	labels *labelIndex
	// pinnedTo names the workloads that have each pin.
	pinnedTo          map[string][]string
	configuredIgnores *ignoreIndex
	misspellings      map[selectorAndValue]string
	search            patterns.Search
	// namesakes holds the profiles by their printed name, and twins the first profile that each is equal to.
	namesakes map[string][]*policy.Profile
	twins     map[*policy.Profile]*policy.Profile
}

// A placed is a workload that has not finished, with the replicas just like it.
type placed struct {
	*policy.Workload
	policy.Placement
	count     int
	silencers string
	// byScript is set for a workload that a change moves from or to a profile which only a command makes.
	byScript *policy.Doubt
}

func newClusterScope(inventory *policy.Inventory, cluster *policy.Cluster, opts Options) *scope {
	s := &scope{Options: opts, inventory: inventory, cluster: cluster, workloads: make([]placed, 0, len(cluster.Workloads))}
	objects := indexObjects(cluster.Objects)
	s.indexes = indexes{
		objects: objects, services: indexServices(cluster, objects), resources: indexResources(cluster),
		sizer: NewSizer(cluster), pins: cluster.PinnedOwners(), started: map[policy.Owner]bool{},
	}
	s.misspellings = map[selectorAndValue]string{}
	for _, w := range cluster.Workloads {
		if w.Finished() {
			continue
		}
		silencers := s.silencersOf(w)
		if last := len(s.workloads) - 1; last >= 0 && areReplicas(s.workloads[last].Workload, w) && s.workloads[last].silencers == silencers {
			s.workloads[last].count++
			if w.Name.Text < s.workloads[last].Name.Text {
				s.workloads[last].Workload = w
			}
			continue
		}
		p := placed{Workload: w, Placement: cluster.Place(w), count: 1, silencers: silencers}
		if p.runsOnFargate() {
			s.started[policy.OwnerOf(w)] = true
		}
		s.workloads = append(s.workloads, p)
	}
	return s
}

func areReplicas(a, b *policy.Workload) bool {
	return a.Pod == b.Pod && a.Observed() && a.Controller.Kind != "" && a.Phase == b.Phase && policy.OwnerOf(a) == policy.OwnerOf(b)
}

func (s *scope) apply(check func(*Rule)) {
	for _, s.rule = range all {
		check(s.rule)
	}
}

func (p *placed) runsOnFargate() bool {
	return p.Observed() && p.Class == policy.OnFargate && p.Phase == "Running"
}

func (p *placed) isBound() bool { return p.IsBound(p.Workload) }

// hasYetToStart reports whether p is bound for Fargate, and not seen to run there already.
func (s *scope) hasYetToStart(p *placed) bool {
	if p.Observed() {
		return p.isBound() && !p.runsOnFargate()
	}
	return p.isBound() && (!p.FromCluster || !s.started[policy.OwnerOf(p.Workload)])
}

// report records a finding of the current rule, at its usual severity unless f has one.
func (s *scope) report(f Finding) {
	f.Rule, f.Severity, f.Count = s.rule.ID, cmp.Or(f.Severity, s.rule.Severity), max(f.Count, 1)
	f.traits |= s.rule.traits &^ (Gap | Healthy) // the rule marks the findings that have those
	if f.At.File != "" && f.At.Line == 0 {
		f.At.Line, f.At.Column = 1, 1 // CI systems need a line even for a whole file
	}
	if s.cluster != nil {
		f.Clusters = []*policy.Cluster{s.cluster}
		for _, profile := range s.cluster.Profiles {
			f.doubt(profile.Supposed)
		}
	}
	if !f.Has(UnknownInput) && f.Severity > Notice {
		f.doubtScript(scriptedCluster(s.cluster))
	}
	s.findings = append(s.findings, f)
}

// reportWorkload records a finding whose Message is the rest of a sentence
// about p. The subject is put in front once its replicas have been counted.
func (s *scope) reportWorkload(p *placed, f Finding) {
	f.Workload, f.Subject, f.Count, f.merging.silencers = p.Workload, p.Subject(), p.count, p.silencers
	if p.Assumed != nil && cmp.Or(f.Severity, s.rule.Severity) == Error && s.turnsOnLabels(p.Workload) {
		f.doubt(described(p.Workload))
	}
	f.doubtScript(cmp.Or(p.byScript, scriptedHits(p.Placement, 1)))
	// A guessed cluster is no doubt of a finding that holds in each, which only merging shows.
	f.doubt(p.Doubts.Find(policy.MayNotExist), p.Doubts.Find(policy.SetAside), p.Doubts.Find(policy.GuessedNamespace))
	if p.Doubts.Has(policy.SetAside) {
		f.Repair = nil
	}
	s.report(f)
}

// reportProfile records a finding whose Message is the rest of a sentence about the profile.
func (s *scope) reportProfile(profile *policy.Profile, f Finding) {
	f.profile, f.Subject = profile, profile.Subject()
	f.merging.profileName, f.merging.profileCause = s.nameOfProfile(profile), f.cause
	f.Message = "profile " + f.merging.profileName + " " + f.Message
	if !profile.Name.IsKnown() {
		f.cause += "\x00" + profile.Address
	}
	f.doubt(policy.Existence(profile.Uncertain))
	f.doubtScript(profile.Scripted)
	s.report(f)
}

// reportOnFargate is reportWorkload for what goes wrong only because the pod is
// on Fargate. It relates the selector, and offers opting out as a second fix.
func (s *scope) reportOnFargate(p *placed, f Finding) {
	if p.IsGap(p.Workload) && p.Phase != "Pending" {
		f.Message += ", once it is recreated on Fargate"
	}
	if run := s.runThatOptsOut(p); run != nil {
		f.doubt(weak...)
		f.Message += ", unless every run keeps it off Fargate as " + who(run.Workload, 1) + " does"
	}
	if !s.cluster.MayHaveOnlyFargate() {
		f.Fix += ", or " + p.optOut()
		if s.rule.Has(keepsPending) && len(f.doubts) == 0 {
			f.Repair = p.optOutRepair()
		}
	}
	f.doubt(described(p.Workload))
	f.Related = append(f.Related, relateSelector(p.Placement)...)
	s.reportWorkload(p, f)
}

// relateSelector returns the place of the selector that takes the pods.
func relateSelector(p policy.Placement) []Place {
	hit := p.Taker()
	if certain := p.Certain(); hit == nil && len(certain) > 0 {
		hit = &certain[0]
	}
	if hit == nil {
		return nil
	}
	return []Place{{hit.Selector.Locate(), fmt.Sprintf("%q selects it", hit.Profile.Name)}}
}
