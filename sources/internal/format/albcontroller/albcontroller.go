// Package albcontroller reads the settings of the AWS Load Balancer Controller that
// decide how other objects are served, from its chart's values or from its arguments.
package albcontroller

import (
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

const name = "aws-load-balancer-controller"

// From these versions a webhook, the Service mutator, hands the controller every new Service of type LoadBalancer.
const (
	chartWithMutator = "1.5.0"
	imageWithMutator = "2.5.0"
)

// ReadRelease returns the controller's settings and ingress class, for a release of its chart that is not rendered.
func ReadRelease(release input.Release) (result input.Result) {
	if !strings.HasPrefix(path.Base(release.RemoteChart), name) {
		return result
	}
	value := func(dotted string) (found policy.Value) {
		for _, values := range release.Values {
			if node := values.Get(strings.Split(dotted, ".")...); node != nil {
				found = node.Value()
			}
		}
		for _, set := range release.Set {
			if !set.Name.IsKnown() {
				found = policy.Value{Unknown: set.Name.Unknown}
			} else if set.Name.Text == dotted {
				found = set.Value.Value()
			}
		}
		return found
	}
	class := policy.Meta{Name: value("ingressClass"), Origin: release.Origin, Source: release.At}
	if class.Name.Is("") {
		class.Name = policy.Known("alb")
	}
	mutator := value("enableServiceMutatorWebhook")
	if isBefore(release.Version.Text, chartWithMutator) && release.Version.IsKnown() {
		mutator = policy.Known("false")
	}
	result.Objects = []input.Object{controller(release.At, scalar("defaultTargetType", value("defaultTargetType")), scalar("serviceMutator", mutator))}
	if !value("createIngressClassResource").Is("false") {
		result.Objects = append(result.Objects,
			object("IngressClassParams", class, member("spec", scalar("targetType", value("ingressClassParams.spec.targetType")))),
			object("IngressClass", class,
				member("metadata", member("annotations", scalar("ingressclass.kubernetes.io/is-default-class", value("ingressClassConfig.default")))),
				member("spec", scalar("controller", policy.Known("ingress.k8s.aws/alb")), member("parameters", scalar("name", class.Name)))))
	}
	return result
}

// ReadDeployment returns the controller's settings if the object is its Deployment.
func ReadDeployment(object *doctree.Node) (objects []input.Object) {
	for _, container := range object.Get("spec", "template", "spec", "containers").Items() {
		_, tag, isController := strings.Cut(container.Scalar("image"), "/"+name+":")
		if isController && isBefore(tag, imageWithMutator) {
			objects = append(objects, controller(container.Get("image").Span, scalar("serviceMutator", policy.Known("false"))))
		}
		for _, arg := range container.Get("args").Items() {
			if rest, isSet := strings.CutPrefix(arg.Text, "--default-target-type"); isSet {
				targetType := arg.Detached()
				targetType.Text = strings.TrimPrefix(rest, "=")
				if rest == "" {
					targetType.Unknown = &policy.Doubt{
						Kind: policy.NotEvaluated, Ref: "--default-target-type",
						Cause: "the value is in the next argument",
					}
				}
				objects = append(objects, controller(arg.Span, scalar("defaultTargetType", targetType)))
			}
		}
	}
	return objects
}

// isBefore reports whether a text is one version, and is older than another.
func isBefore(text, other string) bool {
	version, err := semver.StrictNewVersion(strings.TrimPrefix(text, "v"))
	return err == nil && version.LessThan(semver.MustParse(other))
}

func controller(at filetext.Span, settings ...*policy.Data) input.Object {
	return object(name, policy.Meta{Source: at}, settings...)
}

func object(kind string, meta policy.Meta, fields ...*policy.Data) input.Object {
	return input.Object{Object: policy.Object{Kind: kind, Meta: meta, Data: member("", fields...)}}
}

func member(key string, items ...*policy.Data) *policy.Data {
	return &policy.Data{Key: key, Items: items}
}

func scalar(key string, value policy.Value) *policy.Data { return &policy.Data{Key: key, Value: value} }
