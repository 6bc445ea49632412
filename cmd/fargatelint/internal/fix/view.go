package fix

import (
	"strings"
	"sync"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/engine"
	"github.com/fargatelint/fargatelint/policy"
)

// A view is one reading of the repository: as the user narrowed it, or whole.
type view struct {
	*engine.Result
	// users returns what each written object makes, by way of overlays, modules, for_each, environments and links.
	users func() map[place][]user
	// placements returns where each workload runs, by [user.key].
	placements func() map[string]placement
}

func newView(result *engine.Result) *view {
	v := &view{Result: result}
	v.users, v.placements = sync.OnceValue(v.findUsers), sync.OnceValue(v.findPlacements)
	return v
}

// A place is where an object is written. It is the same through any link to the file.
type place struct {
	file         string
	line, column int
}

func (v *view) placeOf(at policy.Location) place {
	return place{v.Inputs.Resolve(at.File), at.Line, at.Column}
}

func (v *view) usersOf(f *Fix) []user { return v.users()[v.placeOf(f.At)] }

func (v *view) findUsers() map[place][]user {
	users := map[place][]user{}
	for _, cluster := range v.Inventory.Clusters {
		for _, w := range cluster.Workloads {
			if !w.FromCluster {
				at := v.placeOf(policy.Locate(w.Source))
				users[at] = append(users[at], userOf(cluster, w))
			}
		}
		for _, object := range cluster.Objects {
			at := v.placeOf(policy.Locate(object.Source))
			users[at] = append(users[at], user{cluster, object.Meta, object.Kind})
		}
	}
	return users
}

// A placement is where a workload runs, whether or not it says so itself.
type placement struct {
	user
	// profiles has a line for each of its twins.
	profiles string
}

func (v *view) findPlacements() map[string]placement {
	all := map[string]placement{}
	for _, cluster := range v.Inventory.Clusters {
		for _, w := range cluster.Workloads {
			if !w.FromCluster {
				u := userOf(cluster, w)
				all[u.key()] = placement{u, all[u.key()].profiles + whereItRuns(cluster, w) + "\n"}
			}
		}
	}
	return all
}

func whereItRuns(cluster *policy.Cluster, w *policy.Workload) string {
	p := cluster.Place(w)
	if name, known := p.ProfileName(); known && p.IsBound(w) {
		return "profile " + name.Text
	}
	return p.Class.String()
}

// A user is a workload or an object in one cluster.
type user struct {
	cluster *policy.Cluster
	policy.Meta
	kind string
}

func userOf(cluster *policy.Cluster, w *policy.Workload) user {
	return user{cluster, policy.Meta{Name: w.Name, Namespace: w.Namespace, Origin: w.Origin}, w.Kind}
}

// key is the same before and after an edit.
func (u user) key() string {
	return strings.Join([]string{u.cluster.ID, u.Origin, u.kind, u.Namespace.Text, u.Name.Text}, "\x00")
}

func (u user) String() string {
	name := u.kind + " " + strings.TrimPrefix(u.Namespace.String()+"/"+u.Name.String(), "/")
	if u.Origin != "" && u.Origin != "." {
		name += " (" + u.Origin + ")"
	}
	if u.cluster.IsNamed() {
		name += " in cluster " + u.cluster.ID
	}
	return name
}
