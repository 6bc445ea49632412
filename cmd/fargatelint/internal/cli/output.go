package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/report"
	"github.com/fargatelint/fargatelint/policy/rules"
)

// A reporting is a command that evaluates the inputs and prints one view of them.
type reporting struct {
	evaluation
	view    report.View
	format  string
	outputs []string
	failOn  string

	showExisting, showAll bool
	groupBy               report.GroupBy
}

var failOnValues = []string{"error", "warning", "notice", "never"}

// command returns cmd with the flags, set to run. fails picks the findings that end it with status 3.
func (c *reporting) command(a *App, cmd *cobra.Command, fails func(*report.Report, *rules.Finding) bool) *cobra.Command {
	formats := report.Formats(c.view)
	flags := cmd.Flags()
	flags.StringVar(&c.format, "format", "", "the `format` of the report: "+strings.Join(formats, ", ")+" (default text, or github in GitHub Actions)")
	flags.StringArrayVarP(&c.outputs, "output", "o", nil, "also write the report to a file, as `FORMAT=FILE`")
	flags.StringVar(&c.failOn, "fail-on", "error", "the least `severity` that fails the run: "+strings.Join(failOnValues, ", "))
	c.register(cmd)
	flags.BoolVar(&c.showExisting, "show-existing", false, "also list the findings that the base had")
	// The only error is a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(failOnValues, cobra.ShellCompDirectiveNoFileComp))

	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		failOn, err := c.validate()
		if err != nil {
			return err
		}
		r, err := c.run(a, cmd, paths)
		if err != nil {
			return err
		}
		r.FailOn, r.ShowExisting, r.ShowAll = failOn, c.showExisting, c.showAll
		r.GroupBy = c.groupBy
		r.Fixes = c.proposal(cmd, r, paths)
		failure := outcome(r, func(f *rules.Finding) bool { return fails(r, f) })
		if c.view != report.Findings {
			a.reportInputs(r, true)
		}
		if err := c.write(a, r); err != nil {
			return outputError(err)
		}
		if c.view != report.Profiles && r.Inventory.ProfileCount() > 0 && !c.live.enabled {
			a.warnIfNoWorkload(r)
		}
		a.warnIfStillMalformed(r)
		return failure
	}
	return cmd
}

func (c *reporting) validate() (failOn rules.Severity, err error) {
	if c.format == "" {
		c.format = "text"
		if os.Getenv("GITHUB_ACTIONS") != "" {
			c.format = "github"
		}
	}
	formats := report.Formats(c.view)
	if !slices.Contains(formats, c.format) {
		return 0, fmt.Errorf("--format %q: use one of %s", c.format, strings.Join(formats, ", "))
	}
	for _, output := range c.outputs {
		if format, file, _ := strings.Cut(output, "="); file == "" || !slices.Contains(formats, format) {
			return 0, fmt.Errorf("--output %q: write it as FORMAT=FILE, with one of %s", output, strings.Join(formats, ", "))
		}
	}
	if c.failOn != "never" && (failOn.UnmarshalText([]byte(c.failOn)) != nil || failOn == rules.Off) {
		return 0, fmt.Errorf("--fail-on %q: use one of %s", c.failOn, strings.Join(failOnValues, ", "))
	}
	return failOn, nil
}

// write does the files first, since a closed pipe on standard output ends the program.
func (c *reporting) write(a *App, r *report.Report) error {
	var errs []error
	for _, output := range c.outputs {
		format, file, _ := strings.Cut(output, "=")
		var text bytes.Buffer
		err := r.Write(&text, c.view, format, false)
		if err == nil {
			err = writeWhole(c.root, file, text.Bytes(), nil)
		}
		errs = append(errs, err)
	}
	return errors.Join(append(errs, r.Write(a.Stdout, c.view, c.format, c.format == "text" && wantsColour(a.Stdout)))...)
}
