package recipes

import (
	"fmt"
	"slices"
	"strings"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/effects/files"
	"sentinela/recipes/internal/effects/git"
	"sentinela/recipes/internal/effects/powershell"
	"sentinela/recipes/internal/effects/shell"
)

const (
	shellTools = "Bash|Monitor|PowerShell"
	fileTools  = "Write|Edit|NotebookEdit"
	nothingRan = "No part of the command ran."
)

// guarding declares a guard. While it is not installed, it refuses the calls whose command or path matches one of the mentions.
func guarding(matcher string, mentions ...string) Hook {
	h := Hook{Event: "PreToolUse", Matcher: matcher, Timeout: guardTimeout, Guard: true}
	field := "command"
	if matcher != shellTools {
		field = "(command|file_path|notebook_path)"
	}
	if len(mentions) > 0 {
		h.Mentions = `"` + field + `": ?"(\\.|[^"])*(` + strings.Join(mentions, "|") + ")"
	}
	return h
}

// watcher is told what a tool call would do. Any of its parts may be nil.
type watcher struct {
	command func(*shell.Command)
	git     func(*git.Call)
	files   *touched
	reads   bool // the files that are only read matter too
}

// watch is the one analysis behind every guard and rule.
func (c *call) watch(w watcher) shell.Gaps {
	report := func(accesses ...files.Access) {
		for _, access := range accesses {
			if (access.Write || w.reads) && !strings.HasPrefix(access.Path, shell.Scratch) {
				w.files.see(c.project, access)
			}
		}
	}
	if !c.Tool.IsShell() {
		if w.files != nil && c.Tool.Path != "" {
			report(files.Access{Path: shell.Join(c.Cwd, c.Tool.Path), Write: c.Tool.IsEdit()})
		}
		return shell.Gaps{}
	}
	cache := git.Cache{}
	visitor := shell.Visitor{Command: func(cmd *shell.Command) (shell.Status, bool) {
		if w.command != nil {
			w.command(cmd)
		}
		if w.files != nil {
			report(slices.DeleteFunc(files.Of(cmd, w.reads), func(a files.Access) bool { return cmd.Gone(a.Path) })...)
		}
		return git.Simulate(cmd, cache, func(call *git.Call) {
			if w.git != nil {
				w.git(call)
			}
			if w.files != nil {
				report(files.OfGit(call)...)
			}
		})
	}}
	if w.files != nil {
		visitor.Search, visitor.Reads = func() bool { return true }, w.reads
		visitor.Redirect = func(r shell.Redirect) { report(files.Access{Path: r.Path, Write: r.Write}) }
	}
	visitor.FromPowerShell = powershell.ToBash
	line := c.Tool.Command
	if c.Tool.Name == "PowerShell" {
		line = powershell.ToBash(line)
	}
	return shell.Walk(line, c.Cwd, visitor)
}

// touched is the first use that a call makes of a file that a guard cares about.
type touched struct {
	wanted func(path string) bool

	path     string
	write    bool
	tooLarge string // a folder with too many files to search
}

func (t *touched) see(project string, access files.Access) {
	if t.path != "" {
		return
	}
	path, complete := access.Find(project, t.wanted)
	if t.path, t.write = path, access.Write; !complete {
		t.tooLarge = access.Path
	}
}

// doubt asks the user about a command that could not be followed, if it may touch what is guarded.
func (c *call) doubt(gaps shell.Gaps, mentions ...string) hook.Reply {
	switch {
	case gaps.TooDeep:
		return ask("%s cannot check this command: its scripts are nested deeper than the limit of 32.", c.Name)
	case gaps.Mention(mentions...):
		return ask("%s cannot check this command: part of it does not parse or is past the size limits, and mentions %s.",
			c.Name, strings.Join(mentions, " or "))
	}
	return hook.Reply{}
}

func ask(format string, args ...any) hook.Reply {
	return hook.Reply{Decision: hook.Ask, Reason: fmt.Sprintf(format, args...)}
}

// deny refuses a tool call, and says of a command line that none of it ran.
func (c *call) deny(format string, args ...any) hook.Reply {
	reason := fmt.Sprintf(format, args...)
	if c.Tool.IsShell() {
		reason += "\n" + nothingRan
	}
	return hook.Reply{Decision: hook.Deny, Reason: reason}
}

// readable shows the unknown parts of a value.
func readable(value string) string {
	return plain(strings.ReplaceAll(value, shell.Unknown, "<unknown>"))
}
