// Package cli is sentinela's command line.
//
// Each command has a file of its name, with a constructor for its cobra command and a function that runs it. The
// commands only read flags and print: the work is done by the generator, the engine and the wizard. Every command that
// changes a project's settings builds a generator.Plan, so the preview and the write cannot differ.
//
// Results, diffs and JSON go to standard output; warnings and advice go to standard error. Commands return their
// errors, and only [Run] prints them and picks the exit status.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/internal/client/settings"
)

// app holds the streams and the flags that the commands share.
type app struct {
	in       io.Reader
	out, err *printer
	dir      string // It is the value of --directory.
	scope    string // It is the value of --scope, or "" if that was not given.
	format   string // It is the value of --format.
	json     bool   // It is the value of --json.
	dryRun   bool   // It is the value of --dry-run.
	fullDiff bool   // It is the value of --full.

	// target holds the files of the scope that --scope names, or else those of the project scope.
	target generator.Target
}

// usageError is a mistake on the command line. It gives exit status 2, and a hint to read the help.
type usageError struct{ error }

func usage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errFound gives exit status 1 without a message. A command returns it after printing a fault, a difference or a
// denial.
var errFound = errors.New("found something")

// Run runs a command and returns its exit status: 0 for success, 1 if the command failed or found something, and 2 for
// wrong usage.
func Run(args []string, in io.Reader, out, errOut io.Writer) int {
	a := &app{in: in, out: newPrinter(out), err: newPrinter(errOut)}
	root := a.wizardCommand()
	a.addCommands(root)
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "work as if started in `DIR`")
	_ = root.MarkPersistentFlagDirname("directory")
	root.SetArgs(args)
	root.SetOut(out)
	root.SetErr(errOut)
	root.SilenceErrors = true
	root.SilenceUsage = true
	// Without this, cobra refuses to run after a double click on Windows, which should start the wizard.
	cobra.MousetrapHelpText = ""

	// An error before a command starts is about usage: an unknown flag, say, or a folder that does not exist.
	started := false
	root.PersistentPreRunE = func(*cobra.Command, []string) (err error) {
		a.target, err = generator.Locate(a.dir, settings.Scope(cmp.Or(a.scope, string(settings.Project))))
		started = err == nil || errors.Is(err, generator.ErrNoHome)
		return err
	}
	command, err := root.ExecuteC()
	err = cmp.Or(err, a.out.failure)
	_, misused := errors.AsType[usageError](err)
	_, guessed := errors.AsType[guessError](err)
	switch {
	case err == nil:
		return 0
	case guessed:
		a.err.printf("%v\n", err)
		return 2
	case errors.Is(err, errFound):
		return 1
	case misused || !started || errors.Is(err, generator.ErrNoSuchName):
		a.err.printf("%v\nhint: %s --help\n", err, command.CommandPath())
		return 2
	}
	a.err.printf("%v\n", err)
	return 1
}

// scopeFlag adds --scope to a command. Help ends the flag's description, and says what happens without the flag.
func (a *app) scopeFlag(cmd *cobra.Command, help string) {
	cmd.Flags().StringVar(&a.scope, "scope", "", "`SCOPE` is project, local or user; "+help)
	completeWith(cmd, "scope", "project", "local", "user")
}

func (a *app) jsonFlag(cmd *cobra.Command) { cmd.Flags().BoolVar(&a.json, "json", false, "print JSON") }

// readStates reads the scope that --scope names, or else every scope. The states are for looking only, so they fetch
// nothing from the network.
func (a *app) readStates() (states []*generator.State, err error) {
	targets, err := generator.Targets(a.dir)
	if err != nil {
		return nil, err
	}
	if a.scope != "" {
		targets = []generator.Target{a.target}
	}

	for _, target := range targets {
		state, err := generator.Read(target)
		if err != nil {
			return nil, err
		}
		state.Offline = true
		states = append(states, state)
	}
	return states, nil
}

// fromDir makes a path on the command line absolute, starting from the folder of -C.
func (a *app) fromDir(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	dir, _ := filepath.Abs(a.dir) // The folder has been located already.
	return filepath.Join(dir, path)
}
