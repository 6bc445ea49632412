package commands

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// ProfilesRemedy is the way to check against profiles that a script makes in a way that cannot be followed.
const ProfilesRemedy = "read the profiles from AWS: fargatelint check . --eks-cluster NAME"

func (c *command) createWithEksctl() {
	what := c.operand(1)
	if what == "nodegroup" || what == "ng" {
		c.addNodes(c.last("-c", "--cluster"))
	}
	if what != "cluster" && what != "fargateprofile" {
		return
	}
	c.title += " " + what
	switch {
	case c.has("-f", "--config-file"):
		c.createFromConfig(what == "fargateprofile")
	case what == "cluster":
		c.createCluster()
	default:
		c.createProfile()
	}
}

// newCluster returns the cluster of a command. One whose name has holes is the same as another with the same holes.
func (c *command) newCluster(name string) input.Cluster {
	cluster := input.Cluster{Name: c.value(name), Ref: name, IsScripted: true}
	if region := c.last("-r", "--region"); c.Why(region) == nil {
		cluster.Region = region
	}
	return cluster
}

// nameOperand returns the name that eksctl takes in place of --name.
func (c *command) nameOperand() string {
	if slices.ContainsFunc(c.flags, func(f flag) bool { return len(f.more) > 0 && f.more[0] == c.operand(2) }) {
		return "" // it is the value of a flag that we do not know
	}
	return c.operand(2)
}

func (c *command) createCluster() {
	name := cmp.Or(c.last("-n", "--name"), c.nameOperand(), c.Hole("the name that eksctl generates", c.At))
	c.switchTo(name)
	cluster := c.newCluster(name)
	// Other commands may add nodes, and this one may never be run, so it never shows that there are none.
	cluster.Creates, cluster.Nodes = true, policy.Nodes{Kind: policy.SomeNodes, Declared: c.At}
	if c.isOn("--fargate") {
		selectors := []policy.Selector{{Namespace: c.value("default"), Origin: c.At}, {Namespace: c.value("kube-system"), Origin: c.At}}
		cluster.Profiles = []*policy.Profile{c.newProfile("fp-default", selectors)}
	}
	c.Found.Clusters = append(c.Found.Clusters, cluster)
}

// addNodes records that the command gives nodes to the cluster of a name, which may be empty.
func (c *command) addNodes(cluster string) {
	c.Found.NodeSigns = append(c.Found.NodeSigns, input.NodeSign{Kind: input.NodeGroupSign, In: input.ClusterRef{Name: c.value(cluster)}})
}

func (c *command) createProfile() {
	name := cmp.Or(c.last("--name"), c.nameOperand(), "fp-"+c.Hole("the name that eksctl generates", c.At))
	labels := &doctree.Node{Kind: doctree.Map, Span: c.At}
	for _, pair := range c.list("-l", "--labels") {
		key, value, _ := strings.Cut(pair, "=")
		labels = labels.With(doctree.NewString(value, c.At), key)
	}
	selector := labels.Keyed("labels")
	selector = &doctree.Node{Kind: doctree.Map, Span: c.At, Children: []*doctree.Node{selector}}
	selector = selector.With(doctree.NewString(c.last("--namespace"), c.At), "namespace")
	selectors := &doctree.Node{Kind: doctree.List, Span: c.At, Children: []*doctree.Node{selector}}
	if slices.ContainsFunc(c.operands[2:], func(word string) bool { return word != name }) {
		selectors = nil // that word may hold labels
	}
	c.addProfile(c.last("-c", "--cluster"), name, selectors)
}

// createFromConfig says so if a ClusterConfig may have profiles, and is not a file that is read by itself.
func (c *command) createFromConfig(isForProfiles bool) {
	c.switchTo("")
	file := c.last("-f", "--config-file")
	for call := c.Call; call != nil && file == "-"; call = call.Piped {
		if len(call.Words) == 2 && call.Words[0] == "cat" {
			file = call.Words[1]
		}
		file = cmp.Or(call.InputFile, file)
	}
	isInTree := len(c.Find(c.Dir, file, c.IsFile)) > 0
	if !isInTree && (isForProfiles || bytes.Contains(c.At.Source.Text, []byte("fargateProfiles"))) {
		c.addUnread("", "its configuration is not a file of the repository")
	}
}

func (c *command) createWithAWS() {
	c.title = "aws eks create-fargate-profile"
	if c.has("--generate-cli-skeleton") {
		return
	}
	request := c.document(c.last("--cli-input-json", "--cli-input-yaml"))
	selectors := request.Get("selectors")
	for _, f := range c.flags {
		if f.name == "--selectors" {
			selectors = c.selectorsOf(slices.DeleteFunc(append([]string{f.value}, f.more...), func(word string) bool { return word == "" }))
		}
	}
	name := cmp.Or(c.last("--fargate-profile-name"), request.Scalar("fargateProfileName"), c.Hole("the profile's name", c.At))
	c.addProfile(cmp.Or(c.last("--cluster-name"), request.Scalar("clusterName")), name, selectors)
}

// shorthandWord is a key or a value in the AWS CLI's shorthand, which is JSON but for its quotes and its "=".
var shorthandWord = lazy.Regexp(`[^{},=]+`)

// selectorsOf returns the list that the words after --selectors give, or nil.
func (c *command) selectorsOf(words []string) *doctree.Node {
	if len(words) == 1 && (strings.HasPrefix(strings.TrimSpace(words[0]), "[") || strings.HasPrefix(words[0], "file://")) {
		return c.document(words[0])
	}
	var items []string
	for _, word := range words {
		if !strings.HasPrefix(word, "{") {
			word = shorthandWord().ReplaceAllStringFunc(word, func(bare string) string { return strconv.Quote(strings.Trim(bare, `"' `)) })
			word = "{" + strings.ReplaceAll(word, "=", ": ") + "}"
		}
		items = append(items, word)
	}
	return c.document("[" + strings.Join(items, ",") + "]")
}

// document returns the JSON or YAML in an argument of the AWS CLI, or in the file that it names. It is nil if that cannot be read.
func (c *command) document(argument string) *doctree.Node {
	if written, isFile := strings.CutPrefix(argument, "file://"); isFile {
		found := c.Find(c.Dir, written, c.IsFile)
		if len(found) != 1 || c.Why(written) != nil {
			return nil
		}
		return yamljson.FirstDocument(c.Tree, found[0])
	}
	documents, errs := yamljson.ParseYAML(c.At.Holds([]byte(argument)))
	if len(errs) > 0 || len(documents) != 1 {
		return nil
	}
	documents[0].Walk(func(n *doctree.Node) { n.Span = c.At })
	return documents[0]
}

// addProfile adds a profile if all of its selectors are known. Their texts may have holes.
func (c *command) addProfile(clusterName, name string, written *doctree.Node) {
	written = doctree.Placeholders(written)
	c.Fill(written)
	var faults input.Result
	selectors := faults.Selectors(written, input.SelectorKeys{Namespace: "namespace", Labels: "labels"})
	lacksNamespace := slices.ContainsFunc(selectors, func(s policy.Selector) bool { return s.Namespace.Is("") })
	if len(selectors) == 0 || lacksNamespace || len(faults.Problems) > 0 || written.FirstUnknown() != nil {
		c.addUnread(clusterName, "its selectors are known only when it runs")
		return
	}
	cluster := c.newCluster(clusterName)
	cluster.Profiles = []*policy.Profile{c.newProfile(name, selectors)}
	c.Found.Clusters = append(c.Found.Clusters, cluster)
}

func (c *command) newProfile(name string, selectors []policy.Selector) *policy.Profile {
	file := c.At.Source.File
	profile := &policy.Profile{
		Name: c.value(name), Selectors: selectors, Origin: c.At,
		Scripted: &policy.Doubt{Kind: policy.Unproven, Ref: file, Cause: "if the profiles are as " + file + " makes them", Origin: c.At},
	}
	profile.Address = profile.Name.String()
	if !profile.Name.IsKnown() {
		profile.Address += " for " + selectors[0].String()
	}
	return profile
}

func (c *command) addUnread(clusterName, reason string) {
	cluster := c.newCluster(clusterName)
	cluster.MoreProfiles = []*policy.Doubt{c.notFollowed(policy.NotEvaluated, reason, ProfilesRemedy)}
	c.Found.Clusters = append(c.Found.Clusters, cluster)
}
