// Package cli is the command line: one file a command, and their flags.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/report"
	"github.com/fargatelint/fargatelint/sources"
)

// The exit statuses. Those from 64 up follow sysexits.h.
const (
	exitFindings    = 3
	exitUsage       = 64
	exitMalformed   = 65
	exitMissing     = 66
	exitUnavailable = 69
	exitBug         = 70
	exitOutput      = 74
)

// An exitError ends the program with a status, and a message if it has one.
type exitError struct {
	status  int
	message string
}

func (e exitError) Error() string { return e.message }

// An App is one run of the program.
type App struct {
	Version        string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run runs a command line, and returns the exit status.
func (a *App) Run(ctx context.Context, args []string) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			a.say("internal error: %v; please report this bug", cause)
			status = exitBug
		}
	}()
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if err.Error() != "" {
		a.say("%s", strings.Join(strings.Fields(err.Error()), " "))
	}
	exit, isExit := errors.AsType[exitError](err)
	switch {
	case isExit:
		return exit.status
	case errors.Is(err, sources.ErrMissing):
		return exitMissing
	case errors.Is(err, sources.ErrUnavailable):
		return exitUnavailable
	}
	return exitUsage
}

// say writes one line to standard error.
func (a *App) say(format string, args ...any) {
	w := report.NewWriter(a.Stderr, report.Text)
	w.Printf("fargatelint: %s\n", report.Printable(fmt.Sprintf(format, args...)))
	_ = w.Flush() // there is nowhere left to report that
}

// textWriter returns a writer that has colours if to is a terminal.
func textWriter(to io.Writer) *report.Writer {
	w := report.NewWriter(to, report.Text)
	w.Colour = wantsColour(to)
	return w
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func wantsColour(w io.Writer) bool {
	return isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func outputError(err error) error {
	if err == nil {
		return nil
	}
	return exitError{exitOutput, "cannot write the report: " + err.Error()}
}

func (a *App) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "fargatelint",
		Short: "Find out before the merge where each pod will run on EKS Fargate, and whether it will start",
		Long: `fargatelint joins EKS Fargate profiles (Terraform, eksctl, CloudFormation, Pulumi, the EKS API)
with Kubernetes workloads (manifests, Helm, Kustomize, dumps, a live cluster), as EKS does
when a pod is created.

Exit status: 0 passes, 3 findings, 64 bad usage, 65 malformed input, 66 a missing path or
no profile, 69 AWS or the cluster could not be reached.`,
		Example: `  fargatelint check
  fargatelint check --base origin/main
  kubectl get pods -A -o json | fargatelint census - --eks-cluster prod
  fargatelint explain deploy/api -n shop`,
		Version:       a.Version,
		SilenceErrors: true, SilenceUsage: true,
	}
	root.SetVersionTemplate("fargatelint {{.Version}}\n")
	groupFlagsInHelp(root)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(a.checkCommand(), a.fixCommand(), a.censusCommand(), a.profilesCommand(), a.explainCommand(), a.watchCommand(), a.rulesCommand(), a.initCommand(), a.versionCommand())
	return root
}
