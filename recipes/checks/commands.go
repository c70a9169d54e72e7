package checks

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/wordlist"
	"sentinela/internal/toolchain"
	"sentinela/internal/toolchain/script"
)

// gateRun is the result of one of a gate's command lines.
type gateRun struct {
	line string
	proc.Result
	newLines []string // If an earlier run failed too, these lines of output are new.
}

// runGate runs a gate's commands, and returns the runs that passed or failed. A timeout or a missing program says
// nothing about the code, so it becomes a message for the user in reply. The files function is called only if it is
// needed.
func runGate(pass *engine.Pass, g gate, files func() []string) (runs []gateRun, reply hook.Reply) {
	budget := script.NewBudget(pass.Context, g.timeout)
	for _, line := range g.commands {
		var result proc.Result
		if script.TakesFiles(line) {
			result = budget.RunOnFiles(line, g.root, files())
		} else {
			result = budget.RunLine(line, g.root)
		}

		switch name := pass.Check.Name; {
		case result.TimedOut:
			reply.Append(engine.Tell("%s timed out after %v in `%s`, so %s is unchecked. "+
				"Raise %[1]s.timeout if it needs longer.", name, g.timeout, line, g.subject))
			return runs, reply
		case toolchain.CouldNotStart(result) && !introduced(toolchain.AbsentProgram(result), g.root, files):
			reply.Append(pass.CouldNotRun(fmt.Sprintf("%s's `%s`", name, line), result.Output))
		default:
			runs = append(runs, gateRun{line: line, Result: result})
		}
	}
	return runs, reply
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

// introduced reports whether the changes to the files have made a task call a program, as a typing mistake in the test
// script of package.json does. That such a program is missing is a failure of the change.
func introduced(program, root string, files func() []string) bool {
	if program == "" {
		return false
	}
	taskFiles := slices.DeleteFunc(slices.Clone(files()), func(path string) bool {
		return !wordlist.Has("package.json Makefile makefile GNUmakefile", filepath.Base(path))
	})
	if len(taskFiles) == 0 {
		return false
	}
	changed, _ := repo.Ask(root, append([]string{"diff", "--name-only", "-S" + program, "HEAD", "--"}, taskFiles...)...)
	return changed != ""
}

// gate is a list of command lines that must pass before a commit is made or a turn ends.
type gate struct {
	commands []string
	root     string
	timeout  time.Duration
	subject  string // The subject names what is checked, such as "this commit".
}

// timedOut tells the user that a program was stopped, and which option gives it longer.
func timedOut(pass *engine.Pass, program string, timeout int) hook.Reply {
	return engine.Tell("%s timed out after %v and was stopped. Raise %s.timeout if it needs longer.",
		program, engine.Seconds(timeout), pass.Check.Name)
}
