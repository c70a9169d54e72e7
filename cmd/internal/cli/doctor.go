package cli

import (
	"fmt"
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
		Short: "Find hooks and permission rules that cannot work, whoever wrote them",
		Example: `  sentinela doctor
  sentinela doctor --fix --dry-run
  sentinela doctor --scope project --format github`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.runDoctor(opts) },
	}

	cmd.Flags().BoolVar(&opts.fix, "fix", false, "fix the faults that have only one right answer")
	cmd.Flags().BoolVar(&opts.dryRun, "dry-run", false, "show the diff of --fix and write nothing")
	a.formatFlags(cmd, &opts.format)
	a.scopeFlag(cmd, "all if not given")
	return cmd
}

// formatFlags adds --format and --json to a command that prints findings. When the command runs, format holds the
// outcome of both.
func (a *app) formatFlags(cmd *cobra.Command, format *string) {
	formats := []string{"text", "json", "github"}
	cmd.Flags().StringVar(format, "format", "", "`FORMAT` is text, json or github (annotations for GitHub Actions)")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	a.jsonFlag(cmd)

	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case a.json && *format != "" && *format != "json":
			return usage("--json and --format %s ask for different output; give one", *format)
		case a.json:
			*format = "json"
		case *format == "":
			*format = "text"
		case !slices.Contains(formats, *format):
			return usage("unknown format %q; choose text, json or github", *format)
		}
		return nil
	}
}

func (a *app) runDoctor(opts doctorOptions) error {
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
	return a.showReport(report, opts.format)
}

// showReport prints a report in a format, and returns errFound if the report has an error.
func (a *app) showReport(report doctor.Report, format string) (err error) {
	switch format {
	case "json":
		err = printJSON(a.out, report)
	case "github":
		err = a.annotate(report)
	default:
		a.showFindings(report.Findings)
	}

	if format != "json" {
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
		for _, script := range fix.Executable {
			diffs.printf("chmod +x %s\n", oneLine(fix.Name(script)))
		}
		if !opts.dryRun && len(fix.Changes) > 0 {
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
// A finding that is repeated is printed once, followed by its other places.
func (a *app) showFindings(findings []doctor.Finding) {
	places := map[string][]string{}
	for _, f := range findings {
		key := f.Severity + f.Message
		places[key] = append(places[key], fmt.Sprintf("%s:%d:%d", oneLine(f.File), f.Line, f.Column))
	}

	for _, f := range findings {
		key := f.Severity + f.Message
		at, unprinted := places[key]
		if !unprinted {
			continue
		}
		delete(places, key)

		colour := yellow
		if isError(f) {
			colour = red
		}

		problem, fix, _ := strings.Cut(f.Message, "\n")
		a.out.styled(bold, "%s: ", at[0])
		a.out.styled(colour, "%s %s", f.Severity, f.Code)
		a.out.printf(": %s\n%s\n", problem, indented("fix: "+fix, "  "))
		if len(at) > 1 {
			a.out.printf("  also at: %s\n", strings.Join(at[1:], ", "))
		}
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
