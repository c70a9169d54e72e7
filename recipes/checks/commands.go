package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/text"
	"sentinela/internal/toolchain"
	"sentinela/internal/toolchain/script"
)

// filesMark stands, in a command line of the user's, for the files that it is to work on.
const filesMark = "{files}"

// maxArguments keeps a command line within every system's limit.
const maxArguments = 200

// limit is the time that all of a check's programs have together.
type limit struct {
	ctx      context.Context
	deadline time.Time
}

func within(ctx context.Context, timeout time.Duration) limit {
	return limit{ctx: ctx, deadline: time.Now().Add(timeout)}
}

// run is a [toolchain.Runner]. A program that cannot start, as when its interpreter is gone, ends as in a shell.
func (l limit) run(command proc.Command) proc.Result {
	command.Context = l.ctx
	command.Timeout = time.Until(l.deadline)

	result, err := command.Run()
	if err != nil {
		return toolchain.NotStarted(err)
	}
	return result
}

func (l limit) over() bool { return l.ctx.Err() != nil || time.Now().After(l.deadline) }

// runLine runs a command line of the user's at root.
func (l limit) runLine(line, root string, args ...string) proc.Result {
	command := script.Command(l.ctx, line, root, 0)
	if args != nil {
		command.Args = slices.Concat(command.Args, []string{"sh"}, args)
	}
	return l.run(command)
}

// runOnFiles fills in [filesMark]. The names are handed over as arguments, and never become part of the script.
// With no files, nothing runs.
func (l limit) runOnFiles(line, root string, files []string) (all proc.Result) {
	line = strings.NewReplacer(`"`+filesMark+`"`, `"$@"`, `'`+filesMark+`'`, `"$@"`, filesMark, `"$@"`).Replace(line)

	for some := range slices.Chunk(files, maxArguments) {
		names := make([]string, len(some))
		for i, path := range some {
			names[i] = paths.Shown(root, path)
			if strings.HasPrefix(names[i], "-") {
				names[i] = "./" + names[i]
			}
		}

		result := l.runLine(line, root, names...)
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
	return strings.Contains(line, filesMark)
}

// gateRun is how one of a gate's commands ended.
type gateRun struct {
	line string
	proc.Result
}

// runGate runs a gate's commands at root, and returns those that passed or failed. What says nothing about the code,
// a timeout or a missing program, goes to the user instead.
func runGate(pass *engine.Pass, g gate, files func() []string) (runs []gateRun, reply hook.Reply) {
	bound := within(pass.Context, g.timeout)
	for _, line := range g.commands {
		var result proc.Result
		if takesFiles(line) {
			result = bound.runOnFiles(line, g.root, files())
		} else {
			result = bound.runLine(line, g.root)
		}

		switch name := pass.Check.Name; {
		case result.TimedOut:
			tell(&reply, engine.Tell("%s timed out after %v in `%s`, so %s is unchecked. Raise %[1]s.timeout if it "+
				"needs longer.", name, g.timeout, line, g.subject))
			return runs, reply
		case toolchain.CouldNotStart(result):
			tell(&reply, couldNotRun(pass, fmt.Sprintf("%s's `%s`", name, line), result.Output))
		default:
			runs = append(runs, gateRun{line: line, Result: result})
		}
	}
	return runs, reply
}

// gate is the commands that must pass before something may happen.
type gate struct {
	commands []string
	root     string
	timeout  time.Duration
	subject  string // what they check
}

// couldNotRun tells the user once, though the program's output may differ each time.
func couldNotRun(pass *engine.Pass, what, output string) hook.Reply {
	reply := pass.TellOnce(what + " could not run")
	if reply.Message != "" {
		reply.Message += ": " + text.Trim(output, 500)
	}
	return reply
}

func timedOut(pass *engine.Pass, program string, timeout int) hook.Reply {
	return engine.Tell("%s timed out after %v and was stopped. Raise %s.timeout if it needs longer.",
		program, engine.Seconds(timeout), pass.Check.Name)
}

// tell adds what more has to say, to the user and to the model, to a reply.
func tell(reply *hook.Reply, more hook.Reply) {
	reply.Message = strings.TrimSpace(reply.Message + "\n" + more.Message)
	reply.Context = strings.TrimSpace(reply.Context + "\n" + more.Context)
}
