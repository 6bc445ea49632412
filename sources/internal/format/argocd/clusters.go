package argocd

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

const (
	secretType  = "argocd.argoproj.io/secret-type"
	localName   = "in-cluster"
	localServer = "https://kubernetes.default.svc"
)

// A cluster is what may be shown of a cluster's Secret. It has no place, so no line of the Secret is ever printed.
type cluster struct {
	name, server, project string
	// eksName is the name that Argo CD gives AWS when it logs in, or empty.
	eksName             string
	labels, annotations map[string]string
}

// readClusters returns the clusters whose Secrets are in the repository.
func (s *set) readClusters() (clusters []cluster) {
	if s.filesWith == nil {
		return nil
	}
	for _, name := range s.filesWith(secretType) {
		source, err := s.tree.Source(name)
		if err != nil {
			continue
		}
		documents, _ := yamljson.ParseYAML(source) // a fault is reported when the file is read by itself
		for _, secret := range documents {
			if secret.Scalar("kind") == "Secret" && secret.Scalar("metadata", "labels", secretType) == "cluster" {
				clusters = append(clusters, readCluster(secret))
			}
		}
	}
	return clusters
}

func readCluster(secret *doctree.Node) cluster {
	field := func(key string) string {
		if secret.Get("sops") != nil {
			return unevaluated
		}
		decoded, err := base64.StdEncoding.DecodeString(secret.Scalar("data", key))
		if err != nil {
			decoded = []byte(unevaluated)
		}
		return strings.TrimSpace(cmp.Or(secret.Scalar("stringData", key), string(decoded)))
	}
	var config struct {
		AWS struct {
			ClusterName string `json:"clusterName"`
		} `json:"awsAuthConfig"`
	}
	_ = json.Unmarshal([]byte(field("config")), &config) // without it, the cluster goes by its name in Argo CD
	texts := func(key string) map[string]string {
		members := map[string]string{}
		for _, member := range secret.Get("metadata", key).Items() {
			members[member.Key] = printable(member.Text)
			// kubectl keeps the whole Secret in an annotation.
			isCopy := strings.HasSuffix(member.Key, "last-applied-configuration")
			if key == "annotations" && (isCopy || filetext.IsSecret(member.Key, member.Text)) {
				members[member.Key] = unevaluated
			}
		}
		return members
	}
	return cluster{
		name: printable(field("name")), server: printable(field("server")), project: printable(field("project")),
		eksName: printable(config.AWS.ClusterName), labels: texts("labels"), annotations: texts("annotations"),
	}
}

func printable(text string) string {
	if doctree.HasPlaceholder(text) {
		return unevaluated
	}
	return remote.Redact(text)
}

// clusters gives the parameters of each cluster that a generator selects. If the repository
// has none of those, they are registered in another way, and one entry stands for them all.
func (s *set) clusters(generator *doctree.Node) (all []parameters) {
	if s.registered == nil {
		s.registered = append([]cluster{}, s.readClusters()...)
	}
	selector := generator.Get("selector")
	for _, c := range s.registered {
		if !s.spend(size(generator)+len(c.labels)+len(c.annotations), generator) {
			return nil
		}
		labels := newParameters()
		for key, text := range c.labels {
			labels.add(key, doctree.NewString(text, generator.Span))
		}
		if match := labels.match(selector); match != policy.No {
			given := c.parameters(generator)
			given.uncertain = match == policy.Maybe
			all = append(all, given)
		}
	}
	if len(all) == 0 || generator.Scalar("flatList") == "true" {
		given := cluster{name: unevaluated, server: unevaluated, project: unevaluated}.parameters(generator)
		given.open = true
		return []parameters{given}
	}
	// Argo CD's own cluster needs no Secret, and so has no labels to be selected by.
	if isZero(selector) && !slices.ContainsFunc(s.registered, func(c cluster) bool { return c.server == localServer }) {
		all = append(all, cluster{name: localName, server: localServer}.parameters(generator))
	}
	return all
}

func (c cluster) parameters(generator *doctree.Node) parameters {
	given := newParameters()
	add := func(name, text string) { given.add(name, doctree.NewString(text, generator.Span)) }
	add("name", c.name)
	add("server", c.server)
	add("project", c.project)
	add("nameNormalized", unevaluated)
	if isEvaluated(c.name) {
		add("nameNormalized", normalized(c.name))
	}
	for key, text := range c.labels {
		add("metadata.labels."+key, text)
	}
	for key, text := range c.annotations {
		add("metadata.annotations."+key, text)
	}
	given.add("values", given.fill(generator.Get("values")))
	return given
}

// withClusterName returns an Application whose destination is called as EKS calls it, if a Secret tells.
// A server's address holds no name, and would fit every cluster of its region.
func (s *set) withClusterName(object *doctree.Node) *doctree.Node {
	destination := object.Get("spec", "destination")
	name, server := destination.Scalar("name"), destination.Scalar("server")
	for _, c := range s.registered {
		called := cmp.Or(c.eksName, c.name)
		if c.server == localServer && c.eksName == "" {
			called = localName
		}
		if isEvaluated(called) && (name != "" && name == c.name || name == "" && server != "" && server == c.server) {
			return object.With(doctree.NewString(called, destination.Span), "spec", "destination", "name")
		}
	}
	return object
}
