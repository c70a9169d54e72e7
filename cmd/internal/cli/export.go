package cli

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/internal/sys/shellwords"
)

// exportKind is one of the client's means of sharing.
type exportKind struct {
	plan func(*generator.State, generator.ExportRequest) (*generator.Export, error)
	// next says what to do with the export.
	next func(generator.ExportRequest) string
}

func (a *app) exportCommand() *cobra.Command {
	var request generator.ExportRequest

	plugin := a.exportSubcommand(&request, exportKind{(*generator.State).ExportPlugin, afterPlugin})
	plugin.Use = "plugin DIR"
	plugin.Short = "Write a plugin and its marketplace, with the lock and the executable"
	plugin.Example = `  sentinela export plugin ../policy --name acme
  sentinela export plugin ../policy --binaries dist --dry-run`

	managed := a.exportSubcommand(&request, exportKind{(*generator.State).ExportManaged, afterManaged})
	managed.Use = "managed DIR"
	managed.Short = "Write a managed drop-in, the lock and the executable, for an administrator to copy"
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

func (a *app) exportSubcommand(request *generator.ExportRequest, kind exportKind) *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			request.Dir = args[0]
			return a.export(*request, kind, dryRun)
		},
	}

	cmd.Flags().StringVar(&request.Name, "name", "sentinela", "call it `NAME`, to tell it from other exports")
	cmd.Flags().StringVar(&request.Binaries, "binaries", "", "add the builds for other systems that are under `DIR`")
	_ = cmd.MarkFlagDirname("binaries")
	a.writingFlags(cmd, &dryRun)
	return cmd
}

func (a *app) export(request generator.ExportRequest, kind exportKind, dryRun bool) error {
	if err := request.Check(); err != nil {
		return usageError{err}
	}
	request.Dir = a.fromDir(request.Dir)
	request.Binaries = a.fromDir(request.Binaries)

	target, err := a.target()
	if err != nil {
		return err
	}
	state, err := generator.Read(target)
	if err != nil {
		return err
	}

	export, err := kind.plan(state, request)
	if err == nil && !dryRun {
		err = export.Apply()
	}
	if err != nil {
		return err
	}
	return a.showExport(export, kind.next(request), dryRun)
}

// fromDir makes a path on the command line start at -C. An absolute one is what the client's commands take.
func (a *app) fromDir(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	dir, _ := filepath.Abs(a.dir) // it has been located already
	return filepath.Join(dir, path)
}

func (a *app) showExport(export *generator.Export, next string, dryRun bool) error {
	changes := slices.Concat(export.Programs, export.Changes)
	report := planReport{
		Changed:  len(changes) > 0,
		Written:  len(changes) > 0 && !dryRun,
		Files:    []string{},
		Diff:     export.Diff(),
		Warnings: append([]string{}, export.Warnings...),
	}
	for _, change := range changes {
		report.Files = append(report.Files, export.Name(change.Path))
	}
	if a.json {
		return printJSON(a.out, report)
	}

	a.out.diff(report.Diff)
	a.err.warn(report.Warnings...)
	if dryRun {
		return nil
	}

	a.nameWritten(export.Plan, changes)
	a.err.printf("%s\n", next)
	return nil
}

func afterPlugin(request generator.ExportRequest) string {
	return fmt.Sprintf("To try it: claude --plugin-dir %s\n"+
		"To install it: claude plugin marketplace add %[1]s && claude plugin install %s@%[2]s",
		shellwords.Quote(request.Dir), request.Name)
}

func afterManaged(request generator.ExportRequest) string {
	if request.InstalledAt != "" {
		return fmt.Sprintf("To install it, copy %s/ into %s, and then %s to the client's managed folder",
			request.Name, request.InstalledAt, request.DropIn())
	}
	return fmt.Sprintf("To try it: claude --settings %s\n"+
		"To install it, copy what the folder holds into /etc/claude-code (Linux), "+
		`/Library/Application Support/ClaudeCode (macOS) or C:\Program Files\ClaudeCode (Windows)`,
		shellwords.Quote(filepath.Join(request.Dir, request.DropIn())))
}
