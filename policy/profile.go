package policy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A Profile is an EKS Fargate profile.
type Profile struct {
	Name      Value
	Selectors []Selector
	// Uncertain is set if the profile may not exist, as with an unknown count.
	Uncertain *Doubt
	// Supposed is set if it is switched off, and is checked as if it were on. Each finding of its cluster has that doubt.
	Supposed *Doubt
	// Scripted is set if only a command makes it. It matches as any other does, but what follows from it has this doubt.
	Scripted *Doubt
	// Address names the profile within its source, such as a Terraform address.
	// It identifies a profile whose name is unknown or changes.
	Address string
	// Settings holds whatever else replaces the profile when it changes, under
	// [SettingRole] and [SettingSubnets]. The text is only ever compared.
	Settings map[string]Value
	// Replaced is set if a plan or preview says that it replaces the profile.
	Replaced bool
	// Status is what the EKS API reported; empty for a declared profile.
	Status string
	// Form is how it is declared, so that advice can be written alike.
	Form   ProfileForm
	Origin Locator
}

// A ProfileForm is a way to declare a profile. The zero value is any other.
type ProfileForm int

// The forms.
const (
	TerraformForm ProfileForm = iota + 1
	EksctlForm
	CloudFormationForm
)

var profileName = regexp.MustCompile(`^([0-9A-Za-z][A-Za-z0-9_-]*)?$`)

// NameFault says why EKS refuses the profile's name, or returns "". It also judges the known prefix of an unknown name.
func (p *Profile) NameFault() string {
	switch name := p.Name; {
	case p.Status != "":
		return "" // EKS has taken it
	case name.Is(""):
		return "its name is empty"
	case strings.HasPrefix(name.Text, "eks-"):
		return `a name may not start with "eks-"`
	case len(name.Text) > 100:
		return "a name has at most 100 characters"
	case !profileName.MatchString(name.Text):
		return "a name has only letters, digits, - and _, and starts with a letter or digit"
	}
	return ""
}

// IsRefused reports whether EKS could never have created the profile.
func (p *Profile) IsRefused() bool {
	lacksNamespace := func(s Selector) bool { return s.Namespace.Is("") && s.Uncertain == nil }
	return p.NameFault() != "" || p.Status == "" && (len(p.Selectors) == 0 || slices.ContainsFunc(p.Selectors, lacksNamespace))
}

// Keys of [Profile.Settings].
const (
	SettingRole    = "pod execution role"
	SettingSubnets = "subnets"
)

// Subject returns FargateProfile/name.
func (p *Profile) Subject() string { return "FargateProfile/" + p.Name.String() }

// LocateName returns the line where the user wrote the profile's name.
func (p *Profile) LocateName() Location { return Locate(cmp.Or(p.Name.Origin, p.Origin)) }

// Unknowns lists what leaves the profile's selectors open. The name is not among them.
func (p *Profile) Unknowns() []*Doubt {
	var found unknowns
	found.add(p.Uncertain)
	for i := range p.Selectors {
		found.add(p.Selectors[i].Unknowns()...)
	}
	return found
}

// A Selector is a namespace pattern and label patterns, all of which must match.
type Selector struct {
	Namespace Value
	Labels    Labels
	// Uncertain is set if the selector stands for any number of selectors of
	// this shape, or none, as with a dynamic block over an unknown.
	Uncertain *Doubt
	Origin    Locator
}

// Unknowns lists what is not known about the selector.
func (s *Selector) Unknowns() []*Doubt {
	var found unknowns
	found.add(s.Uncertain, s.Namespace.Unknown)
	found.add(s.Labels.Unknowns()...)
	return found
}

// Locate returns the line where the user wrote the selector's namespace.
func (s *Selector) Locate() Location { return Locate(cmp.Or(s.Namespace.Origin, s.Origin)) }

// String returns the namespace and then the labels, safe to print.
func (s *Selector) String() string {
	if labels := s.Labels.String(); labels != "" {
		return s.Namespace.String() + " " + labels
	}
	return s.Namespace.String()
}
