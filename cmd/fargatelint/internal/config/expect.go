package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy/rules"
)

// An Expectation says where a team wants some workloads to run.
type Expectation struct {
	Subject string            `yaml:"subject"`
	Labels  map[string]string `yaml:"labels"`
	Cluster string            `yaml:"cluster"`
	RunsOn  RunsOn            `yaml:"runs-on"`
	Profile string            `yaml:"profile"`
	Reason  string            `yaml:"reason"`
}

// RunsOn is "fargate" or "nodes".
type RunsOn string

const onNodes RunsOn = "nodes"

// UnmarshalText refuses any other.
func (r *RunsOn) UnmarshalText(text []byte) error {
	*r = RunsOn(text)
	if *r != "fargate" && *r != onNodes {
		return fmt.Errorf("runs-on has to be fargate or nodes, not %q", text)
	}
	return nil
}

func (f *File) checkExpectations() error {
	for i, e := range f.Expect {
		entry := find(f.root, "expect", strconv.Itoa(i))
		switch {
		case e.RunsOn == "" && e.Profile == "":
			return f.errorAt(entry, `an entry of expect needs the key "runs-on" or "profile"`)
		case e.RunsOn == onNodes && e.Profile != "":
			return f.errorAt(find(entry, "profile"), "what runs on nodes has no profile")
		case e.Subject != "" && strings.Count(e.Subject, "/") != 2 && !strings.Contains(e.Subject, "*"):
			return f.errorAt(find(entry, "subject"), `subject has to be a glob for Kind/namespace/name, such as "*/%s/*"`, e.Subject)
		}
	}
	return nil
}

func (f *File) expectations() (all []rules.Expectation) {
	for i, e := range f.Expect {
		all = append(all, rules.Expectation{
			Subject: e.Subject, Labels: e.Labels, Cluster: e.Cluster,
			OnFargate: e.RunsOn != onNodes, Profile: e.Profile, Reason: e.Reason, Origin: f.Locate("expect", strconv.Itoa(i)),
		})
	}
	return all
}

// droppedExpectations returns those that a change removes or weakens.
func droppedExpectations(before, after *File) (dropped []rules.Place) {
	now := after.expectations()
	for _, was := range before.expectations() {
		if !slices.ContainsFunc(now, func(is rules.Expectation) bool { return is.Implies(was) }) {
			dropped = append(dropped, rules.Place{Location: after.Locate("expect"), Message: "removes or weakens the expectation that " + was.String()})
		}
	}
	return dropped
}
