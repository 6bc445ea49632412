package policy

import "slices"

// fargateNodeLabels are all the labels of a Fargate node. An empty value varies.
var fargateNodeLabels = map[string]string{
	ComputeType:                                "fargate",
	"kubernetes.io/os":                         "linux",
	"beta.kubernetes.io/os":                    "linux",
	"kubernetes.io/arch":                       "amd64",
	"beta.kubernetes.io/arch":                  "amd64",
	"kubernetes.io/hostname":                   "",
	"topology.kubernetes.io/region":            "",
	"topology.kubernetes.io/zone":              "",
	"failure-domain.beta.kubernetes.io/region": "",
	"failure-domain.beta.kubernetes.io/zone":   "",
}

// FitsFargateNode reports whether the pod's node selector and required affinity
// admit a Fargate node. If they do not, it returns a requirement that is to blame.
func (p *Pod) FitsFargateNode() (Match, *NodeRequirement) {
	fits, blamed := meetsAll(p.NodeSelector)
	if fits == No || len(p.NodeAffinity) == 0 {
		return min(fits, unless(p.UnknownNodes)), blamed
	}
	best := No
	for _, term := range slices.Backward(p.NodeAffinity) {
		var match Match
		match, blamed = meetsAll(term)
		best = max(best, match)
	}
	return min(fits, best, unless(p.UnknownNodes)), blamed
}

func meetsAll(requirements []NodeRequirement) (Match, *NodeRequirement) {
	result := Yes
	for i := range requirements {
		result = min(result, requirements[i].metByFargate())
		if result == No {
			return No, &requirements[i]
		}
	}
	return result, nil
}

func (r *NodeRequirement) metByFargate() Match {
	if !r.Key.IsKnown() {
		return Maybe
	}
	text, present := fargateNodeLabels[r.Key.Text]
	exists, listed := No, No
	if present {
		exists = Yes
		label := Known(text)
		if text == "" {
			label.Unknown = &Doubt{}
		}
		for _, value := range r.Values {
			listed = max(listed, Equal(label, value))
		}
	}
	switch r.Operator {
	case "In":
		return listed
	case "NotIn":
		return Yes - listed
	case "Exists":
		return exists
	case "DoesNotExist":
		return Yes - exists
	case "Gt", "Lt":
		return No // no label of a Fargate node is a number
	}
	return Maybe
}
