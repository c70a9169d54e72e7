package recipes

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/effects/files"
	"sentinela/recipes/internal/effects/git"
	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/paths"
)

// match is how a call meets a rule's conditions.
type match struct {
	holds  bool
	file   string
	spans  [][2]int // of the matched prefixes in the line
	hidden bool     // a matched command stands in a script or a variable, where it cannot be rewritten
	gaps   shell.Gaps
}

func runRule(c *call) (hook.Reply, error) {
	if c.action() == "allow" {
		return allowRule(c), nil
	}
	m := matchRule(c)
	if !m.holds {
		if c.objects() && c.Event == "PreToolUse" {
			mentions := keywords(c.Value("paths"))
			for _, words := range c.prefixes() {
				mentions = append(mentions, strings.Join(words, " "))
			}
			return c.doubt(m.gaps, mentions...), nil
		}
		return hook.Reply{}, nil
	}
	var reply hook.Reply
	var err error
	switch text := c.text(cmp.Or(c.actions()...)); c.action() {
	case "deny":
		reply = c.deny("%s", text)
	case "ask":
		reply = ask("%s", text)
	case "context":
		reply.Context = text
	case "message":
		reply.Message = text
	case "rewrite":
		return rewrite(c, m)
	case "run":
		reply, err = runScript(c, m.file)
	}
	if err != nil || !sendsBack(c.Event) {
		return reply, err
	}
	if reply.Decision == "" && reply.Context == "" {
		return reply, c.resetRetries()
	}
	if retry, err := c.mayRetry(cmp.Or(c.number("retries"), 3)); err != nil || !retry {
		if c.has("run") {
			return hook.Reply{Message: "sentinela: rule " + c.Name + " gave up, and still fails: " + trim(reply.Reason, 500)}, err
		}
		return hook.Reply{}, err
	}
	return reply, nil
}

func matchRule(c *call) (m match) {
	var w watcher
	var t touched
	commandHolds, prefixes := !c.has("commands"), c.prefixes()
	if c.has("commands") {
		w.command = func(cmd *shell.Command) {
			if n := matchedWords(prefixes, cmd.Name, cmd.Args[1:]); n > 0 {
				commandHolds = true
				from, to, found := 0, 0, false
				if spans := cmd.Spans(); spans != nil {
					from, to, found = spans[0].From, spans[n-1].To, true
				}
				m.spans, m.hidden = append(m.spans, [2]int{from, to}), m.hidden || !found
			}
		}
		w.git = func(call *git.Call) { // behind global options or an alias
			commandHolds = commandHolds || call.Certain() &&
				matchedWords(prefixes, "git", append([]string{call.Subcommand}, call.Args...)) > 0
		}
	}
	if c.has("paths") {
		t.wanted, w.files, w.reads = c.rulePaths(), &t, !c.Tool.IsShell()
		if c.FilePath != "" {
			t.see(c.project, files.Access{Path: c.FilePath})
		}
	}
	if c.has("commands") || c.has("paths") {
		m.gaps = c.watch(w)
	}
	m.holds, m.file = commandHolds && (t.path != "" || !c.has("paths")), cmp.Or(c.Tool.Path, c.FilePath, t.path)
	if c.has("prompt") {
		m.holds = m.holds && c.FromUser() && regexp.MustCompile(c.text("prompt")).MatchString(c.Prompt)
	}
	return m
}

func (c *call) rulePaths() func(path string) bool {
	root := c.root()
	spelled := paths.Patterns{Root: root, Lines: c.Value("paths")}
	actual := paths.Patterns{Root: paths.Physical(root), Lines: spelled.Lines}
	return func(path string) bool { return spelled.Match(path) || actual.Match(path) }
}

// matchedWords returns the length of the longest prefix that the command starts with.
func matchedWords(prefixes [][]string, program string, args []string) (longest int) {
	for _, words := range prefixes {
		if path.Base(words[0]) == program && len(args) >= len(words)-1 && slices.Equal(args[:len(words)-1], words[1:]) {
			longest = max(longest, len(words))
		}
	}
	return longest
}

// allowRule skips a permission prompt, so it takes nothing on trust: the line must be literal, and match to the letter.
func allowRule(c *call) hook.Reply {
	allowed := true
	switch {
	case c.has("commands"):
		file, err := shell.Parse(c.Tool.Command)
		if err != nil || !c.Tool.IsShell() || c.Tool.Name == "PowerShell" && strings.ContainsAny(c.Tool.Command, "\\`{}@'\"") {
			return hook.Reply{}
		}
		commands, plain := shell.Plain(file)
		allowed = plain && len(commands) > 0 && !slices.ContainsFunc(commands, func(args []string) bool {
			return !slices.ContainsFunc(c.prefixes(),
				func(words []string) bool { return len(args) >= len(words) && slices.Equal(args[:len(words)], words) })
		})
	case c.has("paths"):
		actual := paths.Physical(shell.Join(c.Cwd, c.Tool.Path))
		allowed = c.Tool.Path != "" && paths.Inside(paths.Physical(c.root()), actual) && c.rulePaths()(actual)
	}
	if !allowed {
		return hook.Reply{}
	}
	return hook.Reply{Decision: hook.Allow, Reason: "allowed by rule " + c.Name}
}
