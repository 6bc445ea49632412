package rules

// A Trait says what kind of finding a rule gives, so that no caller has to know it by its id.
type Trait uint16

// The traits.
const (
	// Gap marks pods that exist, and are not where the profiles say.
	Gap Trait = 1 << iota
	// Healthy marks a notice that only says where a workload will run.
	Healthy
	// MalformedInput marks an input that could not be read, and UnknownInput one that could not be worked out.
	MalformedInput
	UnknownInput
	// NeedsEveryPod marks a finding that holds only if no pod was left out of the inputs.
	NeedsEveryPod
	// Outage marks a remote source that stayed unreachable, and that could make profiles or put pods on Fargate.
	Outage

	// needsDrift marks a rule that compares declared profiles with live ones.
	needsDrift
	// onEitherSide lets a comment on the first related place silence the finding too.
	onEitherSide
	// keepsPending marks a rule that finds why Fargate refuses a workload. It is listed before pending-pod.
	keepsPending
	// alwaysNew marks a finding that the base cannot excuse, although it may have one like it.
	alwaysNew
	// ofOneProfile marks a rule whose findings are each a profile's own, even where one line makes several profiles.
	ofOneProfile
	// saysWhoLoses marks the rule that speaks for a set of equal profiles.
	saysWhoLoses
	// isPendingNow marks a finding whose pod the scheduler has refused already.
	isPendingNow
)

// Has reports whether some findings of the rule have any of the traits.
func (r Rule) Has(traits Trait) bool { return r.traits&traits != 0 }

// Has reports whether the finding has any of the traits.
func (f *Finding) Has(traits Trait) bool { return f.traits&traits != 0 }
