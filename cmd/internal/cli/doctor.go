package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sentinela/generator/doctor"
	"sentinela/internal/client/settings"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/repo"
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
	keys, repeats := lists.Group(findings, func(f doctor.Finding) string { return f.Severity + f.Message })
	for _, key := range keys {
		var at []string
		for _, f := range repeats[key] {
			at = append(at, fmt.Sprintf("%s:%d:%d", oneLine(f.File), f.Line, f.Column))
		}

		f := repeats[key][0]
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

// annotate prints findings as workflow commands of GitHub Actions, which a pull request shows beside the lines at
// fault.
func (a *app) annotate(findings []doctor.Finding) {
	message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")

	// GitHub's file names start at the top of the repository. Outside one, Rel fails and the folder is "".
	folder, _ := filepath.Rel(repo.Find(a.target.Project).Top, a.target.Project)

	for _, f := range findings {
		// Credentials are hidden first, since one that follows an escaped line break would no longer start a word.
		text := strings.Replace(secrets.Redact(f.Message), "\n", "\nfix: ", 1)
		place := ""
		if strings.HasPrefix(f.File, "~/") || filepath.IsAbs(f.File) {
			// A file outside the repository cannot be annotated, so the message names it.
			text = fmt.Sprintf("%s:%d: %s", f.File, f.Line, text)
		} else {
			file := property.Replace(filepath.ToSlash(filepath.Join(folder, f.File)))
			place = fmt.Sprintf("file=%s,line=%d,col=%d,", file, f.Line, f.Column)
		}
		a.out.printf("::%s %stitle=%s::%s\n", f.Severity, place, f.Code, message.Replace(text))
	}
}
