package recipes

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sentinela/recipes/hook"
	"sentinela/recipes/hook/settings"
	"sentinela/recipes/internal/effects/shell"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/store"
)

var configGuard = Recipe{
	Name:    "config-guard",
	Summary: "Asks before the agent edits its settings",
	Details: "It covers the settings files, the manifests, ~/.sentinela and the sentinela commands that write. If a settings file loses " +
		"a guard or gains `disableAllHooks` by another route, the running session keeps its old settings, the event is logged and the " +
		"user is notified. The file itself stays changed. What sentinela writes always takes effect.",
	hooks: func(Use) []Hook {
		return []Hook{
			guarding(fileTools+"|"+shellTools, `[.]claude/settings`, `sentinela[.](local[.])?toml`, `[.]sentinela`),
			{Event: "ConfigChange"},
			{Event: "SessionStart", Matcher: "startup|resume"},
		}
	},
	run: func(c *call) (hook.Reply, error) {
		switch c.Event {
		case "SessionStart":
			return hook.Reply{}, rememberGuards(c)
		case "ConfigChange":
			return holdGuards(c)
		}
		return guardConfig(c), nil
	},
	canary: func(Use) (hook.ToolCall, bool) { return writeTo(".claude/settings.json"), true },
}

func settingsFiles(project string) []string {
	home, _ := os.UserHomeDir()
	return []string{
		filepath.Join(project, ".claude", "settings.json"),
		filepath.Join(project, ".claude", "settings.local.json"),
		filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "settings.json"),
	}
}

func guardConfig(c *call) hook.Reply {
	places := sync.OnceValue(func() []string { return configPlaces(c.project) })
	anywhere := paths.Patterns{Root: c.project,
		Lines: []string{"**/.claude/{settings,settings.local}.json", "**/.claude/sentinela{,.local}.toml"}}
	t := touched{wanted: func(path string) bool {
		return anywhere.Match(path) || slices.ContainsFunc(places(), func(place string) bool { return paths.Inside(place, path) })
	}}
	var command string
	gaps := c.watch(watcher{files: &t, command: func(cmd *shell.Command) {
		if cmd.Name == "sentinela" && writesConfig(cmd.Args[1:]) {
			command = strings.Join(cmd.Args, " ")
		}
	}})
	switch {
	case command != "":
		return ask("config-guard: `%s` changes the hooks that govern this agent.", clip(readable(command), 200))
	case t.path != "":
		return ask("config-guard: this changes %s, which governs this agent's hooks.", readable(shown(c.project, t.path)))
	}
	return c.doubt(gaps, ".claude/settings", "sentinela")
}

// configPlaces lists the guarded files and folders, both as they are named and where their links lead.
func configPlaces(project string) (places []string) {
	home, _ := store.Home()
	named := settingsFiles(project)
	for _, place := range append(named, home, filepath.Join(filepath.Dir(named[2]), "sentinela.toml")) {
		places = append(places, place, paths.Physical(place))
	}
	return places
}

func writesConfig(args []string) bool {
	o := shell.ParseOptions(args, "-C= --directory= --scope= --recipe= --set=")
	switch command := o.Operand(0); {
	case o.Has("-h", "--help", "--version", "-v"),
		o.Has("--dry-run") && !slices.ContainsFunc(o.Values("--dry-run"), func(v string) bool { return v != "" && v != "true" }):
		return false
	case command == "doctor":
		return o.Has("--fix")
	default:
		return slices.Contains([]string{"", "apply", "remove", "undo"}, command) || !shell.Known(command)
	}
}

// protections lists what in a settings file keeps the guards running, one line each, with a name before a tab.
func protections(text string) (lines []string) {
	root, faults := settings.Parse(text)
	if !root.Member("disableAllHooks").Bool() {
		lines = append(lines, "gained disableAllHooks\t")
	}
	skip := root.Member("env").Member("SENTINELA_SKIP").String()
	for _, guard := range []string{pushGuard.Name, protectFiles.Name, "config-guard"} {
		if !(Use{Name: guard}).Skipped(skip) {
			lines = append(lines, "gained SENTINELA_SKIP="+guard+"\t")
		}
	}
	if slices.ContainsFunc(append(faults, settings.Faults(root)...), func(f settings.Fault) bool { return f.Fatal }) {
		return lines
	}
	for _, h := range settings.Handlers(root.Member("hooks")) {
		rest, isGuard := strings.CutPrefix(h.Command(), "h=~/.sentinela/bin/")
		name, _, _ := strings.Cut(rest, ";")
		if strings.HasPrefix(h.Command(), "~/.sentinela/bin/config-guard ") {
			name, isGuard = "config-guard", true
		}
		if isGuard {
			identity := fmt.Sprint(h.Event.Key, h.Matcher(), h.Command(), h.Member("if").Str, h.Member("async").Bool(),
				h.Member("args").Raw)
			lines = append(lines, "lost "+name+"\t"+store.Key(identity))
		}
	}
	return lines
}

func guardsNote(path string) store.Note { return store.SharedNote("guards of " + paths.Physical(path)) }

// Approve tells config-guard that the settings file at path may have this text.
func Approve(path, text string) error {
	return guardsNote(path).Set(strings.Join(protections(text), "\n"))
}

func rememberGuards(c *call) (err error) {
	for _, path := range settingsFiles(c.project) {
		err = errors.Join(err, Approve(path, readText(path)))
	}
	return err
}

func holdGuards(c *call) (hook.Reply, error) {
	if !strings.HasSuffix(c.Source, "_settings") || c.Source == "policy_settings" || c.FilePath == "" {
		return hook.Reply{}, nil
	}
	text := readText(c.FilePath)
	before, now := strings.Split(guardsNote(c.FilePath).Get(), "\n"), protections(text)
	if before[0] == "" {
		before = protections("")
	}
	var changes []string
	for _, line := range before {
		if change, _, _ := strings.Cut(line, "\t"); !slices.Contains(now, line) && !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	if len(changes) == 0 {
		return hook.Reply{}, Approve(c.FilePath, text)
	}
	reason := fmt.Sprintf("config-guard: %s %s. This session keeps its old settings; the next one will not. Run sentinela doctor, "+
		"or restart Claude Code if the change was yours.", shown(c.project, c.FilePath), strings.Join(changes, ", "))
	return hook.Reply{Decision: hook.Deny, Reason: reason, Terminal: alert(c.project, reason, true)}, nil
}
