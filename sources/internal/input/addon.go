package input

import (
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// An Addon asks for the workloads of an EKS add-on.
type Addon struct {
	// Context has a namespace only if the add-on is given another than its own.
	Context
	// In is the cluster that gets it.
	In   ClusterRef
	Name policy.Value
	// Version is zero if EKS chooses it.
	Version policy.Value
	// Default is set if it is there only because the cluster is created.
	Default bool
	// Values is its configuration, as a map or as the text of one. It may be nil.
	Values *doctree.Node
	// Role is the IAM role for its service account. It may be nil.
	Role *doctree.Node
	// PodIdentities names each service account that gets a Pod Identity association.
	PodIdentities []*doctree.Node
	// UsualPodIdentity is the setting that gives its own service account one, whatever that is called. It may be nil.
	UsualPodIdentity *doctree.Node
	// At is where the add-on is declared.
	At filetext.Span
}

// DefaultAddons returns the add-ons with pods that a new cluster has. bootstrap is the
// field that turns them off if it has the text off. It may be nil.
func DefaultAddons(uncertain *policy.Doubt, in ClusterRef, bootstrap *doctree.Node, off string, at filetext.Span) []Addon {
	if why := bootstrap.FirstUnknown(); why != nil {
		uncertain = why
	} else if strings.EqualFold(bootstrap.Scalar(), off) {
		return nil
	}
	return []Addon{{Context: Context{Uncertain: uncertain}, In: in, Name: policy.Known("coredns"), Default: true, At: at}}
}

// ChartAddress joins a repository and a chart's name, either of which may be
// empty, into one spelling with no scheme. It returns "" if one of them cannot be used.
func ChartAddress(repository, chart policy.Value) string {
	if !repository.IsKnown() || !chart.IsKnown() {
		return ""
	}
	address := chart.Text
	if repository.Text != "" && !strings.Contains(address, "://") {
		address = strings.TrimRight(repository.Text, "/") + "/" + address
	}
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	return strings.Trim(address, "/")
}
