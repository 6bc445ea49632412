package rules

import (
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// A loggingNeed is an action that the log router needs, for an output of aws-logging.
type loggingNeed struct {
	action, symptom string
	at              Place
	// isForEveryPod is false if the output may match only the pods of some profiles.
	isForEveryPod bool
}

// writeActions holds what each output plugin needs in order to write.
var writeActions = map[string][]string{
	"cloudwatch":       {"logs:CreateLogStream", "logs:PutLogEvents"},
	"cloudwatch_logs":  {"logs:CreateLogStream", "logs:PutLogEvents"},
	"firehose":         {"firehose:PutRecordBatch"},
	"kinesis_firehose": {"firehose:PutRecordBatch"},
	"kinesis":          {"kinesis:PutRecords"},
}

// loggingNeeds returns what the pod execution roles must allow, if the cluster has one aws-logging for certain.
func (s *scope) loggingNeeds() (needs []loggingNeed) {
	configMaps := s.objects.named("ConfigMap", policy.Known(loggingNamespace), policy.Known(loggingName))
	if len(configMaps) != 1 || !s.isOnlyClusterOf(configMaps[0]) && s.cluster.Environment == nil {
		return nil
	}
	text := configMaps[0].Data.Get("data", "output.conf")
	if text == nil || text.Uncertain != nil {
		return nil
	}
	for _, output := range parseFluentBit(text.Items).sections {
		name, match := output.entry("Name"), output.entry("Match")
		if !output.is("OUTPUT") || output.isOpen || name == nil || !name.value.IsKnown() || output.entry("role_arn") != nil {
			continue
		}
		need := loggingNeed{
			symptom: "no logs arrive where aws-logging sends them", at: Place{policy.Locate(name.line.Origin), "the log router writes here"},
			isForEveryPod: match != nil && (match.value.Is("*") || match.value.Is("kube.*")),
		}
		plugin := strings.ToLower(name.value.Text)
		for _, need.action = range writeActions[plugin] {
			needs = append(needs, need)
		}
		days := output.entry("log_retention_days")
		if strings.HasPrefix(plugin, "cloudwatch") && days != nil && days.value.IsKnown() && strings.Trim(days.value.Text, "0") != "" {
			need.action, need.symptom = "logs:PutRetentionPolicy", "the log group does not get its log_retention_days"
			need.at = Place{policy.Locate(days.line.Origin), "the log router sets this"}
			needs = append(needs, need)
		}
	}
	return needs
}
