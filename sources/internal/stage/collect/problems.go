package collect

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/stage/assign"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
)

// addProblems adds what is malformed in a part. A Terraform root has settled which of its own bear on Fargate.
func (c *collector) addProblems(d *assign.Deployment, matters bool) {
	isFirstPart := len(d.Unit.Parts) > 0 && d.Part == d.Unit.Parts[0]
	if isFirstPart {
		hasOnlyFargate := slices.ContainsFunc(d.Clusters, func(owner *group.Cluster) bool { return owner.HasOnlyFargate() })
		for _, problem := range d.Unit.RootProblems {
			if hasOnlyFargate || problem.Kind == policy.FetchFailed {
				problem.Unrelated = policy.No
			}
			c.addProblem(problem)
		}
	}
	for _, problem := range d.Problems {
		if problem.Kind == policy.PastLimit || problem.Kind == policy.FetchFailed {
			problem.Unrelated = policy.No // what it holds is not known
		} else if !matters {
			problem.Unrelated = policy.Yes
		}
		c.addProblem(problem)
	}
	if matters {
		c.unparsed = append(c.unparsed, d.Unparsed...)
	}
}

func (c *collector) addProblem(problem policy.Problem) {
	at := policy.Locate(problem.Origin)
	key := [2]string{problem.Message, at.String()}
	if i, seen := c.problems[key]; seen {
		kept := &c.inventory.Problems[i]
		kept.Unrelated = min(kept.Unrelated, problem.Unrelated)
		return
	}
	problem.Digest = c.Tree.Digest(at.File)
	c.problems[key] = len(c.inventory.Problems)
	c.inventory.Problems = append(c.inventory.Problems, problem)
}

// relateUnparsed makes a malformed file count if Argo CD or Flux deploys its folder, wherever the file itself seems to go.
func (c *collector) relateUnparsed() {
	deployed := workspace.SetOf(c.unparsed)
	for i, problem := range c.inventory.Problems {
		if deployed[policy.Locate(problem.Origin).File] {
			c.inventory.Problems[i].Unrelated = policy.No
		}
	}
}
