package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sentinela/generator/doctor"
	"sentinela/internal/client/settings"
)

func (a *app) doctorCommand() *cobra.Command {
	var fix bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find hooks and permission rules that cannot work, whoever wrote them",
		Example: `  sentinela doctor
  sentinela doctor --fix --dry-run
  sentinela doctor --scope project --format github`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return a.doctor(fix) },
	}

	cmd.Flags().BoolVar(&fix, "fix", false, "fix the faults that have only one right answer")
	cmd.Flags().BoolVar(&a.dryRun, "dry-run", false, "show the diff of --fix and write nothing")
	a.formatFlags(cmd)
	a.scopeFlag(cmd, "all if not given")
	return cmd
}

// formatFlags adds --format and --json to a command that prints findings. Asking for JSON with either sets a.json.
func (a *app) formatFlags(cmd *cobra.Command) {
	formats := []string{"text", "json", "github"}
	cmd.Flags().StringVar(&a.format, "format", "", "`FORMAT` is text, json or github (annotations for GitHub Actions)")
	completeWith(cmd, "format", formats...)
	a.jsonFlag(cmd)

	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case a.format == "json":
			a.json = true
		case a.format != "" && a.json:
			return usage("--json and --format %s ask for different output; give one", a.format)
		case a.format != "" && !slices.Contains(formats, a.format):
			return usage("unknown format %q; choose text, json or github", a.format)
		}
		return nil
	}
}

func (a *app) doctor(fix bool) error {
	var scopes []settings.Scope
	if a.scope != "" {
		scopes = append(scopes, a.target.Scope)
	}
	if fix || a.dryRun {
		if err := a.applyFixes(scopes); err != nil {
			return err
		}
	}
	return a.showReport(doctor.Inspect(a.dir, scopes...))
}

// showReport takes the results of an inspection. It prints the report in the chosen format, and returns errFound if the
// report has an error.
func (a *app) showReport(report doctor.Report, err error) error {
	switch {
	case err != nil:
	case a.json:
		err = printJSON(a.out, report)
	case a.format == "github":
		a.annotate(report.Findings)
		a.showDoctorTotals(report)
	default:
		a.showFindings(report.Findings)
		a.showDoctorTotals(report)
	}

	if err == nil && slices.ContainsFunc(report.Findings, isError) {
		return errFound
	}
	return err
}

func isError(f doctor.Finding) bool { return f.Severity == doctor.Error }

// applyFixes shows the diff of each safe fix and, unless this is a dry run, writes the fix.
func (a *app) applyFixes(scopes []settings.Scope) error {
	fixes, err := doctor.Fixes(a.dir, scopes...)
	if err != nil {
		return err
	}

	// A program reads the other formats from standard output, so the diffs must stay out of it.
	diffs := a.out
	if a.json || a.format == "github" {
		diffs = a.err
	}

	for _, fix := range fixes {
		if !a.dryRun {
			if _, err := fix.Apply(); err != nil {
				return err
			}
		}

		diffs.diff(fix.Diff())
		a.err.warn(fix.Warnings...)
		for _, script := range fix.Executable {
			diffs.printf("chmod +x %s\n", oneLine(fix.Name(script)))
		}
		if !a.dryRun && len(fix.Changes) > 0 {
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

		problem, fix, _ := strings.Cut(f.Message, "\n")
		a.out.styled(bold, "%s: ", at[0])
		a.out.styled(verdictStyle(f.Severity), "%s %s", f.Severity, f.Code)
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
