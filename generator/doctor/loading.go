package doctor

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/generator/doctor/internal/trace"
	"sentinela/generator/handlers"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/regex"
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
	if c.Scope == settings.Project {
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

		if event := c.firstUnloaded(text); event.Exists() {
			c.reportIn(c.placeIn(file, text, event.Start), 0, "settings-not-loaded", Error,
				"Claude Code never reads "+c.Name(file)+", so these hooks do not run",
				`move them under "hooks" in `+c.Name(c.Settings))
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

// firstUnloaded returns the first event in text with a hook that none of the loaded settings also has. The events may
// be under "hooks" or at the top of the text.
func (c *fileChecker) firstUnloaded(text string) settings.Node {
	loaded := map[[2]string]bool{}
	for _, scope := range c.scopes {
		for _, h := range settings.Handlers(scope.Root.Member("hooks")) {
			loaded[[2]string{h.Event.Key, h.Command()}] = true
		}
	}

	events, _ := settings.Parse(text)
	if events.Member("hooks").IsObject() {
		events = events.Member("hooks")
	}
	for _, event := range events.Members() {
		_, isEvent := hook.FindEvent(hook.EventName(event.Key))
		isUnloaded := func(h settings.Node) bool { return !loaded[[2]string{event.Key, h.Member("command").Str}] }
		for _, group := range event.Elements() {
			if isEvent && slices.ContainsFunc(handlersOf(group), isUnloaded) {
				return event
			}
		}
	}
	return settings.Node{}
}

// checkSubfolder reports that a session started in dir would not load the hooks and deny rules of the project around
// it.
func (c *fileChecker) checkSubfolder(dir string) {
	dir, err := filepath.Abs(dir)
	if err != nil || c.Scope != settings.Project {
		return
	}

	dir = paths.Physical(dir)
	outer, text := c.Target, c.Text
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

	guards := guardsIn(text)
	lacks := "these hooks and permission rules"
	fix := ", or, for sentinela's hooks, set subfolders = true in the manifest"
	isExposed := guards.Exists() && dir != outer.Project
	if isExposed && outer.GuardsSubfolders() {
		isExposed = guardsIn(handlers.Merge(text, nil)).Exists()
		lacks, fix = "its permission rules and the hooks that are not sentinela's", ""
	}

	if isExposed {
		name, _ := filepath.Rel(c.Project, outer.Settings)
		at := trace.Place{File: filepath.ToSlash(name), Content: text, Offset: guards.Start}
		c.reportIn(at, 0, "settings-not-loaded", Warning,
			"a session started in the subfolder "+outer.Name(dir)+" does not load this file, and says nothing of it: "+
				"it would be unguarded by "+lacks,
			"start Claude Code in "+outer.Project+fix)
	}
}

// guardsIn returns the hooks in a text of settings or else its deny rules. The result is zero if it has neither.
func guardsIn(text string) (guards settings.Node) {
	root, _ := settings.Parse(text)
	if hooks := root.Member("hooks"); len(settings.Handlers(hooks)) > 0 {
		guards = hooks
	} else if deny := root.Member("permissions").Member("deny"); len(deny.Elements()) > 0 {
		guards = deny
	}
	return guards
}

// checkGitIgnored finds the shared settings, or one of their scripts, that a .gitignore keeps from other checkouts.
func (c *fileChecker) checkGitIgnored() {
	hooks := c.Root.Member("hooks")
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

// isTracked reports whether git has a scope's settings in its index.
func isTracked(t generator.Target) bool {
	out, _ := repo.Ask(t.Project, "ls-files", "--", t.Settings) // Outside a repository nothing is tracked.
	return out != ""
}

// checkCommittedLocal reports personal settings that git shares.
func (c *fileChecker) checkCommittedLocal() {
	if c.Scope == settings.Local && c.Text != "" && isTracked(c.Target) {
		c.report("local-committed", Warning, 0,
			"git tracks this file, so one person's approvals apply to everyone, and win over the project's settings",
			"run `git rm --cached "+c.Name(c.Settings)+"`, and add the file to .gitignore")
	}
}

// checkLetterCase finds a file such as Sentinela.toml, which is read only where the disk ignores the case of letters.
func (c *fileChecker) checkLetterCase() {
	folder := filepath.Dir(c.Settings)
	for _, name := range paths.Names(folder) {
		path := filepath.Join(folder, name)
		for _, meant := range []string{c.Settings, c.Manifest} {
			if path != meant && strings.EqualFold(path, meant) {
				c.reportIn(c.placeIn(path, "", 0), 0, "settings-not-loaded", Warning,
					"on Linux this file is not read, since letter case matters", "rename it to "+c.Name(meant))
			}
		}
	}
}

// noteUnstartedGuards names the scripts in the hooks folder that could block, and that no settings, manifest or script
// beside them mentions. A skill or a plugin may still start one, so this is no fault.
func (c *fileChecker) noteUnstartedGuards() {
	var mentions strings.Builder
	for _, scope := range c.scopes {
		mentions.WriteString(scope.Text + textfile.Read(scope.Manifest))
	}

	var guards []string
	folder := filepath.Join(filepath.Dir(c.Settings), "hooks")
	for _, name := range paths.Names(folder) {
		text := textfile.Read(folder, name)
		if trace.IsScript(name) && regex.Matches(text, `exit[ (]2\b|permissionDecision`) {
			guards = append(guards, name)
		}
		// A script's mention of itself does not count.
		mentions.WriteString(strings.ReplaceAll(text, withoutExtension(name), ""))
	}

	for _, name := range guards {
		if !strings.Contains(mentions.String(), withoutExtension(name)) && !strings.Contains(name, "test") {
			c.addNote(c.Name(filepath.Join(folder, name)), "this looks like a guard, but no hook starts it")
		}
	}
}

// withoutExtension returns the name by which other code may import a script.
func withoutExtension(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
