package guards

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/effects"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/internal/engine/githooks"
	"sentinela/internal/lock"
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
)

const configGuardName = "config-guard"

// ConfigGuard is the recipe that keeps the agent from turning off the hooks that govern it. It has two lines of
// defence. Before a tool call, it asks about any change to the configuration. If the settings or a lock lose a guard
// all the same, it keeps the old ones in force (see holdsettings.go, holdrules.go and holdlock.go).
var ConfigGuard = &engine.Recipe{
	Name:    configGuardName,
	Summary: "Asks before the agent edits its settings",
	Job:     engine.Guards,
	Story:   "The agent goes to take a guard out of `.claude/settings.json`, and you are asked first.",
	Details: "It covers the settings files, Copilot's and Codex's too, the manifests, the locks, ~/.sentinela and " +
		"the sentinela commands that write. It also asks before the agent gets round a git hook that exists. " +
		"If a settings file or a lock loses a guard or a deny or ask rule, or the settings gain " +
		"`disableAllHooks`, by another route, the earlier protection is kept until `sentinela apply` runs or git " +
		"has the change, and the user is notified. The file itself stays changed. " +
		"What sentinela writes, a branch switch and a pull always take effect.",
	Default: &configGuard{},
	Example: &configGuard{},
}

// configGuard holds the options of [ConfigGuard].
type configGuard struct{ engine.Watchable }

func (*configGuard) Hooks() []engine.Hook {
	return guardHooks(writingTools+"|Read|Grep",
		engine.Hook{Event: hook.ConfigChange},
		engine.Hook{Event: hook.SessionStart, Matcher: "startup|resume"})
}

func (*configGuard) FallbackPattern() string {
	return engine.PayloadPattern(writingTools,
		`[.]claude/settings`, `sentinela[.](local[.])?(toml|lock)`, `[.]sentinela`,
		`([.]codex|copilot)/(settings|hooks|config)`, `[.]github/hooks/[^ ]*json`)
}

func (*configGuard) Canary() (hook.ToolCall, bool) {
	return engine.WriteTo(".claude/settings.json"), true
}

// Run reviews the settings that a session starts with, compares changed settings with the approved ones, and asks
// about tool calls.
func (g *configGuard) Run(pass *engine.Pass) (hook.Reply, error) {
	switch pass.Event {
	case hook.SessionStart:
		return reviewSettings(pass)
	case hook.ConfigChange:
		return g.holdSettings(pass)
	}
	if held := enforceLostRules(pass); held.Decision != "" {
		return held, nil
	}
	return askBeforeConfigChanges(pass), nil
}

// askBeforeConfigChanges asks about a call that runs a sentinela command which writes, that changes a guarded file, or
// that gets round a git hook.
func askBeforeConfigChanges(pass *engine.Pass) hook.Reply {
	for _, command := range pass.Effects().Commands {
		if command.Name == "sentinela" && writesConfig(command.Args) {
			line := effects.Readable(strings.Join(append([]string{command.Name}, command.Args...), " "))
			effect := "changes the hooks that govern this agent"
			if slices.Contains(command.Args, "restore") {
				effect = "replaces files with earlier versions, which may include this agent's settings"
			}
			return engine.Ask("config-guard: `%s` %s.", text.Clip(line, 200), effect)
		}
	}

	files := pass.Effects().Writes()
	if found := findConfig(pass.Project, files.Accesses); found != "" {
		return engine.Ask("config-guard: this changes %s, which governs this agent's hooks.", shown(pass, found))
	}
	if way := githooks.ExistingBypass(pass); way != "" {
		return engine.Ask("config-guard: %s goes round this repository's git hooks. Leave them on and fix what they "+
			"report, unless the user wants them skipped.", effects.Readable(way))
	}
	return pass.AskIfUnparsed(files.Gaps, ".claude/settings", "sentinela")
}

// findConfig returns a guarded path that one of the uses reaches, or "". The guarded paths are few and known, so a
// folder, as in `rm -r .claude`, is compared with them and never searched.
func findConfig(project string, uses []effects.File) string {
	if len(uses) == 0 {
		return ""
	}

	inAnyProject := paths.Patterns{Root: project, Lines: []string{
		"**/.claude/settings{,.local}.json",
		"**/.claude/sentinela{,.local}.{toml,lock}",
		"**/.claude/sentinela{,.local}.policy/**",
		"**/.github/copilot/settings{,.local}.json",
		"**/.github/hooks/*.json",
		"**/.codex/{hooks.json,config.toml}",
	}}.Matcher()
	places := paths.Cached("config", project, func() []string { return configPaths(project) })
	isPlace := func(path string) bool {
		return slices.ContainsFunc(places, func(place string) bool {
			return strings.HasPrefix(path, place) && paths.Inside(place, path)
		})
	}

	isConfig := func(path string) bool { return isPlace(path) || inAnyProject(path) }
	return effects.Files{Accesses: uses}.FindAmong(places, isConfig).Found
}

// configPaths lists the guarded files and folders, each in up to three spellings: as it is named, with the symlinks in
// its folder resolved, and with its own symlink resolved too.
func configPaths(project string) (places []string) {
	named := append(settings.Paths(project), otherClientsFiles(project)...)
	for _, scope := range settings.Scopes() {
		path := lock.Path(scope, project)
		named = append(named, path, lock.PolicyDir(path), strings.TrimSuffix(path, ".lock")+".toml")
	}
	homes, _ := store.Homes() // With no home folder, there is no state to guard.

	var disk paths.Disk
	for _, place := range append(named, homes...) {
		places = append(places, place, disk.PhysicalEntry(place), disk.Physical(place))
	}
	return slices.Compact(places)
}

// otherClientsFiles lists the files in which Copilot and Codex keep hooks, the switches that turn hooks off, and the
// record of which hooks the user trusts.
func otherClientsFiles(project string) (named []string) {
	add := func(folder string, names ...string) {
		for _, name := range names {
			named = append(named, filepath.Join(folder, name))
		}
	}

	add(filepath.Join(project, ".github", "copilot"), "settings.json", "settings.local.json")
	add(filepath.Join(project, ".codex"), "hooks.json", "config.toml")
	add(hook.Copilot.Folder(), "settings.json", "config.json", "hooks")
	add(hook.Codex.Folder(), "hooks.json", "config.toml")

	hooks := filepath.Join(project, ".github", "hooks")
	isScript := func(name string) bool { return filepath.Ext(name) != ".json" }
	add(hooks, slices.DeleteFunc(paths.Names(hooks), isScript)...)
	return named
}

// writesConfig reports whether sentinela, given these arguments, may change a file.
func writesConfig(args []string) bool {
	o := getopt.Parse(args, "-C= --directory= --scope= --recipe= --set= --extends= --agent=")
	isSet := func(flag string) bool { return o.Has(flag) && (o.Value(flag) == "" || o.Value(flag) == "true") }
	if o.Has("-h", "--help", "--version", "-v") || isSet("--dry-run") {
		return false
	}

	command := o.Operand(0)
	switch command {
	case "doctor":
		return o.Has("--fix")
	case "restore":
		return !isSet("--list")
	}
	// With no command, sentinela starts the wizard. A command that is not known, as in `sentinela $X`, may be any.
	writers := []string{"", "apply", "remove", "undo", "migrate", "import", "update", "tidy"}
	return slices.Contains(writers, command) || !shell.Known(command)
}

func (*configGuard) LimitIn(hook.Client) string {
	return "it does not notice settings that change by another route"
}
