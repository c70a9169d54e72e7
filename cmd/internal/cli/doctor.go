package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sentinela/generator/doctor"
	"sentinela/internal/client/settings"
)

type doctorOptions struct {
	fix, dryRun bool
	format      string
}

func (a *app) doctorCommand() *cobra.Command {
	var opts doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find hooks that cannot work, anyone's, and fix what is safe to",
		Example: `  sentinela doctor
  sentinela doctor --fix --dry-run
  sentinela doctor --scope project --format github`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.runDoctor(opts) },
	}

	cmd.Flags().BoolVar(&opts.fix, "fix", false, "fix what has one right answer")
	cmd.Flags().BoolVar(&opts.dryRun, "dry-run", false, "show the diff of --fix and write nothing")
	cmd.Flags().StringVar(&opts.format, "format", "",
		"`FORMAT` is text, json or github (annotations for GitHub Actions)")
	_ = cmd.RegisterFlagCompletionFunc("format",
		cobra.FixedCompletions(doctorFormats(), cobra.ShellCompDirectiveNoFileComp))
	a.scopeFlag(cmd, "all if not given")
	a.jsonFlag(cmd)
	return cmd
}

func doctorFormats() []string { return []string{"text", "json", "github"} }

func (a *app) runDoctor(opts doctorOptions) error {
	switch {
	case a.json && opts.format != "" && opts.format != "json":
		return usage("--json and --format %s ask for different output; give one", opts.format)
	case a.json:
		opts.format = "json"
	case opts.format == "":
		opts.format = "text"
	case !slices.Contains(doctorFormats(), opts.format):
		return usage("unknown format %q; choose text, json or github", opts.format)
	}

	var scopes []settings.Scope
	if a.scope != "" {
		scopes = append(scopes, settings.Scope(a.scope))
	}
	if opts.fix || opts.dryRun {
		if err := a.applyFixes(scopes, opts); err != nil {
			return err
		}
	}

	report, err := doctor.Inspect(a.dir, scopes...)
	if err != nil {
		return err
	}

	switch opts.format {
	case "json":
		err = printJSON(a.out, report)
	case "github":
		err = a.annotate(report)
	default:
		a.showFindings(report.Findings)
	}

	if opts.format != "json" {
		a.showDoctorTotals(report)
	}
	if err == nil && slices.ContainsFunc(report.Findings, isError) {
		return errFound
	}
	return err
}

func isError(f doctor.Finding) bool { return f.Severity == doctor.Error }

// applyFixes shows the diff of each safe fix and, unless this is a dry run, writes the fix.
func (a *app) applyFixes(scopes []settings.Scope, opts doctorOptions) error {
	fixes, err := doctor.Fixes(a.dir, scopes...)
	if err != nil {
		return err
	}

	// A program reads the other formats from standard output, so the diffs must stay out of it.
	diffs := a.out
	if opts.format != "text" {
		diffs = a.err
	}

	for _, fix := range fixes {
		if !opts.dryRun {
			if _, err := fix.Apply(); err != nil {
				return err
			}
		}

		diffs.diff(fix.Diff())
		a.err.warn(fix.Warnings...)
		if !opts.dryRun {
			a.err.printf("Wrote %s. To take it back: sentinela undo --scope %s\n", fix.Name(fix.Settings), fix.Scope)
		}

		if len(fix.Starting) > 0 {
			a.err.printf("With this, these hooks start running:\n")
		}
		for _, hook := range fix.Starting {
			a.err.printf("  %.200s\n", oneLine(hook))
		}
	}
	return nil
}

// showFindings prints findings as a compiler does. The first line of a message is the problem, and the rest is the fix.
func (a *app) showFindings(findings []doctor.Finding) {
	for _, f := range findings {
		colour := yellow
		if isError(f) {
			colour = red
		}

		problem, fix, _ := strings.Cut(f.Message, "\n")
		a.out.styled(bold, "%s:%d:%d: ", oneLine(f.File), f.Line, f.Column)
		a.out.styled(colour, "%s %s", f.Severity, f.Code)
		a.out.printf(": %s\n%s\n", problem, indented("fix: "+fix, "  "))
	}
}

// showDoctorTotals prints the report's notes, and the numbers of errors, warnings and possible fixes.
func (a *app) showDoctorTotals(report doctor.Report) {
	for _, note := range report.Notes {
		a.err.styled(faint, "%s: note: %s\n", oneLine(note.File), oneLine(note.Message))
	}

	var errs, fixable int
	for _, f := range report.Findings {
		if isError(f) {
			errs++
		}
		if f.Fixable {
			fixable++
		}
	}

	switch warnings := len(report.Findings) - errs; {
	case len(report.Findings) == 0:
		a.err.printf("No faults found.\n")
	case fixable > 0:
		a.err.printf("\nErrors: %d. Warnings: %d. `sentinela doctor --fix` fixes %d.\n", errs, warnings, fixable)
	default:
		a.err.printf("\nErrors: %d. Warnings: %d.\n", errs, warnings)
	}
}
