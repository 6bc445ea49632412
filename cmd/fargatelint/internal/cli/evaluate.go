package cli

import (
	"cmp"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/config"
	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/engine"
	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/report"
	"github.com/fargatelint/fargatelint/policy/rules"
	"github.com/fargatelint/fargatelint/sources"
)

// evaluation is the flags that the commands which run the rules share.
type evaluation struct {
	inputs     inputFlags
	live       liveFlags
	rules      rules.Options
	base       string
	priorState bool
	tries      []string
	// root is that of the repository, once the inputs have been read.
	root string
	// whole reads all of the repository. It is nil if the run itself does.
	whole *sources.Options
}

func (e *evaluation) register(cmd *cobra.Command) {
	e.inputs.register(cmd)
	e.live.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&e.rules.Strict, "strict", false, "fail for each workload that is bound for Fargate and does not name its profile")
	flags.StringVar(&e.base, "base", "", "compare with the merge base of HEAD and this git `ref`; only new findings fail")
	flags.BoolVar(&e.priorState, "prior-state", false, "compare with the prior state of the plan or preview among the paths; with --base, git dates the other files")
	flags.StringArrayVar(&e.tries, "try", nil, "show what would change if a profile were `NAME:NAMESPACE[:k=v,k=v]`; repeat a name for more selectors; NAME: removes it")
	flags.BoolVar(&e.rules.AllowMoves, "allow-moves", false, "accept the workloads that the change moves, and the pods that it deletes with a profile")
}

// run reads the inputs and applies the rules.
func (e *evaluation) run(a *App, cmd *cobra.Command, paths []string) (*report.Report, error) {
	tried, err := e.triedProfiles()
	if err != nil {
		return nil, err
	}
	flagged, file, err := e.inputs.resolve(a, paths)
	if err == nil {
		flagged.Live, err = e.live.options(a)
	}
	if err != nil {
		return nil, err
	}
	e.root, e.whole = flagged.Root, e.inputs.wholeRepository(flagged, file)
	request, earlier := engine.Request{Sources: file.Sources(flagged), Rules: file.RuleOptions(e.rules)}, file
	r := &report.Report{Version: a.Version, Prices: report.Prices(request.Rules.Prices.OrList())}
	if e.base != "" || e.priorState {
		request.Base = &engine.Base{Ref: e.base, PriorState: e.priorState, Configure: func(revision fs.FS, opts *sources.Options, ruleOptions *rules.Options) {
			// A base with no usable file is read as the working tree is, but silences nothing.
			earlier = earlierConfig(revision, file, flagged.Root)
			if earlier.Version > 0 {
				*opts = earlier.Sources(flagged)
			}
			*ruleOptions = earlier.RuleOptions(e.rules)
		}}
	}
	if r.Result, err = engine.Run(cmd.Context(), request); err == nil && r.Before != nil {
		r.Base, r.Silencings = cmp.Or(e.base, "the prior state"), config.Silencings(earlier, file, r.Before.Ignores, r.Inventory.Ignores)
	}
	if err == nil && len(tried) > 0 {
		err = a.try(r, tried)
	}
	return r, err
}

// earlierConfig returns the configuration as a revision has it, or the zero File.
func earlierConfig(revision fs.FS, current *config.File, root string) *config.File {
	current.Name = cmp.Or(current.Name, config.FileName)
	earlier, err := config.Read(revision, current.Name, root)
	if err != nil {
		return &config.File{}
	}
	return earlier
}
