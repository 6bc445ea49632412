package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fargatelint/fargatelint/policy"
)

var loggingConfig = Rule{
	ID: "logging-config", Severity: Error,
	Summary: "Fargate will not take the logging configuration, so pods send no logs",
	Explanation: `Fargate's log router reads the ConfigMap aws-logging in the namespace aws-observability. It refuses an unknown key, filter or output, a section under the wrong key, a missing output or value, environment variables, and more than 5,300 characters. Each section needs Name and Match, or for a parser Name and Format.

It is a warning if:

- The ConfigMap has another namespace, or a prefix or suffix such as Kustomize's hash.
- Its Namespace lacks the label aws-observability: enabled.
- The text is badly indented, sets what Fargate sets itself, or lacks a value that a chart may be given later.
- A running pod's Logging annotation reports a fault other than a missing ConfigMap.

In a manifest, ${NAME} is a notice, since it may be filled in before the apply.`,
	Evidence:      "EKS User Guide (fargate-logging), DataDog/documentation#24023, aws/aws-for-fluent-bit#100. Missing values and indented headings each rest on one public repair; uneven indentation and the Kube_ keys on none. Only values are counted toward the size, since AWS does not say.",
	checkCluster:  checkLoggingConfigMaps,
	checkWorkload: checkLoggingAnnotation,
}

const (
	loggingNamespace  = "aws-observability"
	loggingName       = "aws-logging"
	mostLoggingLength = 5300
)

// A loggingFile is a key of the ConfigMap, and the sections that it takes.
type loggingFile struct {
	key, section string
	required     []string
	// plugins are the values that Name may have, or nil for any.
	plugins []string
}

var loggingFiles = []loggingFile{
	{"filters.conf", "FILTER", []string{"Name", "Match"}, []string{"grep", "kubernetes", "modify", "nest", "parser", "record_modifier", "rewrite_tag", "throttle"}},
	{"output.conf", "OUTPUT", []string{"Name", "Match"}, []string{"cloudwatch", "cloudwatch_logs", "es", "firehose", "kinesis", "kinesis_firehose"}},
	{"parsers.conf", "PARSER", []string{"Name", "Format"}, nil},
}

var environmentVariable = regexp.MustCompile(`\$\{\w+\}`)

// A loggingCheck is the check of one ConfigMap.
type loggingCheck struct {
	*scope
	configMap *policy.Object
}

func checkLoggingConfigMaps(s *scope) {
	if len(s.cluster.Profiles) == 0 {
		return
	}
	var read, elsewhere []loggingCheck
	for _, object := range s.cluster.Objects {
		switch {
		case object.Kind != "ConfigMap" || !object.Name.IsKnown() || !strings.Contains(object.Name.Text, loggingName):
		case object.Name.Is(loggingName) && policy.Equal(object.Namespace, policy.Known(loggingNamespace)) != policy.No:
			read = append(read, loggingCheck{s, object})
		case !object.Name.Is(loggingName) && !object.Namespace.Is(loggingNamespace): // it may be for Fluent Bit on EC2 nodes
		case s.isMeantForFargate(object):
			elsewhere = append(elsewhere, loggingCheck{s, object})
		}
	}
	for i := 0; len(read) == 0 && i < len(elsewhere); i++ {
		elsewhere[i].reportElsewhere()
	}
	// One resource may create the ConfigMap, and another write keys of it.
	isOpen := slices.ContainsFunc(read, func(c loggingCheck) bool { return !c.configMap.Data.Scalar("data").IsKnown() })
	unlabelled := map[*policy.Object]bool{}
	for _, c := range read {
		c.checkData(isOpen)
		namespaces := nearestTo(s.objects.namespaces(policy.Known(loggingNamespace)), &c.configMap.Meta, objectMeta)
		isLabelled := func(n *policy.Object) bool { return labelsOf(n).Has(loggingNamespace, "enabled") != policy.No }
		if len(namespaces) > 0 && !slices.ContainsFunc(namespaces, isLabelled) && !unlabelled[namespaces[0]] {
			unlabelled[namespaces[0]] = true
			c.reportUnlabelled(namespaces[0])
		}
	}
}

// isMeantForFargate reports whether a ConfigMap that Fargate does not read has one of its keys, or else
// has its very name, in a namespace that a profile selects, and is no configuration of a Fluent Bit of its own.
func (s *scope) isMeantForFargate(configMap *policy.Object) bool {
	hasKey := func(key string) bool { return configMap.Data.Get("data", key) != nil }
	if slices.ContainsFunc(loggingFiles, func(file loggingFile) bool { return hasKey(file.key) }) {
		return true
	}
	return configMap.Name.Is(loggingName) && !hasKey("fluent-bit.conf") && s.cluster.MayTake([]policy.Value{configMap.Namespace})
}

// report records a finding whose Message is the rest of a sentence about the ConfigMap.
func (c loggingCheck) report(f Finding) {
	o := c.configMap
	f.object, f.Subject, f.cause = o.Data, "ConfigMap/"+o.Namespace.String()+"/"+o.Name.String(), o.Origin+"\x00"+f.cause
	f.Message = "ConfigMap " + o.Namespace.String() + "/" + o.Name.String() + " " + f.Message
	if o.Uncertain != nil {
		f.doubt(policy.Existence(o.Uncertain))
	} else if !o.Namespace.IsKnown() {
		f.doubt(onCondition("namespace", "if its namespace is "+loggingNamespace))
	}
	c.scope.report(f)
}

// refuse reports what AWS validates. what holds no line number and no secret.
func (c loggingCheck) refuse(what, fix string, at policy.Locator) {
	c.report(Finding{
		cause: what, Fix: fix, At: Place{policy.Locate(at), "Fargate refuses this"},
		Message: what + `, so pods send no logs, and their events say "Disabled logging for pod due to invalid configmap"`,
	})
}

func (c loggingCheck) reportElsewhere() {
	if !c.configMap.Name.Is(loggingName) {
		c.report(Finding{
			cause: "name", doubts: weak,
			Message: "is not read, so pods send no logs: Fargate looks only for the name " + loggingName,
			Fix:     "name it " + loggingName + "; with Kustomize, give its generator the option disableNameSuffixHash: true, and no namePrefix or nameSuffix",
			At:      Place{policy.Locate(c.configMap.Source, "metadata", "name"), "not " + loggingName},
		})
		return
	}
	f := Finding{
		cause: "namespace", doubts: weak,
		Message: "is not read, so pods send no logs: Fargate looks only in the namespace " + loggingNamespace,
		Fix:     "set its namespace to " + loggingNamespace,
		At:      Place{policy.Locate(c.configMap.Source, "metadata", "namespace"), "not " + loggingNamespace},
	}
	if c.configMap.Namespace.Origin == nil {
		f.doubt(policy.AssumedNamespace(c.configMap.Namespace.String()))
	}
	c.report(f)
}

func (c loggingCheck) reportUnlabelled(namespace *policy.Object) {
	c.scope.report(Finding{
		object: c.configMap.Data, cause: namespace.Origin + "\x00label", Subject: "Namespace//" + loggingNamespace, doubts: weak,
		Message: "Namespace " + loggingNamespace + " lacks the label " + loggingNamespace + `: enabled, so a fault in aws-logging is not refused when it is applied, and shows only as "Disabled logging" when a pod starts`,
		Fix:     "add the label " + loggingNamespace + ": enabled",
		At:      Place{policy.Locate(namespace.Source, "metadata", "labels"), "the label is missing here"},
		Related: []Place{{policy.Locate(c.configMap.Source, "metadata", "name"), "the logging configuration"}},
		Repair: &policy.Repair{
			Summary: "add the label " + loggingNamespace + ": enabled", Object: namespace.Meta,
			Set: within([]string{"metadata", "labels"}, policy.Setting{Key: loggingNamespace, Text: "enabled"}),
		},
	})
}

func (c loggingCheck) checkData(mayHaveOutput bool) {
	length, items := 0, c.configMap.Data.List("data")
	for _, item := range items {
		for _, part := range append(slices.Clip(item.Items), item) {
			length += utf8.RuneCountInString(part.Value.Text)
		}
	}
	at := policy.Locate(c.configMap.Source, "data")
	if length > mostLoggingLength {
		c.refuse("is longer than 5,300 characters", fmt.Sprintf("remove at least %d characters", length-mostLoggingLength), at)
	}
	for _, item := range items {
		text := parseFluentBit(item.Items)
		i := slices.IndexFunc(loggingFiles, func(file loggingFile) bool { return file.key == item.Key })
		switch {
		case item.Uncertain != nil:
			mayHaveOutput = true
		case i >= 0:
			c.checkText(&loggingFiles[i], text)
		case item.Key != "flb_log_cw":
			key := policy.Value{Text: item.Key, Sensitive: c.configMap.Data.Scalar("data").Sensitive}
			c.refuse("has the key "+key.String(), "use only the keys filters.conf, output.conf, parsers.conf and flb_log_cw", item.Value.Origin)
		}
		// An output under the wrong key has been reported as that.
		mayHaveOutput = mayHaveOutput || text.isOpen && item.Key == "output.conf" ||
			slices.ContainsFunc(text.sections, func(section *fluentBitSection) bool { return section.is("OUTPUT") })
	}
	const addOutput = "add an [OUTPUT] section under output.conf"
	switch {
	case mayHaveOutput:
	case len(items) == 0: // another tool may fill it in
		c.report(Finding{cause: "empty", doubts: weak, Message: "is empty, so pods send no logs", Fix: addOutput, At: Place{at, "no output here"}})
	default:
		c.refuse("has no [OUTPUT] section", addOutput, at)
	}
}

func (c loggingCheck) checkText(file *loggingFile, text fluentBitText) {
	for _, section := range text.sections {
		if section.is(file.section) {
			c.checkSection(file, section)
			continue
		}
		fix := "remove the section: Fargate takes only [FILTER], [OUTPUT] and [PARSER]"
		if i := slices.IndexFunc(loggingFiles, func(other loggingFile) bool { return section.is(other.section) }); i >= 0 {
			fix = "move the section to " + loggingFiles[i].key
		}
		c.refuse(fmt.Sprintf("has the section [%s] under %s", section.word, file.key), fix, section.line.Origin)
	}
	if odd := text.misindented(); odd != nil {
		c.report(Finding{
			cause: "indentation of " + file.key, doubts: weak,
			Message: fmt.Sprintf("is indented unevenly at %s in %s, so pods may send no logs", odd.word, file.key),
			Fix:     "indent all headings alike, and all keys alike and deeper",
			At:      Place{policy.Locate(odd.line.Origin), "this line"},
		})
	} else if len(text.sections) > 0 && text.sections[0].indent > 0 {
		c.report(Finding{
			cause: "indentation of " + file.key, doubts: weak,
			Message: fmt.Sprintf(`indents the sections of %s, so pods may send no logs, and their events say "Disabled logging"`, file.key),
			Fix:     "start each heading in the first column of the text; in Terraform, <<- removes the indentation of a heredoc",
			At:      Place{policy.Locate(text.sections[0].line.Origin), "this heading is indented"},
		})
	}
}

func (c loggingCheck) checkSection(file *loggingFile, section *fluentBitSection) {
	for _, key := range file.required {
		if !section.isOpen && section.entry(key) == nil && (key != "Match" || section.entry("Match_Regex") == nil) {
			c.refuse(fmt.Sprintf("has a section [%s] with no %s", file.section, key), "add the key "+key, section.line.Origin)
		}
	}
	if name := section.entry("Name"); name != nil && file.plugins != nil && name.value.IsKnown() && !name.value.Is("") &&
		!slices.Contains(file.plugins, strings.ToLower(strings.Trim(name.value.Text, `"'`))) {
		c.refuse(fmt.Sprintf("names %q, which is not a supported %s plugin", name.value, strings.ToLower(file.section)),
			"use one of "+strings.Join(file.plugins, ", "), name.line.Origin)
	}
	for _, entry := range section.entries {
		c.checkVariable(entry.line)
		if entry.value.Is("") {
			c.reportNoValue(file, entry)
		}
		if slices.ContainsFunc([]string{"Kube_URL", "Kube_CA_File", "Kube_Token_File", "Kube_Token_Command"}, entry.is) {
			c.report(Finding{
				cause: entry.word.String(), doubts: weak,
				Message: fmt.Sprintf("sets %s, which Fargate sets itself, so pods may send no logs", entry.word),
				Fix:     "remove the line",
				At:      Place{policy.Locate(entry.line.Origin), "this belongs to Fargate"},
			})
		}
	}
}

func (c loggingCheck) reportNoValue(file *loggingFile, entry fluentBitLine) {
	at := policy.Locate(entry.line.Origin)
	// A chart leaves a value out until it is given one, and that may be at the deploy.
	isWrittenSo := strings.TrimSpace(at.Snippet) == entry.word.Text
	c.report(Finding{
		cause: "empty " + strings.ToLower(entry.word.String()) + " of " + file.section, doubts: weakIf(!isWrittenSo && !c.configMap.IsFinal),
		Message: fmt.Sprintf(`has a section [%s] whose %s is empty, which Fargate refuses with "Line is an invalid key/value pair"`, file.section, entry.word),
		Fix:     "give it a value, or remove the line",
		At:      Place{at, "no value here"},
	})
}

func (c loggingCheck) checkVariable(line policy.Value) {
	const fix = "write the value itself"
	if name := environmentVariable.FindString(line.Text); name != "" {
		c.refuse("uses the environment variable "+policy.Value{Text: name, Sensitive: line.Sensitive}.String(), fix, line.Origin)
	} else if why := line.Unknown; why.Is(policy.Placeholder) && strings.HasPrefix(why.Ref, "${") {
		name = strings.TrimSuffix(why.Ref, "}")
		c.report(Finding{
			cause: "placeholder " + name, Severity: Notice,
			Message: "holds " + name + `}; unless that is filled in before it is applied, Fargate refuses it, and the events of pods say "Disabled logging"`,
			Fix:     "if nothing fills it in, " + fix,
			At:      Place{policy.Locate(line.Origin), "Fargate has no environment variables"},
		})
	}
}

func checkLoggingAnnotation(s *scope, p *placed) {
	if state, isFaulty := p.Pod.Annotations.Get("Logging"); isFaulty && p.Class == policy.OnFargate {
		s.reportWorkload(p, Finding{
			doubts:  weak,
			Message: fmt.Sprintf("sends no logs: its Logging annotation says %s", quoted(state.Value)),
			Fix:     `look for the event "Disabled logging" in kubectl describe pod, correct the ConfigMap aws-observability/aws-logging, and restart the pod`,
			At:      Place{p.LocateInPod("metadata", "annotations", "Logging"), "Fargate wrote this"},
		})
	}
}
