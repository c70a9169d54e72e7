package checks

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/internal/toolchain"
	"sentinela/internal/worktree"
)

const formatTimeout = time.Minute

// formatter is one that the toolchain knows, or else a command line of the user's.
type formatter struct {
	toolchain.Formatter
	line string
}

type chooser func(project toolchain.Project, path string) formatter

func formatterHooks(when string) []engine.Hook {
	hooks := afterShell("Write|Edit|"+finishingShells, engine.Reformat)
	if when == "stop" {
		hooks = append(hooks, engine.Hook{Event: hook.Stop, Stage: engine.Reformat})
	}
	return hooks
}

func runFormatter(pass *engine.Pass, when string, queue fileQueue, choose chooser) (hook.Reply, error) {
	var files []string
	if pass.Event != hook.Stop {
		files = editedFiles(pass)
		if len(files) == 0 || when == "stop" {
			return hook.Reply{}, queue.add(files)
		}
	} else if slices.ContainsFunc(pass.RunningTasks(), func(task engine.Task) bool { return !task.Shell }) {
		return hook.Reply{}, nil // a subagent is still editing
	}

	unlock, err := lockFiles(pass)
	if err != nil {
		return hook.Reply{}, err
	}
	defer unlock()

	if pass.Event == hook.Stop {
		files = queue.take()
	}
	reply := formatFiles(pass, files, choose)
	if pass.Event == hook.Stop && (pass.StopHookActive || pass.Planning()) { // context would send the agent back
		reply = hook.Reply{Message: cmp.Or(reply.Message, reply.Context)}
	}
	return reply, nil
}

// lockFiles is held while one agent's files are formatted. Entries run in parallel, and a formatter does not write
// atomically.
func lockFiles(pass *engine.Pass) (unlock func(), err error) {
	return store.Lock("the files of "+pass.Session+pass.Agent, false, 2*formatTimeout)
}

// AwaitFormatters returns once no file of this agent is being formatted by another entry, or is due to be.
func AwaitFormatters(pass *engine.Pass) error {
	unlock, err := lockFiles(pass)
	if err != nil {
		return err
	}
	defer unlock()

	// Prettier's entry is starting too, but there is no telling which of us gets the lock first.
	if queue := prettierQueue(pass); pass.Event == hook.Stop && queue.note.Get() != "" {
		call := engine.NewCall(pass.Payload, pass.Project)
		call.Probe = true // what there is to say is for that entry to say
		quiet := &engine.Pass{Call: call, Check: pass.Check, Context: pass.Context}
		if formatFiles(quiet, queue.files(), choosePrettier) == (hook.Reply{}) {
			queue.take()
		}
	}
	return nil
}

func formatFiles(pass *engine.Pass, files []string, choose chooser) (reply hook.Reply) {
	bound := within(pass.Context, formatTimeout)
	roots, byRoot := group(files, func(path string) string { return rootOf(pass, path) })

	for _, root := range slices.DeleteFunc(roots, func(root string) bool { return root == "" }) {
		project := toolchain.Open(root)
		formatters := map[string]formatter{}
		keys, byFormatter := group(byRoot[root], func(path string) string {
			f := choose(project, path)
			formatters[f.Key()+f.line] = f
			return f.Key() + f.line
		})

		for _, key := range keys {
			if f := formatters[key]; f.Chosen() || f.line != "" {
				tell(&reply, f.format(pass, bound, root, formattable(pass, root, byFormatter[key])))
			}
		}
	}
	reply.Context = text.Trim(reply.Context, text.MaxOutput)
	return reply
}

// formattable drops the files that git ignores, that a program keeps, that hold a conflict, or that another recipe has
// just formatted.
func formattable(pass *engine.Pass, root string, files []string) []string {
	files = slices.DeleteFunc(files, func(path string) bool {
		content, _ := os.ReadFile(path)
		by, asItIs := strings.CutPrefix(formattedNote(pass, path).Get(), store.Key(string(content)))
		return isGenerated(path, string(content)) || hasConflict(string(content)) || asItIs && by != formatterID(pass)
	})

	// A project that lies in an ignored folder of some outer repository is not ignored by its owner.
	top := repo.Find(root).Top
	if top == "" || top != root && len(worktree.WithoutIgnored(top, []string{root})) == 0 {
		return files
	}
	return worktree.WithoutIgnored(top, files)
}

func formattedNote(pass *engine.Pass, path string) store.Note {
	return store.SessionNote(pass.Session, "formatted "+path)
}

func formatterID(pass *engine.Pass) string { return string(pass.Check.Scope) + " " + pass.Check.Name }

// isGenerated reports whether a program writes the file, and would undo the formatting or see it as drift.
func isGenerated(path, content string) bool {
	name := filepath.Base(path)
	isLock := filepath.Ext(name) == ".lock" ||
		slices.Contains([]string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml"}, name)
	isSettings := filepath.Base(filepath.Dir(path)) == ".claude" && strings.HasPrefix(name, "settings.")
	mark := regexp.MustCompile(`(?m)^\W*(Code generated .* DO NOT EDIT|@generated\b)`)
	return isLock || isSettings || mark.MatchString(content[:min(len(content), 1000)])
}

// hasConflict looks for the markers at either end of a conflict. The one between is also a heading's underline.
func hasConflict(content string) bool {
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		line = strings.TrimRight(line, "\r\n")
		for _, marker := range []string{"<<<<<<<", ">>>>>>>"} {
			rest := strings.TrimLeft(line, marker[:1])
			if strings.HasPrefix(line, marker) && (strings.HasPrefix(rest, " ") || line == marker) {
				return true
			}
		}
	}
	return false
}

func notInstalled(f toolchain.Formatter) string {
	return fmt.Sprintf("%s is not installed, so edits are not formatted. Install it: %s", f.Name, f.Install)
}

func (f formatter) format(pass *engine.Pass, bound limit, root string, files []string) (reply hook.Reply) {
	if len(files) > 0 && f.line == "" && !f.Installed() {
		return pass.TellOnce(notInstalled(f.Formatter))
	}

	size := maxArguments
	if f.line != "" {
		size = 1 // the user's formatter may take no more
	}
	for some := range slices.Chunk(files, size) {
		more := f.formatSome(pass, bound, root, some)
		tell(&reply, more)
		if bound.over() {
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
		_ = formattedNote(pass, path).Set(store.Key(string(content)) + formatterID(pass)) // at worst it is done twice
	}
}

func (f formatter) formatSome(pass *engine.Pass, bound limit, root string, files []string) hook.Reply {
	var result proc.Result
	name := f.Name
	if f.line != "" {
		name = "`" + f.line + "`"
		result = bound.runOnFiles(f.line, root, files)
	} else {
		result = bound.run(f.Format(files))
	}

	switch {
	case result.TimedOut:
		return engine.Tell("%s did not finish within a minute, and was stopped.", name)
	case !result.Failed():
		return hook.Reply{}
	case toolchain.CouldNotStart(result):
	case f.line != "":
		file := paths.Shown(root, files[0])
		return hook.Reply{Context: fmt.Sprintf("%s failed on %s:\n%s", name, file, result.Output)}
	case f.FoundSyntaxError(result.Output, files):
		return hook.Reply{Context: fmt.Sprintf("%s found a syntax error:\n%s", name, result.Output)}
	}
	return couldNotRun(pass, name, result.Output)
}
