package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"sentinela/generator"
	"sentinela/generator/doctor"
)

type doctorReport struct {
	Findings []doctor.Finding `json:"findings"`
}

func (a *app) doctorCommand() *cobra.Command {
	var fix, dry bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find hooks that cannot work, anyone's, and mend what is safe to",
		Example: `  sentinela doctor
  sentinela doctor --fix --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			var scopes []generator.Scope
			if a.scope != "" {
				scopes = append(scopes, generator.Scope(a.scope))
			}
			if fix || dry {
				if err := a.mend(scopes, dry); err != nil {
					return err
				}
			}
			findings, err := doctor.Examine(a.dir, scopes...)
			if err != nil {
				return err
			}
			return a.showFindings(findings)
		},
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "mend what has one right answer")
	cmd.Flags().BoolVar(&dry, "dry-run", false, "show the diff of --fix and write nothing")
	a.scopeFlag(cmd, "all if not given")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) mend(scopes []generator.Scope, dry bool) error {
	mends, err := doctor.Mends(a.dir, scopes...)
	if err != nil {
		return err
	}
	for _, mend := range mends {
		if !dry {
			if _, err := mend.Apply(); err != nil {
				return err
			}
		}
		if a.json {
			a.err.diff(mend.Diff())
		} else {
			a.out.diff(mend.Diff())
		}
		a.err.warn(mend.Warnings...)
		if !dry {
			a.err.printf("Wrote %s. To take it back: sentinela undo --scope %s\n", mend.Name(mend.Settings), mend.Scope)
		}
		if len(mend.Starting) > 0 {
			a.err.printf("With this, these hooks start running:\n")
		}
		for _, hook := range mend.Starting {
			a.err.printf("  %.200s\n", oneLine(hook))
		}
	}
	return nil
}

func (a *app) showFindings(findings []doctor.Finding) (err error) {
	errs, fixable := 0, 0
	for _, f := range findings {
		colour := yellow
		if f.Severity == doctor.Error {
			errs, colour = errs+1, red
		}
		if f.Fixable {
			fixable++
		}
		if problem, mend, _ := strings.Cut(f.Message, "\n"); !a.json {
			a.out.styled(bold, "%s:%d:%d: ", f.File, f.Line, f.Column)
			a.out.styled(colour, "%s %s", f.Severity, f.Code)
			a.out.printf(": %s\n%s\n", problem, indented("mend: "+mend, "  "))
		}
	}
	switch {
	case a.json:
		err = printJSON(a.out, doctorReport{findings})
	case len(findings) == 0:
		a.err.printf("No faults found.\n")
	case fixable > 0:
		a.err.printf("\nErrors: %d. Warnings: %d. `sentinela doctor --fix` mends %d.\n", errs, len(findings)-errs, fixable)
	default:
		a.err.printf("\nErrors: %d. Warnings: %d.\n", errs, len(findings)-errs)
	}
	if err == nil && errs > 0 {
		return errFound
	}
	return err
}
