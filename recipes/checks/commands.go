package checks

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/wordlist"
	"sentinela/internal/toolchain"
	"sentinela/internal/toolchain/script"
)

// filesPlaceholder stands, in a user's command line, for the files that the command is to work on.
const filesPlaceholder = "{files}"

// maxArguments is the most files given to one run of a program. It keeps a command line within every system's limit.
const maxArguments = 200

// timeBudget is the time that all the programs of one check share.
type timeBudget struct {
	ctx      context.Context
	deadline time.Time
}

// newBudget returns a budget that starts now.
func newBudget(ctx context.Context, timeout time.Duration) timeBudget {
	return timeBudget{ctx: ctx, deadline: time.Now().Add(timeout)}
}

// run runs a command in the time that is left, and is a [toolchain.Runner]. A program that cannot start, for example
// because its interpreter is gone, gets the exit status that a shell would give it.
func (b timeBudget) run(command proc.Command) proc.Result {
	command.Context = b.ctx
	command.Timeout = time.Until(b.deadline)

	result, err := command.Run()
	if err != nil {
		return toolchain.NotStarted(err)
	}
	return result
}

// spent reports whether the time is up or the check was cancelled.
func (b timeBudget) spent() bool { return b.ctx.Err() != nil || time.Now().After(b.deadline) }

// runLine runs a user's command line in a shell at root. The line sees args as "$@".
func (b timeBudget) runLine(line, root string, args ...string) proc.Result {
	command := script.Command(b.ctx, line, root, 0)
	if args != nil {
		// In `sh -c LINE sh ARGS...`, the word after the line becomes $0.
		command.Args = slices.Concat(command.Args, []string{"sh"}, args)
	}
	return b.run(command)
}

// runOnFiles runs a command line with the files in place of [filesPlaceholder], in several runs if there are many. The
// names are passed as arguments, so the shell never interprets them. With no files, nothing runs.
func (b timeBudget) runOnFiles(line, root string, files []string) (all proc.Result) {
	// Quotes around the placeholder are dropped, because "$@" brings its own.
	const bare = filesPlaceholder
	line = strings.NewReplacer(`"`+bare+`"`, `"$@"`, `'`+bare+`'`, `"$@"`, bare, `"$@"`).Replace(line)

	for some := range slices.Chunk(files, maxArguments) {
		names := make([]string, len(some))
		for i, path := range some {
			names[i] = paths.Display(root, path)
			if strings.HasPrefix(names[i], "-") {
				// The program would take a file named -x for an option.
				names[i] = "./" + names[i]
			}
		}

		result := b.runLine(line, root, names...)
		if result.TimedOut {
			return result
		}
		all.Output += result.Output
		if result.Failed() {
			all.Code = result.Code
		}
	}
	return all
}

func takesFiles(line string) bool {
	return strings.Contains(line, filesPlaceholder)
}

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
	budget := newBudget(pass.Context, g.timeout)
	for _, line := range g.commands {
		var result proc.Result
		if takesFiles(line) {
			result = budget.runOnFiles(line, g.root, files())
		} else {
			result = budget.runLine(line, g.root)
		}

		switch name := pass.Check.Name; {
		case result.TimedOut:
			appendReply(&reply, engine.Tell("%s timed out after %v in `%s`, so %s is unchecked. "+
				"Raise %[1]s.timeout if it needs longer.", name, g.timeout, line, g.subject))
			return runs, reply
		case toolchain.CouldNotStart(result) && !introduced(toolchain.AbsentProgram(result), g.root, files):
			appendReply(&reply, couldNotRun(pass, fmt.Sprintf("%s's `%s`", name, line), result.Output))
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

// couldNotRun tells the user that a program could not run. It does so once in a session, even if the program's output
// differs each time.
func couldNotRun(pass *engine.Pass, what, output string) hook.Reply {
	reply := pass.TellOnce(what + " could not run")
	if reply.Message != "" {
		reply.Message += ": " + text.Trim(output, 500)
	}
	return reply
}

// timedOut tells the user that a program was stopped, and which option gives it longer.
func timedOut(pass *engine.Pass, program string, timeout int) hook.Reply {
	return engine.Tell("%s timed out after %v and was stopped. Raise %s.timeout if it needs longer.",
		program, engine.Seconds(timeout), pass.Check.Name)
}

// appendReply appends to reply the message for the user and the context for the model that more holds.
func appendReply(reply *hook.Reply, more hook.Reply) {
	reply.Message = strings.TrimSpace(reply.Message + "\n" + more.Message)
	reply.Context = strings.TrimSpace(reply.Context + "\n" + more.Context)
}
