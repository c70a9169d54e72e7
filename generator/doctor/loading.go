package doctor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/doctor/internal/pattern"
	"sentinela/generator/doctor/internal/trace"
	"sentinela/generator/handlers"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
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
		text := textfile.Read(file)
		// Hooks that use $CLAUDE_PLUGIN_ROOT belong to a plugin, which is loaded in another way.
		if text == "" || strings.Contains(text, "CLAUDE_PLUGIN_ROOT") || c.isReferredTo(name) {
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
	plugin := textfile.Read(c.Project, ".claude-plugin", "plugin.json")

	inCommand := func(s *generator.State) bool { return strings.Contains(s.Root.Member("hooks").Raw, base) }
	inScript := func(h *hookChecker) bool { return h.CodeMatches(strings.ReplaceAll(base, ".", `\.`)) }
	return strings.Contains(plugin, name) || slices.ContainsFunc(c.scopes, inCommand) ||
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
		text = textfile.Read(outer.Settings)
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
	lacks := "these hooks and permission rules"
	fix := ", or, for sentinela's hooks, set subfolders = true in the manifest"
	if outer.GuardsSubfolders() {
		rest := settings.Root(handlers.Merge(text, nil))
		if len(settings.Handlers(rest.Member("hooks")))+len(rest.Member("permissions").Member("deny").Elements()) == 0 {
			return
		}
		lacks, fix = "its permission rules and the hooks that are not sentinela's", ""
	}

	name, _ := filepath.Rel(c.Project, outer.Settings)
	c.add(findingIn(filepath.ToSlash(name), text, guards.Start, "settings-not-loaded", Warning,
		"a session started in the subfolder "+outer.Name(dir)+" does not load this file, and says nothing of it: "+
			"it would be unguarded by "+lacks,
		"start Claude Code in "+outer.Project+fix))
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
			name := c.Name(script)
			personal := strings.Contains(name, "local") || slices.Contains(h.TestedFor, script)
			if isHandWritten(name) && !personal && !slices.Contains(files, name) {
				files = append(files, name)
			}
		}
	}

	// The error is dropped because git also fails when nothing is ignored, and outside a repository.
	checkIgnore := git(c.Project, "check-ignore", "--verbose", "-z", "--stdin")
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

// git prepares a git command in the project. A folder of a clone can pose as a bare repository, whose configuration may
// name a program for git to start.
func git(project string, args ...string) proc.Command {
	safely := []string{"-c", "safe.bareRepository=explicit"}
	return repo.Git(project, append(safely, args...)...)
}

// isTracked reports whether git has a scope's settings in its index.
func isTracked(t generator.Target) bool {
	out, _ := git(t.Project, "ls-files", "--", t.Settings).Output() // Outside a repository nothing is tracked.
	return out != ""
}

// checkCommittedLocal reports personal settings that git shares.
func (c *fileChecker) checkCommittedLocal() {
	if c.Scope == settings.Local && c.text != "" && isTracked(c.Target) {
		c.report("local-committed", Warning, 0,
			"git tracks this file, so one person's approvals apply to everyone, and win over the project's settings",
			"run `git rm --cached "+c.Name(c.Settings)+"`, and add the file to .gitignore")
	}
}

// checkLetterCase finds a file such as Sentinela.toml, which is read only where the disk ignores the case of letters.
func (c *fileChecker) checkLetterCase() {
	folder := filepath.Dir(c.Settings)
	files, _ := os.ReadDir(folder) // Most projects have no such folder.
	for _, file := range files {
		path := filepath.Join(folder, file.Name())
		for _, meant := range []string{c.Settings, c.Manifest} {
			if path != meant && strings.EqualFold(path, meant) {
				c.add(findingIn(c.Name(path), "", 0, "settings-not-loaded", Warning,
					"on Linux this file is not read, since letter case matters", "rename it to "+c.Name(meant)))
			}
		}
	}
}

// noteUnstartedGuards names the scripts in the hooks folder that could block, and that no settings, manifest or script
// beside them mentions. A skill or a plugin may still start one, so this is no fault.
func (c *fileChecker) noteUnstartedGuards() {
	if c.Scope == settings.Local {
		return // The project's check covers the same folder.
	}

	var mentions strings.Builder
	for _, scope := range c.scopes {
		mentions.WriteString(scope.Text + textfile.Read(scope.Manifest))
	}

	var guards []string
	folder := filepath.Join(filepath.Dir(c.Settings), "hooks")
	files, _ := os.ReadDir(folder)
	for _, file := range slices.DeleteFunc(files, func(f os.DirEntry) bool { return !f.Type().IsRegular() }) {
		data, _ := textfile.ReadBytes(filepath.Join(folder, file.Name()))
		if trace.IsScript(file.Name()) && pattern.Matches(string(data), `exit[ (]2\b|permissionDecision`) {
			guards = append(guards, file.Name())
		}
		// A script's mention of itself does not count.
		mentions.WriteString(strings.ReplaceAll(string(data), withoutExtension(file.Name()), ""))
	}

	for _, name := range guards {
		if !strings.Contains(mentions.String(), withoutExtension(name)) && !strings.Contains(name, "test") {
			c.addNote(c.Name(filepath.Join(folder, name)), "this looks like a guard, but no hook starts it")
		}
	}
}

// withoutExtension returns the name by which other code may import a script.
func withoutExtension(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
