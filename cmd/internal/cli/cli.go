// Package cli is the command line: a file per command. Only [Run] prints errors and picks exit codes.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/internal/client/settings"
)

// app is what every command needs.
type app struct {
	in       io.Reader
	out, err *printer
	dir      string
	scope    string
	json     bool
}

// usageError is a mistake on the command line.
type usageError struct{ error }

func usage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errFound ends a command that has already printed what it found.
var errFound = errors.New("found something")

// Run runs a command and returns its exit status: 0 done, 1 failed or found something, 2 wrong usage.
func Run(args []string, in io.Reader, out, errOut io.Writer) int {
	a := &app{in: in, out: newPrinter(out), err: newPrinter(errOut)}
	root := a.wizardCommand()
	root.AddCommand(a.listCommand(), a.applyCommand(), a.diffCommand(), a.removeCommand(), a.undoCommand(),
		a.importCommand(), a.updateCommand(), a.migrateCommand(), a.exportCommand(),
		a.doctorCommand(), a.tryCommand(), a.logCommand(), a.replayCommand(), a.eventsCommand(), a.schemaCommand())
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "work as if started in `DIR`")
	_ = root.MarkPersistentFlagDirname("directory")
	root.SetArgs(args)
	root.SetOut(out)
	root.SetErr(errOut)
	root.SilenceErrors = true
	root.SilenceUsage = true
	cobra.MousetrapHelpText = ""
	addCompletion(root)

	started := false // any error before a command starts is cobra's, about usage
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		_, err := generator.Locate(a.dir, settings.Scope(cmp.Or(a.scope, string(settings.Project))))
		if err != nil && !errors.Is(err, generator.ErrNoHome) {
			return err
		}
		started = true
		return nil
	}
	command, err := root.ExecuteC()
	if err == nil {
		err = a.out.failure
	}
	_, misused := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFound):
		return 1
	case misused || !started || errors.Is(err, generator.ErrNoSuchName):
		a.err.printf("%v\nhint: %s --help\n", err, command.CommandPath())
		return 2
	}
	a.err.printf("%v\n", err)
	return 1
}

func (a *app) scopeFlag(cmd *cobra.Command, help string) {
	cmd.Flags().StringVar(&a.scope, "scope", "", "`SCOPE` is project, local or user; "+help)
	_ = cmd.RegisterFlagCompletionFunc("scope",
		cobra.FixedCompletions([]string{"project", "local", "user"}, cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) jsonFlag(cmd *cobra.Command) { cmd.Flags().BoolVar(&a.json, "json", false, "print JSON") }

func (a *app) target() (generator.Target, error) {
	return generator.Locate(a.dir, settings.Scope(cmp.Or(a.scope, string(settings.Project))))
}

// states reads the scope that --scope names, or else all.
func (a *app) states() (states []*generator.State, err error) {
	targets, err := generator.Targets(a.dir)
	if a.scope != "" {
		targets = make([]generator.Target, 1)
		targets[0], err = a.target()
	}
	for _, target := range targets {
		var state *generator.State
		if err == nil {
			state, err = generator.Read(target)
		}
		if err == nil {
			state.Offline = true
		}
		states = append(states, state)
	}
	return states, err
}
