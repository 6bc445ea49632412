package manifest

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/fargatelint/fargatelint/policy"
)

const loadBalancerController = "/aws-load-balancer-controller"

// awsImages end the image names of the controllers that do nothing without AWS.
var awsImages = []string{loadBalancerController, "/karpenter/controller", "/aws-ebs-csi-driver", "/aws-efs-csi-driver"}

// awsClient notes what a controller that calls AWS is given in the place of instance metadata.
func (r *reader) awsClient(pod *policy.Pod, container *policy.Container, from *corev1.Container) {
	at := path(pod.Path).to(container.Path...)
	image := imageName(r.value(from.Image, at, "image"))
	isDescribed := r.Assumed != nil && r.Assumed.RoleValue != ""
	if container.Init || !isDescribed && !slices.ContainsFunc(awsImages, func(end string) bool { return strings.HasSuffix(image, end) }) {
		return
	}
	if pod.AWS == nil {
		pod.AWS = &policy.AWSClient{}
	}
	environment, unknownEnvironment := r.root.Get(at...).Get("env"), r.unknownAt(at, "envFrom")
	if environment != nil && environment.Unknown != nil {
		unknownEnvironment = environment.Unknown
	}
	pod.AWS.HasKeys = pod.AWS.HasKeys || unknownEnvironment != nil || len(from.EnvFrom) > 0 || slices.ContainsFunc(from.Env, givesCredentials)

	namesVPC := func(text string) bool {
		return strings.Contains(text, "-aws-vpc-id") || strings.Contains(text, "-aws-vpc-tags")
	}
	if !strings.HasSuffix(image, loadBalancerController) || slices.ContainsFunc(slices.Concat(from.Command, from.Args), namesVPC) {
		return
	}
	var unknown *policy.Doubt
	for _, list := range []string{"command", "args"} {
		node := r.root.Get(at...).Get(list)
		if node != nil && node.Unknown != nil {
			unknown = node.Unknown
		}
		for _, word := range node.Items() {
			if namesVPC(word.Text) {
				return // an id that is known only after apply
			} else if word.Unknown != nil && !strings.Contains(word.Text, "=") {
				unknown = word.Unknown
			}
		}
	}
	noteUnknown(pod, unknown)
	if unknown == nil {
		pod.AWS.LacksVPC = path(container.Path).to("args")
	}
}

// imageName returns an image without its tag or digest, or "" if that much is not known.
func imageName(image policy.Value) string {
	name, _, hasDigest := strings.Cut(image.Text, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		return name[:colon]
	}
	if !hasDigest && !image.IsKnown() {
		return ""
	}
	return name
}

func givesCredentials(variable corev1.EnvVar) bool {
	// The EBS driver always looks for this Secret, and goes without it.
	if from := variable.ValueFrom; from != nil && from.SecretKeyRef != nil && from.SecretKeyRef.Name == "aws-secret" {
		return false
	}
	return slices.Contains([]string{"", "AWS_ACCESS_KEY_ID", "AWS_ROLE_ARN", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE"}, variable.Name)
}
