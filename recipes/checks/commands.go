package checks

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/wordlist"
	"sentinela/internal/toolchain"
)

// gate runs the command lines that must pass before a commit is made or a turn ends.
type gate struct {
	pass    *engine.Pass
	budget  toolchain.Budget
	root    string
	subject string          // The subject names what is checked, such as "this commit".
	changed func() []string // It lists the changed files, and is called only if they are needed.
	reply   *hook.Reply     // The reply tells the user of what could not be checked.
}

// newGate returns a gate whose timeout, in seconds, starts now.
func newGate(pass *engine.Pass, timeout int, root, subject string, changed func() []string) gate {
	budget := toolchain.NewBudget(pass.Context, engine.Seconds(timeout))
	return gate{pass: pass, budget: budget, root: root, subject: subject, changed: changed, reply: &hook.Reply{}}
}

// gateRun is the result of one of a gate's command lines.
type gateRun struct {
	line string
	proc.Result
	newLines []string // If an earlier run failed too, these lines of output are new.
}

// run returns the runs that passed or failed. A timeout or a missing program says nothing about the code, so it becomes
// a message for the user.
func (g gate) run(commands []string) (runs []gateRun) {
	for _, line := range commands {
		var result proc.Result
		if toolchain.TakesFiles(line) {
			result = g.budget.RunOnFiles(line, g.root, g.files())
		} else {
			result = g.budget.RunLine(line, g.root)
		}

		switch name := g.pass.Check.Name; {
		case result.TimedOut:
			g.reply.Append(engine.Tell("%s timed out after %v in `%s`, so %s is unchecked. "+
				"Raise %[1]s.timeout if it needs longer.", name, g.budget.Timeout, line, g.subject))
			return runs
		case toolchain.CouldNotStart(result) && !g.introduced(toolchain.AbsentProgram(result)):
			g.reply.Append(g.pass.CouldNotRun(fmt.Sprintf("%s's `%s`", name, line), result.Output))
		default:
			runs = append(runs, gateRun{line: line, Result: result})
		}
	}
	return runs
}

// files returns the changed files that exist inside the root, sorted.
func (g gate) files() []string {
	isOutside := func(path string) bool { return !paths.Inside(g.root, path) }
	return slices.DeleteFunc(paths.ExistingFiles(slices.Clone(g.changed())), isOutside)
}

// introduced reports whether the changes have made a task call a program, as a typing mistake in the test script of
// package.json does. That such a program is missing is a failure of the change.
func (g gate) introduced(program string) bool {
	taskFiles := slices.DeleteFunc(g.files(), func(path string) bool {
		return !wordlist.Has("package.json Makefile makefile GNUmakefile", filepath.Base(path))
	})
	if program == "" || len(taskFiles) == 0 {
		return false
	}
	args := append([]string{"diff", "--name-only", "-S" + program, "HEAD", "--"}, taskFiles...)
	changed, _ := repo.Ask(g.root, args...)
	return changed != ""
}

// describeFailures tells the model what to fix. The commands share the allowed length of output equally.
func describeFailures(heading string, failed []gateRun) string {
	maxBytes := 2 * text.MaxOutput / len(failed)
	reports := []string{heading}

	for _, r := range failed {
		report := fmt.Sprintf("`%s` fails (exit %d)", r.line, r.Code)
		if r.newLines != nil {
			report += ". It was failing before your work too, and only this is new:\n" +
				text.Trim(strings.Join(r.newLines, "\n"), maxBytes)
		} else {
			report += ":\n" + text.Trim(r.Output, maxBytes)
		}
		reports = append(reports, report)
	}
	return strings.Join(reports, "\n\n")
}

// timedOut tells the user that a program was stopped, and which option gives it longer.
func timedOut(pass *engine.Pass, program string, budget toolchain.Budget) hook.Reply {
	return engine.Tell("%s timed out after %v and was stopped. Raise %s.timeout if it needs longer.",
		program, budget.Timeout, pass.Check.Name)
}
