package terraform

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// collect adds the resources that matter, in this instance and below it, to the root.
func (m *instance) collect() {
	if !m.Spend((len(m.module.Variables) + len(m.module.Resources) + len(m.module.Calls)) / 8) {
		return
	}
	m.hideSecrets()
	for _, resource := range m.module.Resources {
		if m.isUpstream() && needOf(resource) == always {
			continue // its own evaluation gives its clusters and workloads
		}
		if m.opts.clustersOnly && !strings.HasSuffix(resource.Labels[0], "_eks_cluster") && !strings.HasSuffix(resource.Labels[0], "_fargate_profile") {
			continue
		}
		m.when(needOf(resource), func() {
			if wanted(resource) == nil {
				m.addCommands(resource)
				return
			}
			for _, rep := range m.instances(resource) {
				m.addResource(resource, rep, wanted(resource))
			}
			if len(m.instances(resource)) == 0 {
				m.addIdleRelease(resource)
			}
		})
	}
	for _, call := range m.module.Calls {
		source := m.source(call)
		s := m.callee(m.site, call, source)
		m.when(m.needOfCall(s, call, source), func() {
			for _, rep := range m.instances(call) {
				if s.module == nil {
					m.when(besideProfile, func() { m.addUnreadModule(call, rep) })
				} else {
					m.child(call, rep).collect()
				}
			}
			if s.module == nil && !s.refused && len(m.instances(call)) > 0 {
				m.addMissing(s, m.prefix+call.Address, describeCall(call, source), m.offerFetch(source, initRemedy))
			}
			if len(m.instances(call)) == 0 {
				m.addIdleCall(call)
			}
		})
	}
}

// hideSecrets evaluates each sensitive variable. That hides its lines, which a finding about another value could show.
func (m *instance) hideSecrets() {
	for _, variable := range m.module.Variables {
		if variable.IsSecret() && !m.opts.clustersOnly {
			m.value(variable)
		}
	}
}

// A need says when a resource or a module has to be evaluated.
type need int

const (
	never need = iota
	besideProfile
	// forNodes is for node groups, which may be in another root than the profiles of their cluster.
	forNodes
	always
)

func needOf(resource *config.Declaration) need {
	switch {
	case wanted(resource) == nil && len(localCommands(resource)) > 0:
		return besideProfile
	case wanted(resource) == nil:
		return never
	case tfresource.MakesNodes(resource.Labels[0]):
		return forNodes
	case tfresource.NeedsProfile(resource.Labels[0]):
		return besideProfile
	}
	return always
}

func (r *root) when(needed need, collect func()) {
	switch needed {
	case always:
		collect()
	case besideProfile:
		r.later = append(r.later, collect)
	case forNodes:
		r.later, r.ofNodes = append(r.later, collect), append(r.ofNodes, collect)
	}
}

// collectContext adds what the providers say, and the subnets, roles and the like if the root has a profile.
// A fault that only a subnet or a role runs into leaves a value unknown, and is no invalid-input: no placement depends on it.
func (m *instance) collectContext() {
	r, problems := m.root, m.Problems
	for _, addProvider := range r.afterwards {
		addProvider()
	}
	r.Resources = slices.DeleteFunc(r.Resources, func(resource input.Resource) bool { return resource.Type == "" })
	switch {
	case r.opts.clustersOnly:
	case hasProfile(r.Root):
		r.collectLater()
		if len(problems) == 0 && !r.lostBlock { // what is malformed may hold a reference
			r.addOrder()
		}
		r.addUpstreams()
		if len(problems) > 0 || r.lostBlock || r.Stopped() {
			r.noteWhatIsLost()
		}
		r.noteFaults(r.Problems[len(problems):])
	default:
		m.addForOtherRoots()
		for i := 0; i < len(r.ofNodes); i++ { // it grows on the way
			r.ofNodes[i]()
		}
	}
	r.Problems = problems
}

func (r *root) collectLater() {
	for i := 0; i < len(r.later); i++ { // it grows on the way
		r.later[i]()
	}
}

func (m *instance) addResource(d *config.Declaration, rep *repetition, names []string) {
	resource := input.Resource{Type: d.Labels[0], Data: d.Type == "data", Address: rep.address, Uncertain: cmp.Or(m.doubt, rep.doubt)}
	var members []lang.Item
	for _, name := range names {
		if m.opts.clustersOnly && (name == "access_config" || name == "compute_config") {
			continue
		}
		if slices.Contains(networkBlocks, name) {
			m.when(besideProfile, func() { m.addMember(resource.Body, d, rep, name) })
			continue
		}
		v := m.member(d.Block, name, rep.scope, rep.address)
		if v == nil {
			continue
		}
		if name == "metadata" && !tfresource.Keeps(resource.Type, m.Node(v, v.At)) {
			return
		}
		isCluster := strings.HasSuffix(m.types[v.Refers], "_eks_cluster")
		if resource.Data && isCluster {
			// It only looks up a cluster that the root has anyway.
			m.lookups[rep.address] = v.Refers
			return
		}
		if name == "cluster_name" && isCluster {
			resource.ClusterAddress = v.Refers
		}
		if name == "data" {
			v = m.parseMapRoles(d, v)
		}
		members = append(members, lang.Member(name, m.prepare(name, v)))
	}
	if resource.Type == "helm_release" {
		resource.Entry = m.entryOf(d, rep)
	}
	// What a published module fills in is placed at the entry.
	block := cmp.Or(m.top, m.place(d.Block))
	resource.Body = m.Node(m.Collect(lang.Object, members), cmp.Or(resource.Entry, block))
	resource.Body.Span = block
	if !m.Stopped() {
		index := len(m.Resources)
		m.Resources = append(m.Resources, resource)
		m.afterwards = append(m.afterwards, func() { m.addProvider(index, d, rep) })
		if tfresource.IsProfile(resource) {
			m.Resources[index].Lifecycle = m.lifecycle(d, rep.address)
		}
		if tfresource.HasOrder(resource) {
			m.ordered = append(m.ordered, orderedResource{m, d, rep.address})
		}
	}
}

// networkBlocks are those of a cluster that matter only beside a profile, as its subnets do.
var networkBlocks = []string{"vpc_config", "kubernetes_network_config"}

// addMember adds to the body of a resource that has been collected. That is nil if the resource was left out.
func (m *instance) addMember(body *doctree.Node, d *config.Declaration, rep *repetition, name string) {
	if v := m.member(d.Block, name, rep.scope, rep.address); v != nil && body != nil {
		body.Children = append(body.Children, m.Node(v, body.Span).Keyed(name))
	}
}

// member evaluates an argument, or the nested blocks of a type. It returns nil if there is neither.
func (m *instance) member(block *config.Block, name string, scope lang.Scope, path string) *lang.Value {
	path += "." + name
	if expression, set := block.Arguments[name]; set {
		if name == "set_sensitive" || name == "set_wo" {
			expression.Hide()
		}
		return m.Eval(expression, scope, path)
	}
	first := slices.IndexFunc(block.Blocks, func(nested *config.Block) bool { return nested.Makes() == name })
	if first < 0 {
		return nil
	}
	// Nothing is computed from this list, so a block that the environment switches on is printed as it is written.
	items, _ := m.nested(block, name, scope, path, m.blockValue)
	list := m.Collect(lang.List, items)
	list.At = block.Blocks[first].At
	return list
}

func (m *instance) blockValue(block *config.Block, scope lang.Scope, path string) *lang.Value {
	names := slices.Collect(maps.Keys(block.Arguments))
	for _, nested := range block.Blocks {
		names = append(names, nested.Makes())
	}
	slices.Sort(names)
	var members []lang.Item
	for _, name := range slices.Compact(names) {
		members = append(members, lang.Member(name, m.member(block, name, scope, path)))
	}
	v := m.Collect(lang.Object, members)
	v.At = block.At
	return v
}

// prepare parses the YAML in an argument here, where its lines and unknowns
// can still be traced, and claims the files that Terraform applies.
func (m *instance) prepare(name string, v *lang.Value) *lang.Value {
	switch name {
	case "data":
		return m.withLines(v)
	case "manifest":
		m.claimObject(v)
		return m.objectWithLines(v)
	case "yaml_body":
		if documents, ok := m.Documents(v); ok && len(documents) > 0 && documents[0].IsMapping() {
			// The provider applies only the first document, so a file with more is still read as a manifest.
			if len(documents) == 1 {
				m.claimObject(documents[0])
			}
			return m.objectWithLines(documents[0])
		}
	case "configuration_values":
		if documents, ok := m.Documents(v); ok && len(documents) > 0 && documents[0].IsMapping() {
			m.claim(documents[0])
			return documents[0]
		}
	case "values":
		if !v.IsSequence() || v.Nullable {
			break
		}
		items := v.Items()
		for i, item := range items {
			if documents, ok := m.Documents(item.Value); ok && len(documents) > 0 && documents[0].IsMapping() {
				items[i].Value = documents[0]
				m.claim(documents[0])
			}
		}
		values := m.Collect(lang.List, items)
		values.At = v.At
		return values
	case "assume_role_policy", "assume_role_policy_document", "policy", "policy_document":
		return m.parsePolicy(v)
	case "inline_policy":
		return m.parseInlinePolicies(v)
	case "chart", "repository":
		if v.Kind == lang.String && lang.IsAbsolute(v.Text) {
			v = v.Copy()
			v.Text = "./" + m.Relative(m.Dir, m.TreeName(m.Dir, v.Text))
		}
	}
	return v
}

// claimObject claims the file that says what kind of object this is. A file
// that only gives it a name or a label is still an input of its own.
func (r *root) claimObject(object *lang.Value) {
	if kind := r.Attribute(object, "kind"); kind != nil && kind.Kind == lang.String {
		r.claim(kind)
	}
}

func (r *root) claim(v *lang.Value) {
	for _, file := range v.Files {
		r.claims[file.File] = true
	}
}
