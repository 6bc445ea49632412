package assign

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
	"github.com/fargatelint/fargatelint/sources/internal/stage/environment"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// A tutorial has many lessons, and a library has examples. Each is a project of its own,
// whose workloads are not meant for the cluster of another, however near that lies.
var (
	sampleDir      = lazy.Regexp(`(?i)^(examples?|samples?|tests|testdata|fixtures|docs|e2e|hack|deprecated|archived?)$`)
	collectionDir  = lazy.Regexp(`(?i)^(lessons|labs|chapters|tutorials|exercises|examples|samples|demos|patterns|workshops)$`)
	lessonDir      = lazy.Regexp(`(?i)^(lesson|lab|chapter|ch|tutorial|exercise|example|sample|demo|day|week|episode|part|section|module)[-_ .]?(\d|[a-z]$)`)
	appsDir        = lazy.Regexp(`(?i)^(apps|applications|services|namespaces|k8s|kubernetes|manifests|charts|deploy)$`)
	otherCloudPath = lazy.Regexp(`(?i)(^|[^a-z])(azure|aks|gcp|gke|google|digitalocean|linode|oracle|oci|scaleway|civo)([^a-z]|$)`)
	awsDir         = lazy.Regexp(`(?i)(^|[^a-z])(aws|eks|fargate)([^a-z]|$)`)
	numberedDir    = lazy.Regexp(`^\d+(\D|$)`)
)

// projects knows what it takes to tell them apart. The zero value takes all to be one project.
type projects struct {
	// named holds the paths that the user named, who thereby says that they belong together.
	named map[string]bool
	// withWorkloads holds the directories that have workloads in or under them, besides those of a cluster's own root.
	withWorkloads map[string]bool
	// withEnvironments holds those that have one such as "prod" in them, beside which "test" is an environment too.
	withEnvironments map[string]bool
	// withOtherCloud holds those that have a cluster of another cloud under them.
	withOtherCloud map[string]bool
	// services holds, for each directory, the folders in it that are named for their workloads.
	services map[string]map[string]bool
	// samples holds the answers of [projects.isSample], since many units share a folder.
	samples map[string]bool
}

func findProjects(g *group.Grouping) (found projects) {
	if g.Options.GivesProfiles() {
		return found
	}
	declares := map[*read.Unit]bool{}
	for _, c := range g.Clusters {
		for _, u := range c.Units {
			declares[u] = true
		}
	}
	found = projects{named: g.Options.Paths, withWorkloads: map[string]bool{}, withEnvironments: map[string]bool{}, withOtherCloud: map[string]bool{}, services: map[string]map[string]bool{}, samples: map[string]bool{}}
	for _, c := range g.Foreign {
		for dir := c.Units[0].Dir(); !found.withOtherCloud[dir]; dir = path.Dir(dir) {
			found.withOtherCloud[dir] = true
		}
	}
	seen := map[string]bool{}
	for _, u := range g.Scopes[len(g.Scopes)-1].Units {
		found.noteServices(u)
		for dir := u.Dir(); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			if environment.IsDeployed(dir) {
				found.withEnvironments[path.Dir(dir)] = true
			}
		}
		if !declares[u] && slices.ContainsFunc(u.Parts, func(p *read.Part) bool { return len(p.Workloads) > 0 }) {
			for dir := u.Dir(); !found.withWorkloads[dir]; dir = path.Dir(dir) {
				found.withWorkloads[dir] = true
			}
		}
	}
	return found
}

// setAside doubts what lies in another project than its clusters. The doubt refers to the top folder of that project.
func (p projects) setAside(dir, shared string, owners []*group.Cluster) *policy.Doubt {
	if !p.isApart(dir, shared, owners) {
		return nil
	}
	dirs := p.between(dir, shared)
	top := dirs[len(dirs)-1]
	for _, above := range dirs {
		if p.isSample(above) {
			top = above
		}
	}
	return &policy.Doubt{
		Kind: policy.SetAside, Ref: top,
		Cause:  top + " is set aside as an example or another project",
		Remedy: "name it among the paths if it is deployed, or else leave it out with exclude",
		Origin: policy.Location{File: top},
	}
}

// isApart reports whether dir lies in another project than the clusters with which it shares the directory shared.
func (p projects) isApart(dir, shared string, owners []*group.Cluster) bool {
	if p.named == nil || shared == "" {
		return false
	}
	isOutsideSamples := func(c *group.Cluster) bool {
		return slices.ContainsFunc(c.Units, func(u *read.Unit) bool { return !slices.ContainsFunc(p.between(u.Dir(), shared), p.isSample) })
	}
	dirs := p.between(dir, shared)
	switch {
	case slices.ContainsFunc(dirs, p.isSample), len(dirs) > 0 && len(owners) > 0 && !slices.ContainsFunc(owners, isOutsideSamples):
		return true
	case slices.ContainsFunc(dirs, func(dir string) bool { return p.withOtherCloud[dir] }):
		return !slices.ContainsFunc(dirs, func(dir string) bool { return awsDir().MatchString(path.Base(dir)) })
	case len(dirs) > 0 && path.Dir(dirs[len(dirs)-1]) == shared:
		return p.isOtherLesson(dirs[len(dirs)-1], owners)
	}
	return false
}

// between returns dir and those above it, up to one that is shared or named.
func (p projects) between(dir, shared string) (dirs []string) {
	for ; dir != shared && dir != path.Dir(dir) && !p.named[dir]; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// isSample goes by a folder's name, unless the structure says otherwise. A folder that is named
// for its workload, as a folder beside it is, is a service: services/archive, beside services/orders.
func (p projects) isSample(dir string) bool {
	if isSample, isKnown := p.samples[dir]; isKnown {
		return isSample
	}
	parent := path.Dir(dir)
	isEnvironment := p.withEnvironments[parent] || slices.Contains([]string{"overlays", "envs", "env", "environments", "clusters"}, path.Base(parent))
	isService := p.services[parent][dir] && (len(p.services[parent]) > 1 || appsDir().MatchString(path.Base(parent)))
	p.samples[dir] = !isService && (sampleDir().MatchString(path.Base(dir)) || path.Base(dir) == "test" && !isEnvironment)
	return p.samples[dir]
}

// noteServices records each folder above a unit that is named for one of its workloads, or for the namespace of one.
func (p projects) noteServices(u *read.Unit) {
	for dir := u.Dir(); dir != path.Dir(dir); dir = path.Dir(dir) {
		name := path.Base(dir)
		isNamesake := func(w *policy.Workload) bool { return strings.HasPrefix(w.Name.Text, name) || w.Namespace.Is(name) }
		if !slices.ContainsFunc(u.Parts, func(part *read.Part) bool { return slices.ContainsFunc(part.Workloads, isNamesake) }) {
			continue
		}
		if p.services[path.Dir(dir)] == nil {
			p.services[path.Dir(dir)] = map[string]bool{}
		}
		p.services[path.Dir(dir)][dir] = true
	}
}

// isOtherLesson reports whether dir is one of a series of directories, in which a cluster comes with workloads of its own.
// Where none does, the series may be the steps of one project, as "1-cluster" and "2-app" are.
func (p projects) isOtherLesson(dir string, owners []*group.Cluster) bool {
	parent := path.Dir(dir)
	isInCollection := collectionDir().MatchString(path.Base(parent))
	if !isInCollection && !lessonDir().MatchString(path.Base(dir)) && !numberedDir().MatchString(path.Base(dir)) {
		return false
	}
	siblings, isWhole := map[string]bool{}, false
	for _, c := range owners {
		for _, u := range c.Units {
			sibling := u.Dir()
			for path.Dir(sibling) != parent && sibling != path.Dir(sibling) {
				sibling = path.Dir(sibling)
			}
			if u.Dir() == parent {
				return false // a cluster above the series is for all of it
			} else if path.Dir(sibling) == parent {
				siblings[path.Base(sibling)], isWhole = true, isWhole || p.withWorkloads[sibling]
			}
		}
	}
	alike := func(pattern *regexp.Regexp) (count int) {
		for sibling := range siblings {
			if pattern.MatchString(sibling) && pattern.MatchString(path.Base(dir)) {
				count++
			}
		}
		return count
	}
	return isWhole && (isInCollection || alike(lessonDir()) > 0 || alike(numberedDir()) > 1)
}
