package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var unsupportedPod = Rule{
	ID: "unsupported-pod", Severity: Error, traits: keepsPending,
	Summary: "A pod bound for Fargate asks for something that Fargate refuses",
	Explanation: `Fargate refuses hostNetwork, hostPID, hostIPC, host ports, privileged containers, allowPrivilegeEscalation: true, capabilities beyond the default set, GPUs and other accelerators, and Windows. Init containers count. The pod stays Pending, and does not fall back to EC2. Remove the setting, or keep the pod off Fargate.

IPC_LOCK, LINUX_IMMUTABLE, SYS_PTRACE and SYS_RESOURCE may pass, so they get a warning. A pod that is already Running on Fargate is not reported.`,
	Evidence:      "EKS User Guide (fargate), kubernetes-sigs/aws-efs-csi-driver#589, kubernetes/ingress-nginx#4888, frappe/helm#182, aws/containers-roadmap#682. The four capabilities rest on aws/containers-roadmap#2162 alone.",
	checkWorkload: checkUnsupportedPod,
}

var (
	allowedCapabilities = []string{
		"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD",
		"NET_BIND_SERVICE", "NET_RAW", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT",
	}
	doubtfulCapabilities = []string{"IPC_LOCK", "LINUX_IMMUTABLE", "SYS_PTRACE", "SYS_RESOURCE"}
)

// refusal words what Fargate does about a pod, for certain or not.
func refusal(what string, certain bool) Finding {
	if certain {
		return Finding{cause: what, Message: "will stay Pending: Fargate refuses " + what}
	}
	return Finding{cause: what, Message: "may stay Pending: Fargate may refuse " + what, doubts: weak}
}

func checkUnsupportedPod(s *scope, p *placed) {
	if !s.hasYetToStart(p) {
		return
	}
	refuse := func(what string, certain bool, fix string, path ...string) {
		f := refusal(what, certain)
		f.Fix, f.At = fix, Place{p.LocateInPod(path...), "not available on Fargate"}
		s.reportOnFargate(p, f)
	}
	for i, set := range []bool{p.Pod.HostNetwork, p.Pod.HostPID, p.Pod.HostIPC} {
		if field := [...]string{"hostNetwork", "hostPID", "hostIPC"}[i]; set {
			refuse(field, true, cmp.Or(p.setValue("to false", "spec", field), "remove "+field), "spec", field)
		}
	}
	if p.Pod.Windows {
		refuse("Windows pods", true, "run it on Linux", "spec", "os", "name")
	}
	for i := range p.Pod.Containers {
		container := &p.Pod.Containers[i]
		in := func(what string) string { return fmt.Sprintf("%s (container %s)", what, container.Name) }
		security := func(field string) []string { return append(slices.Clip(container.Path), "securityContext", field) }
		if container.Privileged {
			refuse(in("privileged containers"), true, cmp.Or(container.Unprivilege, p.setValue("to false", security("privileged")...), "remove privileged"), security("privileged")...)
		} else if container.AllowsEscalation {
			path, fix := security("allowPrivilegeEscalation"), "set allowPrivilegeEscalation to false"
			if p.LocateInPod(path...) == p.LocateInPod(path[:len(path)-1]...) {
				fix += " (in Terraform, a security_context block makes allow_privilege_escalation true by default)"
			}
			refuse(in("allowPrivilegeEscalation: true"), true, cmp.Or(p.setValue("to false", path...), fix), path...)
		}
		for _, added := range container.Capabilities {
			if !slices.Contains(allowedCapabilities, added.Value.Text) {
				refuse(in("the capability "+added.Value.String()), !slices.Contains(doubtfulCapabilities, added.Value.Text), capabilityFix(added.Value)+p.inValue(added.Path[:len(added.Path)-1]...), added.Path...)
			}
		}
		// With hostNetwork the API server fills in every hostPort, so those say nothing new.
		for j := 0; j < len(container.HostPorts) && !p.Pod.HostNetwork; j++ {
			port := container.HostPorts[j]
			field := port.Path[len(port.Path)-1]
			refuse(in(field+" "+port.Value.String()), true, "remove "+field+p.inValue(port.Path...), port.Path...)
		}
		for _, accelerator := range container.Accelerators {
			refuse(in("the resource "+accelerator.Value.String()), true, "do without the accelerator"+p.inValue(accelerator.Path[:len(accelerator.Path)-1]...), accelerator.Path...)
		}
	}
}

func capabilityFix(added policy.Value) string {
	if plain := strings.TrimPrefix(strings.ToUpper(added.Text), "CAP_"); !added.Sensitive && slices.Contains(allowedCapabilities, plain) {
		return "write it as " + plain + ", since the name is compared exactly"
	}
	return "remove the capability"
}
