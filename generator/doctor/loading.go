package doctor

import (
	"os"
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

// strayFiles finds hooks in a file that the client never reads. Only the usual mistakes are tried, since a file of
// any other name may be meant for --settings.
func (e *exam) strayFiles(loaded []*generator.State) {
	names := []string{
		"hooks.json", "hooks/hooks.json", "hooks/settings.json", "hooks/config.json", "config.json", "setting.json",
		"settings.jsonc", "settings.json5", "settings.json.txt", "settings-local.json", "local.settings.json",
	}
	switch e.Scope {
	case settings.Local:
		return
	case settings.Project:
		names = append(names, "../claude/settings.json", "../.claude.json", "../.mcp.json")
	}

	folder := filepath.Dir(e.Settings)
	if _, notPlugin := os.Stat(filepath.Join(folder, ".claude-plugin")); notPlugin == nil {
		return
	}

	for _, name := range names {
		file := filepath.Join(folder, name)
		data, err := textfile.ReadBytes(file)
		text := textfile.Decode(data)
		if err != nil || strings.Contains(text, "CLAUDE_PLUGIN_ROOT") || e.isReferredTo(name, loaded) {
			continue
		}

		if first, found := firstUnloaded(text, loaded); found {
			e.add(findingIn(e.Name(file), text, first.Event.Start, "settings-not-loaded", Error,
				"Claude Code never reads "+e.Name(file)+", so these hooks do not run",
				`move them under "hooks" in `+e.Name(e.Settings)))
		}
	}
}

// isReferredTo reports whether a plugin's manifest, or a hook that runs, takes its configuration from a file.
func (e *exam) isReferredTo(name string, loaded []*generator.State) bool {
	base := filepath.Base(name)
	plugin, _ := textfile.ReadBytes(filepath.Join(e.Project, ".claude-plugin", "plugin.json"))

	return strings.Contains(string(plugin), name) ||
		slices.ContainsFunc(loaded, func(s *generator.State) bool {
			return strings.Contains(s.Root.Member("hooks").Raw, base)
		}) ||
		slices.ContainsFunc(e.hooks, func(h *hookExam) bool { return h.Mentions(strings.ReplaceAll(base, ".", `\.`)) })
}

// firstUnloaded returns a hook in text whose command none of the settings has.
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

// subfolder reports that a session started in dir would not load the settings of the project around it.
func (e *exam) subfolder(dir string) {
	dir, err := filepath.Abs(dir)
	if err != nil || e.Scope != settings.Project {
		return
	}

	dir = paths.Physical(dir)
	outer := e.Target
	text := e.text
	if _, absent := os.Stat(e.Settings); absent != nil {
		// A .claude folder without settings makes no project of its own, unless it has a repository too.
		if _, notTop := os.Stat(filepath.Join(e.Project, ".git")); notTop == nil {
			return
		}

		outer, err = generator.Locate(filepath.Dir(e.Project), settings.Project)
		if err != nil {
			return
		}
		if home := paths.Home(); outer.Project == paths.Physical(home) {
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
	if dir == outer.Project || len(guards.Children()) == 0 || guards.IsObject() && len(settings.Handlers(guards)) == 0 {
		return
	}

	name, _ := filepath.Rel(e.Project, outer.Settings)
	e.add(findingIn(filepath.ToSlash(name), text, guards.Start, "settings-not-loaded", Warning,
		"a session started in the subfolder "+outer.Name(dir)+" does not load this file, and says nothing of it: "+
			"it would be unguarded by these hooks and permission rules",
		"start Claude Code in "+outer.Project))
}

// ignoredFiles finds the shared settings, or a script of theirs, that a .gitignore keeps from other checkouts.
func (e *exam) ignoredFiles() {
	hooks := e.root.Member("hooks")
	if e.Scope != settings.Project || len(settings.Handlers(hooks)) == 0 {
		return
	}

	files := []string{e.Name(e.Settings)}
	for _, h := range e.hooks {
		for _, script := range h.Scripts {
			// Elsewhere an ignored script is likely built, or installed.
			if name := e.Name(script); strings.HasPrefix(name, ".claude/") && !slices.Contains(files, name) &&
				!slices.Contains(h.Probed, script) && !strings.Contains(name, "/dist/") &&
				!strings.Contains(name, "local") {
				files = append(files, name)
			}
		}
	}

	// It fails when nothing is ignored, and outside a repository.
	checkIgnore := repo.Git(e.Project, "check-ignore", "--verbose", "-z", "--stdin")
	checkIgnore.Stdin = strings.Join(files, "\x00")
	out, _ := checkIgnore.Output()

	for match := range slices.Chunk(strings.Split(out, "\x00"), 4) {
		if len(match) < 4 || strings.HasPrefix(match[2], "!") {
			continue
		}

		source, line, file := match[0], match[1], match[3]
		shared := !filepath.IsAbs(source) && filepath.Base(source) == ".gitignore"
		if shared {
			e.report("not-shared", Warning, hooks.Start,
				"git ignores "+file+" ("+source+":"+line+"), so these hooks work in no other checkout",
				`ignore ".claude/*" rather than ".claude/", add "!`+file+`" and commit it; `+
					"hooks that are only yours belong in settings.local.json")
		}
		if shared || file == files[0] {
			return
		}
	}
}
