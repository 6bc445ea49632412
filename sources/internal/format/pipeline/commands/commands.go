// Package commands knows what the commands of helm, kubectl, eksctl and aws deploy or create.
package commands

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/pipeline/shell"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// A Session is a series of commands that share their Helm repositories and their kubeconfig, as those of one job do.
type Session struct {
	*shell.File
	Found *input.Result
	// IsSure is set while the commands are a pipeline's own steps.
	IsSure bool
	// IsSkippable is set while they are in a step that later ones may run without.
	IsSkippable bool

	// repositories holds the URLs that "helm repo add" has named.
	repositories map[string]string
	// cluster and namespace are those of the current context, or empty.
	cluster, namespace string
	// edited holds the overlays whose namespace a command has changed.
	edited []string
}

// NewSession returns a session that adds to found.
func NewSession(file *shell.File, found *input.Result) *Session {
	return &Session{File: file, Found: found, repositories: map[string]string{}}
}

// ForgetContext starts a part of the session that may run without those before it.
func (s *Session) ForgetContext() { s.cluster, s.namespace = "", "" }

// A command is a call of one of the tools.
type command struct {
	*Session
	*shell.Call
	arguments
	// title is what messages call it, such as "helm upgrade". No argument is in it, since one may be a secret.
	title string
	// doubt is nil if the command is taken to be run.
	doubt *policy.Doubt
}

var (
	// toolVariable finds the tool in the doubt of a variable such as $HELM or $(KUBECTL_BIN).
	toolVariable = lazy.Regexp(`(?i)^\$\(?(helm|kubectl|eksctl)(?:_?(?:bin|cmd))?\)? `)
	// printsText is a command whose arguments are only words.
	printsText = lazy.Regexp(`(?i)^(?:echo|:|#|man|which|type)$|print|log|info|warn|err|debug|say|msg|usage`)
	// wrappers run the command that follows them.
	wrappers = []string{"sudo", "env", "exec", "command", "timeout", "nohup"}
)

// tool returns the tool that a word names, or "".
func (s *Session) tool(word string) string {
	if name := path.Base(word); valueFlags[name] != "" {
		return name
	}
	if why := s.Why(word); why != nil && s.Pattern(word) == "*" {
		if match := toolVariable().FindStringSubmatch(why.Ref); match != nil {
			return strings.ToLower(match[1])
		}
	}
	return ""
}

// parse returns the command in a call, or nil.
func (s *Session) parse(call *shell.Call) *command {
	start := slices.IndexFunc(call.Words, func(word string) bool { return s.tool(word) != "" })
	if start < 0 || start > 0 && printsText().MatchString(call.Words[0]) {
		return nil
	}
	tool := s.tool(call.Words[start])
	c := &command{Session: s, Call: call, arguments: parseArguments(call.Words[start+1:], valueFlags[tool])}
	c.title = tool + " " + c.operand(0)
	if isDirect := start == 0 || slices.Contains(wrappers, call.Words[0]); !s.IsSure || call.IsConditional || !isDirect {
		c.doubt = input.MayNotRun(call.At)
	}
	return c
}

// Visit takes the next command of the session.
func (s *Session) Visit(call *shell.Call) {
	c := s.parse(call)
	if c == nil || c.has("--help", "-h") {
		return
	}
	if c.has("--dry-run") && !slices.Contains([]string{"none", "false"}, c.last("--dry-run")) {
		return
	}
	switch c.title {
	case "helm install", "helm upgrade":
		c.install()
	case "helm repo":
		if c.operand(1) == "add" {
			s.repositories[c.operand(2)] = c.operand(3)
		}
	case "kubectl apply", "kubectl create", "kubectl replace":
		c.apply()
	case "eksctl create":
		c.createWithEksctl()
	case "aws eks":
		if c.operand(1) == "create-nodegroup" {
			c.addNodes(c.last("--cluster-name"))
		}
		if c.operand(1) == "create-fargate-profile" {
			c.createWithAWS()
		} else if c.operand(1) == "update-kubeconfig" {
			c.switchTo(c.last("--name"))
		}
	default:
		c.configure()
	}
}

// configure follows the commands that change where later ones deploy.
func (c *command) configure() {
	switch c.title + " " + c.operand(1) {
	case "eksctl utils write-kubeconfig":
		c.switchTo(c.last("--cluster", "-c", "--name", "-n"))
	case "kubectl config use-context":
		c.switchTo("")
	case "kubectl config set-context":
		if c.has("--namespace") {
			c.namespace = c.ifRun(c.last("--namespace"))
		}
	case "kustomize edit set":
		if c.operand(2) == "namespace" {
			c.edited = append(c.edited, c.Dir...)
		}
	}
	if strings.HasPrefix(c.title, "kubens ") && c.operand(0) != "" {
		c.namespace = c.ifRun(c.operand(0))
	}
}

func (c *command) switchTo(cluster string) { c.cluster, c.namespace = c.ifRun(cluster), "" }

// ifRun returns a setting that the command makes, which is unknown if the command may be skipped.
func (c *command) ifRun(word string) string {
	if (c.IsConditional || c.IsSkippable) && word != "" {
		return c.Hole("the current context", c.At)
	}
	return word
}

func (c *command) value(word string) policy.Value { return c.Value(word, c.At) }

// context returns where the command deploys, given the namespace that it names itself.
func (c *command) context(namespace string) input.Context {
	context := input.Context{Uncertain: c.doubt}
	namespace = cmp.Or(namespace, c.namespace)
	if namespace != "" {
		context.Namespace = c.value(namespace)
	}
	if c.cluster != "" && c.Why(c.cluster) == nil && !c.has("--context", "--kube-context") {
		context.Target = input.Target{By: policy.ByCommand, Name: c.cluster}
	}
	return context
}

// notFollowed returns the doubt of a command that cannot be followed, for a reason such as "its chart is not in the repository".
func (c *command) notFollowed(kind policy.DoubtKind, reason, remedy string) *policy.Doubt {
	where := c.title + " in " + c.At.Source.File
	return &policy.Doubt{Kind: kind, Ref: where + ": " + reason, Cause: where + " is not followed: " + reason, Remedy: remedy, Origin: c.At}
}

// leaveUnchecked lists a deploy that cannot be followed.
func (c *command) leaveUnchecked(kind policy.DoubtKind, reason string) {
	why := c.notFollowed(kind, reason, "pipe in what it deploys: ... | fargatelint check . -")
	if !slices.ContainsFunc(c.Found.Unchecked, func(other *policy.Doubt) bool { return other.ID() == why.ID() }) {
		c.Found.Unchecked = append(c.Found.Unchecked, why)
	}
}

// dependsOn words the reason that a part of a command, such as "its namespace", has a hole.
func (c *command) dependsOn(part, word string) string {
	name, _, _ := strings.Cut(c.Why(word).Ref, " in ")
	return part + " depends on " + name
}
