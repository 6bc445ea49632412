package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/report"
	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

func (a *App) explainCommand() *cobra.Command {
	var e evaluation
	var labels string
	cmd := &cobra.Command{
		Use:   "explain [KIND/[NAMESPACE/]]NAME [PATH...]",
		Short: "Show each selector against one workload, and why it does or does not match",
		Long: `Show each selector against one workload, part by part, and then its profile, size and findings.

Name the workload as you would for kubectl. The kind and the namespace can be left out if no other has its name.
For a pod that is not written yet, give --namespace or --labels in place of the workload.`,
		Example: `  fargatelint explain deploy/api -n shop
  fargatelint explain deployment/shop/api infra k8s
  fargatelint explain api
  fargatelint explain --namespace shop --labels tier=web,app=api infra`,
	}
	cmd.Flags().StringVar(&labels, "labels", "", "the labels of a pod that is not written yet, as `k=v,k=v`")
	e.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var subject *workloadName
		if !cmd.Flags().Changed("labels") {
			subject, args = cutWorkloadName(args, e.inputs.Namespace)
			if subject == nil && e.inputs.Namespace == "" {
				return errors.New("name a workload, as in \"explain deploy/api -n shop\", or describe a pod with --namespace and --labels")
			}
		}
		podLabels, err := parseLabels(labels)
		if err != nil {
			return fmt.Errorf("--labels: %w", err)
		}
		r, err := e.run(a, cmd, args)
		if err != nil {
			return err
		}
		failure := outcome(r, func(*rules.Finding) bool { return false })
		a.reportInputs(r, r.Inventory.ProfileCount() == 0) // the unknowns that matter here are in the explanation
		if r.Inventory.ProfileCount() == 0 {
			return failure
		}
		w := textWriter(a.Stdout)
		if subject != nil {
			err = explainSubject(w, r, subject)
		} else {
			explainUnwritten(w, r, cmp.Or(e.inputs.Namespace, "default"), podLabels)
		}
		return cmp.Or(outputError(w.Flush()), failure, err)
	}
	return cmd
}

func explainSubject(w *report.Writer, r *report.Report, name *workloadName) error {
	subject, err := name.resolve(r.Inventory)
	if err != nil {
		return err
	}
	for _, cluster := range r.Inventory.Clusters {
		matches := slices.DeleteFunc(slices.Clone(cluster.Workloads), func(w *policy.Workload) bool { return w.Subject() != subject })
		// A dump of pods has no controllers, and then one of its pods stands for it.
		if i := slices.IndexFunc(cluster.Workloads, func(w *policy.Workload) bool { return w.OwnerSubject() == subject }); len(matches) == 0 && i >= 0 {
			matches = cluster.Workloads[i : i+1]
		}
		for _, workload := range matches {
			r.Explain(w, cluster, workload, findingsOf(r.Findings, cluster, workload))
		}
	}
	return nil
}

// findingsOf includes those that the workload shares with its replicas.
func findingsOf(findings []rules.Finding, cluster *policy.Cluster, w *policy.Workload) []*rules.Finding {
	var own []*rules.Finding
	for i := range findings {
		f := &findings[i]
		isShared := f.Workload != nil && f.Workload.Observed() && w.FromCluster && policy.OwnerOf(f.Workload) == policy.OwnerOf(w) &&
			(!w.Observed() || cluster.Place(f.Workload).Class == cluster.Place(w).Class)
		// Each environment has its own copy of a workload, and they share a finding.
		isShared = isShared || cluster.Environment != nil && len(f.Clusters) > 1 && f.Subject == w.Subject() && (f.Workload == nil || f.Workload.Part() == w.Part())
		if (f.Workload == w || isShared) && slices.Contains(f.Clusters, cluster) {
			own = append(own, f)
		}
	}
	return own
}

func explainUnwritten(w *report.Writer, r *report.Report, namespace string, labels policy.Labels) {
	pod := &policy.Workload{Kind: "Pod", Namespace: policy.Known(namespace), Name: policy.Known("new"), Pod: &policy.Pod{Labels: labels}, Replicas: 1}
	for _, cluster := range r.Inventory.Clusters {
		alone, findings := r.CheckPod(*cluster, pod, nil)
		r.Explain(w, alone, pod, findingsOf(findings, alone, pod))
	}
}
