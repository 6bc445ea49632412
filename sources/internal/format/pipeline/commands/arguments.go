package commands

import (
	"slices"
	"strings"
)

// valueFlags lists the tools, each with its flags that take the next word as their value.
// A flag that is missing here leaves an operand too many, and the command is then not followed.
var valueFlags = map[string]string{
	"helm": "-n --namespace -f --values --set --set-string --set-file --set-json --set-literal --version --repo --timeout -o --output " +
		"--kube-context --kubeconfig --kube-apiserver --kube-token --kube-as-user --kube-as-group --kube-ca-file --kube-version -a --api-versions " +
		"--username --password --ca-file --cert-file --key-file --keyring --description --history-max -l --labels --name --name-template " +
		"--post-renderer --post-renderer-args --registry-config --repository-cache --repository-config --burst-limit --qps -s --show-only --output-dir",
	"kubectl": "-n --namespace -f --filename -k --kustomize -l --selector -o --output --context --cluster --kubeconfig --user --token -s --server " +
		"--as --as-group --certificate-authority --request-timeout --timeout --field-manager --grace-period --prune-allowlist --load-restrictor -v",
	"kustomize": "-o --output --load-restrictor --helm-command",
	"kubens":    "--kubeconfig",
	"eksctl": "-n --name -c --cluster -r --region -f --config-file --namespace -l --labels -t --tags -p --profile --version --timeout " +
		"-v --verbose -C --color --kubeconfig",
	"aws": "--name --cluster-name --fargate-profile-name --pod-execution-role-arn --region --profile --output --query --endpoint-url " +
		"--cli-input-json --cli-input-yaml --client-request-token --tags --kubeconfig --alias --role-arn",
}

// arguments are the words of a command after its name.
type arguments struct {
	operands []string
	flags    []flag
}

type flag struct {
	name, value string
	// more are the operands between it and the next flag. They are the items of a list for aws.
	more []string
}

func parseArguments(words []string, valueFlags string) (parsed arguments) {
	takesValue := strings.Fields(valueFlags)
	for i := 0; i < len(words); i++ {
		word := words[i]
		name, value, hasValue := strings.Cut(word, "=")
		switch {
		case !strings.HasPrefix(word, "-") || word == "-":
			parsed.operands = append(parsed.operands, word)
			if last := len(parsed.flags) - 1; last >= 0 {
				parsed.flags[last].more = append(parsed.flags[last].more, word)
			}
			continue
		case word == "-Rf" && i+1 < len(words):
			parsed.flags = append(parsed.flags, flag{name: "-R"})
			i++
			name, value = "-f", words[i]
		case len(name) > 2 && slices.Contains(takesValue, word[:2]): // as in -nshop
			name, value = word[:2], word[2:]
		case !hasValue && slices.Contains(takesValue, name) && i+1 < len(words):
			i++
			value = words[i]
		}
		parsed.flags = append(parsed.flags, flag{name: name, value: value})
	}
	return parsed
}

// operand returns one by its index, or "".
func (a arguments) operand(index int) string {
	if index < len(a.operands) {
		return a.operands[index]
	}
	return ""
}

// all returns the value of each use of a flag, which may have several names.
func (a arguments) all(names ...string) (values []string) {
	for _, f := range a.flags {
		if slices.Contains(names, f.name) {
			values = append(values, f.value)
		}
	}
	return values
}

// list returns the items of a flag that may be repeated, and may have commas between them.
func (a arguments) list(names ...string) (items []string) {
	for _, value := range a.all(names...) {
		items = append(items, strings.Split(value, ",")...)
	}
	return items
}

func (a arguments) has(names ...string) bool { return len(a.all(names...)) > 0 }

// isOn reports whether a switch is given, and not as --switch=false.
func (a arguments) isOn(names ...string) bool { return a.has(names...) && a.last(names...) != "false" }

// last returns the value of a flag, or "".
func (a arguments) last(names ...string) string {
	values := append([]string{""}, a.all(names...)...)
	return values[len(values)-1]
}
