package doctor

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/textfile"
)

// checkStrayFiles finds hooks in a file that the client never reads, such as .claude/hooks.json. Only the usual
// mistakes are tried, since a file of any other name may be meant for --settings.
func (c *fileChecker) checkStrayFiles() {
	names := []string{
		"hooks.json", "hooks/hooks.json", "hooks/settings.json", "hooks/config.json", "config.json", "setting.json",
		"settings.jsonc", "settings.json5", "settings.json.txt", "settings-local.json", "local.settings.json",
	}
	switch c.Scope {
	// The local settings are in the same folder as the project's, whose check covers it.
	case settings.Local:
		return
	case settings.Project:
		names = append(names, "../claude/settings.json", "../.claude.json", "../.mcp.json")
	}

	folder := filepath.Dir(c.Settings)
	if paths.Exists(filepath.Join(folder, ".claude-plugin")) {
		return // The folder is a plugin, whose hooks do belong in hooks/hooks.json.
	}

	for _, name := range names {
		file := filepath.Join(folder, name)
		data, err := textfile.ReadBytes(file)
		text := textfile.Decode(data)
		// Hooks that use $CLAUDE_PLUGIN_ROOT belong to a plugin, which is loaded in another way.
		if err != nil || strings.Contains(text, "CLAUDE_PLUGIN_ROOT") || c.isReferredTo(name) {
			continue
		}

		if first, found := firstUnloaded(text, c.scopes); found {
			c.add(findingIn(c.Name(file), text, first.Event.Start, "settings-not-loaded", Error,
				"Claude Code never reads "+c.Name(file)+", so these hooks do not run",
				`move them under "hooks" in `+c.Name(c.Settings)))
		}
	}
}

// isReferredTo reports whether a plugin's manifest, or a hook that runs, takes its configuration from a file.
func (c *fileChecker) isReferredTo(name string) bool {
	base := filepath.Base(name)
	plugin, _ := textfile.ReadBytes(filepath.Join(c.Project, ".claude-plugin", "plugin.json"))

	inCommand := func(s *generator.State) bool { return strings.Contains(s.Root.Member("hooks").Raw, base) }
	inScript := func(h *hookChecker) bool { return h.CodeMatches(strings.ReplaceAll(base, ".", `\.`)) }
	return strings.Contains(string(plugin), name) || slices.ContainsFunc(c.scopes, inCommand) ||
		slices.ContainsFunc(c.hooks, inScript)
}

// firstUnloaded returns the first hook in text that none of the loaded settings also has. The events may be under
// "hooks" or at the top of the text.
func firstUnloaded(text string, loaded []*generator.State) (settings.Handler, bool) {
	root, _ := settings.Parse(text)
	events := root.Member("hooks")
	if !events.IsObject() {
		events = root
	}

	handlers := settings.Handlers(events)
	for _, list := range events.Members() {
		for _, group := range list.Elements() {
			if settings.IsFlat(group) {
				handlers = append(handlers, settings.Handler{Node: group, Event: list, Group: group})
			}
		}
	}

	for _, h := range handlers {
		_, isEvent := hook.FindEvent(h.EventName())
		runs := slices.ContainsFunc(loaded, func(s *generator.State) bool {
			return slices.ContainsFunc(settings.Handlers(s.Root.Member("hooks")), func(other settings.Handler) bool {
				return other.Event.Key == h.Event.Key && other.Command() == h.Command()
			})
		})
		if isEvent && !runs {
			return h, true
		}
	}
	return settings.Handler{}, false
}

// checkSubfolder reports that a session started in dir would not load the hooks and deny rules of the project around
// it.
func (c *fileChecker) checkSubfolder(dir string) {
	dir, err := filepath.Abs(dir)
	if err != nil || c.Scope != settings.Project {
		return
	}

	dir = paths.Physical(dir)
	outer, text := c.Target, c.text
	if !paths.Exists(c.Settings) {
		// A .claude folder without settings makes no project of its own, unless it has a repository too.
		if repo.Find(c.Project).Top == c.Project {
			return
		}

		outer, err = generator.Locate(filepath.Dir(c.Project), settings.Project)
		if err != nil || outer.Project == paths.Physical(paths.Home()) {
			return
		}
		data, _ := textfile.ReadBytes(outer.Settings)
		text = textfile.Decode(data)
	}

	root, _ := settings.Parse(text)
	guards := root.Member("hooks")
	if len(settings.Handlers(guards)) == 0 {
		guards = root.Member("permissions").Member("deny")
	}
	unguarded := len(guards.Children()) == 0 || guards.IsObject() && len(settings.Handlers(guards)) == 0
	if dir == outer.Project || unguarded {
		return
	}

	name, _ := filepath.Rel(c.Project, outer.Settings)
	c.add(findingIn(filepath.ToSlash(name), text, guards.Start, "settings-not-loaded", Warning,
		"a session started in the subfolder "+outer.Name(dir)+" does not load this file, and says nothing of it: "+
			"it would be unguarded by these hooks and permission rules",
		"start Claude Code in "+outer.Project))
}

// checkGitIgnored finds the shared settings, or one of their scripts, that a .gitignore keeps from other checkouts.
func (c *fileChecker) checkGitIgnored() {
	hooks := c.root.Member("hooks")
	if c.Scope != settings.Project || len(settings.Handlers(hooks)) == 0 {
		return
	}

	files := []string{c.Name(c.Settings)}
	for _, h := range c.hooks {
		for _, script := range h.Scripts {
			// An ignored script outside .claude, or under dist, is probably built or installed.
			name := c.Name(script)
			handWritten := strings.HasPrefix(name, ".claude/") && !strings.Contains(name, "/dist/")
			personal := strings.Contains(name, "local") || slices.Contains(h.TestedFor, script)
			if handWritten && !personal && !slices.Contains(files, name) {
				files = append(files, name)
			}
		}
	}

	// The error is dropped because git also fails when nothing is ignored, and outside a repository.
	checkIgnore := repo.Git(c.Project, "check-ignore", "--verbose", "-z", "--stdin")
	checkIgnore.Stdin = strings.Join(files, "\x00")
	out, _ := checkIgnore.Output()

	// Each match has four fields: the ignore file, the line number, the pattern and the path.
	for match := range slices.Chunk(strings.Split(out, "\x00"), 4) {
		if len(match) < 4 || strings.HasPrefix(match[2], "!") {
			continue
		}

		source, line, file := match[0], match[1], match[3]
		// A rule in .git/info/exclude or in a global ignore file is the user's own choice.
		shared := !filepath.IsAbs(source) && filepath.Base(source) == ".gitignore"
		if shared {
			c.report("not-shared", Warning, hooks.Start,
				"git ignores "+file+" ("+source+":"+line+"), so these hooks work in no other checkout",
				`ignore ".claude/*" rather than ".claude/", add "!`+file+`" and commit it; `+
					"hooks that are only yours belong in settings.local.json")
		}
		if shared || file == files[0] {
			return
		}
	}
}
