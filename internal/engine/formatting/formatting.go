// Package formatting runs formatters on the files that the agent has edited, and lets other checks wait for them.
//
// The format and prettier recipes differ only in how they choose a file's formatter, so both hand their events to
// [Run]. The client runs hook entries in parallel, so a check that reads edited files calls [Await] first.
package formatting

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/internal/toolchain"
	"sentinela/internal/worktree"
)

// formatTimeout is the time that all the formatters of one event share.
const formatTimeout = time.Minute

// Chooser picks the formatter for a file. It is what tells the format and prettier recipes apart.
type Chooser = turn.Chooser[toolchain.Formatter]

// Run handles one event for a formatting recipe. It formats the edited files at once or, if when is "stop",
// queues them and formats the queue at Stop.
func Run(pass *engine.Pass, when string, queue turn.Queue, choose Chooser) (hook.Reply, error) {
	var files []string
	if pass.Event != hook.Stop {
		files = turn.EditedFiles(pass)
		if len(files) == 0 || when == "stop" {
			return hook.Reply{}, queue.Add(files)
		}
	} else if slices.ContainsFunc(pass.RunningTasks(), func(task engine.Task) bool { return !task.Shell }) {
		return hook.Reply{}, nil // A subagent is still editing.
	}

	unlock, err := lockFormatting(pass)
	if err != nil {
		return hook.Reply{}, err
	}
	defer unlock()

	if pass.Event == hook.Stop {
		files = queue.Take()
	}
	reply := formatFiles(pass, files, choose)
	// At Stop, context for the model sends the agent back to work. That must not happen twice or in plan mode, so the
	// user is told instead.
	if pass.Event == hook.Stop && (pass.StopHookActive || pass.Planning()) {
		reply = hook.Reply{Message: cmp.Or(reply.Message, reply.Context)}
	}
	return reply, nil
}

// RunPrettier is [Run] for the prettier recipe.
func RunPrettier(pass *engine.Pass, when string) (hook.Reply, error) {
	return Run(pass, when, prettierQueue(pass), toolchain.Project.Prettier)
}

// prettierQueue returns the files that wait for prettier. The queue belongs to the session and not to one check, so
// that [Await] can reach it from any other check.
func prettierQueue(pass *engine.Pass) turn.Queue { return turn.SessionQueue(pass, "files to format") }

// lockFormatting takes the lock that is held while one agent's files are formatted. The client runs hook entries in
// parallel, and a formatter does not write atomically.
func lockFormatting(pass *engine.Pass) (unlock func(), err error) {
	return store.Lock("the files of "+pass.Session+pass.Agent, 2*formatTimeout)
}

// Await returns once no other hook entry is formatting this agent's files, or is about to. Call it before
// running a program that reads those files.
func Await(pass *engine.Pass) error {
	unlock, err := lockFormatting(pass)
	if err != nil {
		return err
	}
	defer unlock()

	// At Stop, the prettier recipe's entry starts at the same time as this one and may get the lock later. Its queue is
	// therefore formatted here.
	if queue := prettierQueue(pass); pass.Event == hook.Stop && !queue.IsEmpty() {
		call := engine.NewCall(pass.Payload, pass.Project)
		// Any problem is left in the queue, for the prettier recipe's own entry to report.
		call.Probe = true
		quiet := &engine.Pass{Call: call, Check: pass.Check, Context: pass.Context}
		if formatFiles(quiet, queue.Files(), toolchain.Project.Prettier) == (hook.Reply{}) {
			queue.Take()
		}
	}
	return nil
}

// formatFiles formats the files, giving each formatter all of its files together, and returns any problems.
func formatFiles(pass *engine.Pass, files []string, choose Chooser) (reply hook.Reply) {
	budget := toolchain.NewBudget(pass.Context, formatTimeout)
	for _, share := range turn.Divide(pass, files, choose) {
		if share.Tool.Chosen() {
			reply.Append(format(pass, budget, share.Tool, formattable(pass, share.Root, share.Files)))
		}
	}
	reply.Context = text.Trim(reply.Context, text.MaxOutput)
	return reply
}

// formattable drops the files that git ignores, that are generated, that hold a merge conflict, or that another recipe
// has already formatted in their present state.
func formattable(pass *engine.Pass, root string, files []string) []string {
	// The middle marker of a conflict, =======, does not count, because it also underlines a heading.
	conflict := regex.Get(`(?m)^\x{FEFF}?(<{7,} |>{7,} |(<{7}|>{7})\r?$)`)
	files = slices.DeleteFunc(files, func(path string) bool {
		content, _ := os.ReadFile(path)
		last := lastFormatting(pass, path).Get()
		doneByAnother := last.ContentHash == store.Key(string(content)) && last.Recipe != formatterID(pass)
		return doneByAnother || isGenerated(path, content) || conflict.Match(content)
	})

	// A project may lie in an ignored folder of an outer repository. Its files are formatted all the same.
	top := repo.Find(root).Top
	if top == "" || top != root && len(worktree.WithoutIgnored(top, []string{root})) == 0 {
		return files
	}
	return worktree.WithoutIgnored(top, files)
}

// record says that a file was formatted, so that two recipes with different styles do not undo each other.
type record struct {
	ContentHash string // This is the hash of the file after formatting.
	Recipe      string // This is the [formatterID] of the recipe that formatted it.
}

func lastFormatting(pass *engine.Pass, path string) store.Value[record] {
	return store.SessionValue[record](pass.Session, "formatted "+path)
}

// formatterID identifies the running recipe among those of all scopes.
func formatterID(pass *engine.Pass) string { return string(pass.Check.Scope) + " " + pass.Check.Name }

// isGenerated reports whether a program writes the file, and would undo the formatting or see it as drift.
func isGenerated(path string, content []byte) bool {
	name := filepath.Base(path)
	isLock := filepath.Ext(name) == ".lock" ||
		slices.Contains([]string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml"}, name)
	isSettings := filepath.Base(filepath.Dir(path)) == ".claude" && strings.HasPrefix(name, "settings.")
	mark := regex.Get(`(?m)^\W*(Code generated .* DO NOT EDIT|@generated\b)`)
	return isLock || isSettings || mark.Match(content[:min(len(content), 1000)])
}

// NotInstalled tells the user how to get a formatter.
func NotInstalled(f toolchain.Formatter) string {
	return fmt.Sprintf("%s is not installed, so edits are not formatted. Install it: %s", f.Name, f.Install)
}

// format formats the files in as many runs as they need, and records that they were formatted.
func format(pass *engine.Pass, budget toolchain.Budget, f toolchain.Formatter, files []string) (reply hook.Reply) {
	if len(files) > 0 && !f.Installed() {
		return pass.TellOnce(NotInstalled(f))
	}

	size := toolchain.MaxArguments
	if f.Line != "" {
		size = 1 // A user's formatter may accept only one file.
	}
	for some := range slices.Chunk(files, size) {
		more := runOnce(pass, budget, f, some)
		reply.Append(more)
		if budget.Spent() {
			break
		}

		turn.Claim(pass, some)
		if more == (hook.Reply{}) || !pass.Probe {
			markFormatted(pass, some)
		}
	}
	return reply
}

func markFormatted(pass *engine.Pass, files []string) {
	for _, path := range files {
		content, _ := os.ReadFile(path)
		done := record{ContentHash: store.Key(string(content)), Recipe: formatterID(pass)}
		_ = lastFormatting(pass, path).Set(done) // If this fails, the file may be formatted twice.
	}
}

// runOnce runs the formatter once. A failure that the files caused goes to the model, which can fix it. Any other
// failure goes to the user.
func runOnce(pass *engine.Pass, budget toolchain.Budget, f toolchain.Formatter, files []string) hook.Reply {
	result := budget.Run(f.Format(files))
	switch {
	case result.TimedOut:
		return engine.Tell("%s did not finish within a minute, and was stopped.", f.Name)
	case !result.Failed():
		return hook.Reply{}
	case toolchain.CouldNotStart(result):
	case f.Line != "":
		file := paths.Display(f.Dir, files[0])
		return hook.Reply{Context: fmt.Sprintf("%s failed on %s:\n%s", f.Name, file, result.Output)}
	case f.FoundSyntaxError(result.Output, files):
		return hook.Reply{Context: fmt.Sprintf("%s found a syntax error:\n%s", f.Name, result.Output)}
	}
	return pass.CouldNotRun(f.Name, result.Output)
}
