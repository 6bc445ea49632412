package cli

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/fix"
	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/report"
	"github.com/fargatelint/fargatelint/sources"
)

type fixing struct {
	reporting
	unsafe, dryRun bool
}

func (a *App) fixCommand() *cobra.Command {
	c := &fixing{reporting: reporting{view: report.Findings, format: "text"}}
	cmd := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Rewrite manifests and Terraform to remove findings",
		Long: `Rewrite manifests and Terraform to remove findings, and report those that remain.

It makes only the fixes that change no placement that works today, unless --unsafe is given.
It edits only files within the paths. The exit status is that of a check on the result.`,
		Example: `  fargatelint fix --dry-run
  fargatelint fix
  fargatelint fix --unsafe infra k8s`,
		RunE: func(cmd *cobra.Command, paths []string) error { return c.fix(a, cmd, paths) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&c.dryRun, "dry-run", false, "print a unified diff, and write nothing")
	flags.BoolVar(&c.unsafe, "unsafe", false, "also make the fixes that may move a pod or change how it works")
	flags.StringVar(&c.failOn, "fail-on", "error", "the least `severity` that fails the run: "+strings.Join(failOnValues, ", "))
	c.register(cmd)
	flags.BoolVar(&c.showExisting, "show-existing", false, "also fix and list the findings that the base had")
	return cmd
}

func (c *fixing) fix(a *App, cmd *cobra.Command, paths []string) error {
	if isTrying(cmd) {
		return errors.New("fix works on the profiles as they are written; leave out --try")
	}
	failOn, err := c.validate()
	if err != nil {
		return err
	}
	r, err := c.run(a, cmd, paths)
	if err != nil {
		return err
	}
	opts := c.fixOptions(paths)
	opts.Unsafe = c.unsafe
	fixed, err := fix.Run(cmd.Context(), r.Result, opts)
	if err != nil {
		return err
	}
	to := a.Stdout
	if c.dryRun {
		to, err = a.Stderr, a.printDiff(fixed.Files) // so that standard output is a patch
	} else {
		err = save(c.root, fixed.Files.Sorted())
	}
	if err != nil {
		return err
	}
	r.Result, r.FailOn, r.ShowExisting = fixed.Result, failOn, c.showExisting
	failure := outcome(r, r.Fails)
	w := textWriter(to)
	report.WriteFixes(w, fixed, c.dryRun)
	if err = w.Flush(); err == nil {
		err = r.Write(to, c.view, c.format, w.Colour)
	}
	if err != nil {
		return outputError(err)
	}
	a.warnIfStillMalformed(r)
	return failure
}

// isTrying reports whether the findings are for profiles that the files do not have, so that no edit may rest on them.
func isTrying(cmd *cobra.Command) bool { return cmd.Flags().Changed("try") }

// proposal returns a function for [report.Report.Fixes].
func (c *reporting) proposal(cmd *cobra.Command, r *report.Report, paths []string) func() *fix.Proposal {
	return sync.OnceValue(func() *fix.Proposal {
		if isTrying(cmd) {
			return &fix.Proposal{}
		}
		return fix.Propose(cmd.Context(), r.Result, c.fixOptions(paths))
	})
}

// fixOptions is for use once the inputs have been read.
func (c *reporting) fixOptions(paths []string) fix.Options {
	opts := fix.Options{Root: c.root, Whole: c.whole, NamespaceIsGiven: c.inputs.Namespace != "", Existing: c.showExisting}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, path := range paths {
		if dir, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
			path = dir // the root has no links in it either
		}
		relative, _ := relativeTo(c.root, path)
		opts.Paths = append(opts.Paths, filepath.ToSlash(relative))
	}
	return opts
}

func (a *App) printDiff(files fix.Files) error {
	w := textWriter(a.Stdout)
	leftOut := report.WriteDiff(w, files)
	err := w.Flush()
	for _, why := range leftOut {
		a.say("the diff leaves out %s", why)
	}
	return outputError(err)
}

// save writes no file if any has changed since it was read. It looks at each again just before it replaces it.
func save(root string, files []*sources.Draft) error {
	isUnchanged := func(file *sources.Draft) error {
		if now, err := os.ReadFile(filepath.Join(root, file.Name)); err != nil || !bytes.Equal(now, file.Saved) {
			return errChanged
		}
		return nil
	}
	for _, file := range files {
		if isUnchanged(file) != nil {
			return exitError{exitOutput, file.Name + " has changed since it was read, so no file was written; run fix again"}
		}
	}
	for i, file := range files {
		err := writeWhole(root, filepath.Join(root, file.Name), file.Bytes(), func() error { return isUnchanged(file) })
		if err == nil {
			continue
		}
		message := "cannot write " + err.Error()
		if i > 0 {
			message += "; the files up to " + files[i-1].Name + " were fixed"
		}
		return exitError{exitOutput, message}
	}
	return nil
}

var errChanged = errors.New("it has changed since it was read")
