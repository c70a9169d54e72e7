package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/generator/export"
	"sentinela/internal/sys/shellwords"
)

// instructions says how to try and install one kind of export.
type instructions func(export.Request) string

// exporter plans one kind of export.
type exporter func(*generator.State, export.Request) (*generator.Plan, error)

func (a *app) exportCommand() *cobra.Command {
	var request export.Request

	plugin := a.exportSubcommand(&request, export.Plugin, afterPlugin)
	plugin.Use = "plugin DIR"
	plugin.Short = "Write a plugin and its marketplace, with the lock and the executable"
	plugin.Example = `  sentinela export plugin ../policy --name acme
  sentinela export plugin ../policy --binaries dist --dry-run`

	managed := a.exportSubcommand(&request, export.Managed, afterManaged)
	managed.Use = "managed DIR"
	managed.Short = "Write managed settings and the hook program, for an administrator to install"
	managed.Example = `  sentinela export managed ../policy
  sentinela export managed ../policy --installed-at /etc/claude-code`
	managed.Flags().StringVar(&request.InstalledAt, "installed-at", "",
		"look for the lock and the executable only under `FOLDER`, and not in each system's own and then DIR")

	cmd := &cobra.Command{
		Use:   "export",
		Short: "Share the manifest as a plugin or as managed settings",
		Example: `  sentinela export plugin ../policy
  sentinela export managed ../policy`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usage("say what to export: plugin DIR or managed DIR") },
	}
	cmd.AddCommand(plugin, managed)
	return cmd
}

// exportSubcommand returns a subcommand with the flags that both kinds of export share.
func (a *app) exportSubcommand(request *export.Request, plan exporter, next instructions) *cobra.Command {
	cmd := &cobra.Command{
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			request.Dir = a.fromDir(args[0]) // The instructions need absolute paths.
			request.Binaries = a.fromDir(request.Binaries)
			return a.export(*request, plan, next(*request))
		},
	}

	cmd.Flags().StringVar(&request.Name, "name", "sentinela", "call it `NAME`, to tell it from other exports")
	cmd.Flags().StringVar(&request.Binaries, "binaries", "", "add the builds for other systems that are under `DIR`")
	_ = cmd.MarkFlagDirname("binaries")
	a.writingFlags(cmd)
	return cmd
}

func (a *app) export(request export.Request, plan exporter, next string) error {
	if err := request.Check(); err != nil {
		return usageError{err}
	}
	state, err := generator.Read(a.target)
	if err != nil {
		return err
	}
	planned, err := plan(state, request)
	if err == nil && !a.dryRun {
		_, err = planned.Apply() // An export installs nothing, so there are no notes.
	}
	if err != nil {
		return err
	}

	if a.json {
		return printJSON(a.out, a.reportOf(planned))
	}
	a.out.diff(planned.Diff())
	a.err.warn(planned.Warnings...)
	if !a.dryRun {
		a.listWritten(planned, "")
		a.err.printf("%s\n", next)
	}
	return nil
}

func afterPlugin(request export.Request) string {
	return fmt.Sprintf("To try it: claude --plugin-dir %s\n"+
		"To install it: claude plugin marketplace add %[1]s && claude plugin install %s@%[2]s",
		shellwords.Quote(request.Dir), request.Name)
}

func afterManaged(request export.Request) string {
	if request.InstalledAt != "" {
		return fmt.Sprintf("To install it, copy %s/ into %s, and then %s to the client's managed folder",
			request.Name, request.InstalledAt, request.DropIn())
	}
	return fmt.Sprintf("To try it: claude --settings %s\n"+
		"To install it, copy what the folder holds into /etc/claude-code (Linux), "+
		`/Library/Application Support/ClaudeCode (macOS) or C:\Program Files\ClaudeCode (Windows)`,
		shellwords.Quote(filepath.Join(request.Dir, request.DropIn())))
}
