package generator

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"sentinela/generator/edit/jsonedit"
	"sentinela/generator/manifest"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/textfile"
	"sentinela/recipes"
)

// Swap is a hand-written hook, and the recipes that could replace it.
type Swap struct {
	Handler settings.Handler
	// Instances have the options for a request's Set. Their lists hold what is in force, what the hook guards, and what
	// the earlier swaps for the same recipe bring. There are several only if one hook does the job of several guards.
	Instances []engine.Instance
	// Lossless is set only if the recipes are known to do all that the hook does.
	Lossless bool
}

// Swaps lists the hand-written hooks of the scope that recipes could replace.
func (s *State) Swaps() (swaps []Swap) {
	on, _ := s.Instances() // A manifest with a fault is reported when a plan is made.
	for _, handler := range settings.Handlers(s.Root.Member("hooks")) {
		if _, ours := Recognise(handler); ours {
			continue
		}

		scripts := ScriptsOf(handler, s.Project)
		old := engine.OldHook{Matcher: handler.Matcher(), Command: handler.Line()}
		for _, name := range slices.Sorted(maps.Keys(scripts)) {
			old.Script += "\n" + scripts[name]
		}

		swap := Swap{Handler: handler, Lossless: true}
		for _, recipe := range recipesFor(handler, old.Script) {
			instance, lossless := takeOver(recipe, old, on)
			on = slices.Insert(slices.Clip(on), 0, instance)
			swap.Instances = append(swap.Instances, instance)
			swap.Lossless = swap.Lossless && lossless
		}
		if swap.Instances != nil {
			swaps = append(swaps, swap)
		}
	}
	return swaps
}

// takeOver returns the recipe with the options that do a hook's job. A list keeps what it has among the instances that
// are on, or else by default, so that a swap never protects less than the recipe did before.
func takeOver(recipe *engine.Recipe, old engine.OldHook, on []engine.Instance) (_ engine.Instance, lossless bool) {
	instance := recipe.With(engine.Values{})
	if recipe.TakeOver == nil {
		return instance, false
	}

	values, lossless := recipe.TakeOver(old)
	instance = asIn(on, instance)
	for name, items := range values {
		if option, _ := recipe.Option(name); option.IsList() {
			items = lists.Unique(slices.Concat(instance.Value(name), items))
		}
		instance.Values[name] = items
	}
	return instance, lossless
}

// Advice tells a person how to make the swap, and whether anything may be lost by it.
func (w Swap) Advice() string {
	var names, lines []string
	for _, instance := range w.Instances {
		table, _ := manifest.Set("", instance) // Nothing can be in the way in an empty text.
		names = append(names, instance.Name)
		lines = append(lines, strings.Split(strings.TrimSpace(table), "\n")...)
	}

	risk := "sentinela cannot tell whether the hook does more, so compare it with: sentinela list " + names[0]
	if w.Lossless {
		risk = "nothing is lost"
	}
	return fmt.Sprintf("the recipe %s could replace this hook; %s\n"+
		"To swap, put these lines in the manifest in place of the hook, and run sentinela apply:\n  %s",
		strings.Join(names, " with "), risk, strings.Join(lines, "\n  "))
}

// WithoutHooks plans to take the hooks of some of this state's swaps out of the settings file, and out of the manifest
// if they came from it. Their scripts stay. To finish the swaps, plan their instances against [Plan.After] and join
// both with [Plan.Then].
func (s *State) WithoutHooks(swaps []Swap) *Plan {
	isSwapped := func(handler settings.Node) bool {
		return slices.ContainsFunc(swaps, func(w Swap) bool { return w.Handler.Start == handler.Start })
	}

	edits, _ := jsonedit.Prune(s.Root.Member("hooks"), func(event settings.Node) ([]jsonedit.Edit, bool) {
		return jsonedit.Prune(event, func(group settings.Node) ([]jsonedit.Edit, bool) {
			return jsonedit.Remove(group.Member("hooks"), isSwapped)
		})
	})
	return s.Rewrite(jsonedit.Apply(s.Text, edits...))
}

// RecipeFor names a recipe that may do the job of a hand-written hook, going by its command alone, or returns "".
func RecipeFor(handler settings.Handler) string {
	if found := recipesFor(handler, ""); found != nil {
		return found[0].Name
	}
	return ""
}

// recipesFor returns the recipes that resemble a hook with its script. One script may do the job of several guards. Of
// other recipes, which overlap, it returns one, and prefers one that the code names.
func recipesFor(handler settings.Handler, script string) (found []*engine.Recipe) {
	// The folders on the way to a program say nothing of its job: /home/black/log.sh is no formatter.
	words := strings.Fields(handler.Line())
	for i, word := range words {
		if !strings.Contains(word, `\`) {
			words[i] = path.Base(word)
		}
	}
	code := strings.Join(words, " ") + script

	for _, recipe := range recipes.All() {
		switch {
		case !recipe.Resembles(handler.EventName(), code):
		case found == nil, recipe.Job == engine.Guards:
			found = append(found, recipe)
		case strings.Contains(code, recipe.Name) && found[0].Job != engine.Guards:
			found[0] = recipe
		}
	}
	return found
}

// ScriptsOf returns, by path, the text of each script that a handler's command names, without its comment lines.
func ScriptsOf(handler settings.Handler, project string) map[string]string {
	home := paths.Home()
	expand := strings.NewReplacer(`"`, "", "'", "", "${CLAUDE_PROJECT_DIR}", project, "$CLAUDE_PROJECT_DIR", project,
		"${HOME}", home, "$HOME", home, "~/", home+"/")
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t\n;&|", r) }

	scripts := map[string]string{}
	for word := range strings.FieldsFuncSeq(handler.Line(), isSeparator) {
		file := filepath.Clean(paths.Join(project, expand.Replace(word)))
		if code := readScript(file); code != "" {
			scripts[file] = code
		}
	}
	return scripts
}

// readScript returns a script's text without its comment lines, or "" if the file is missing, large or no script.
func readScript(file string) string {
	const maxScript = 256 << 10

	data, _ := textfile.ReadBytes(file)
	text := textfile.Decode(data)
	// A command also names files that are data, such as the .env that it guards or the log that it writes.
	isScript := strings.HasPrefix(text, "#!") ||
		slices.Contains(strings.Fields(".sh .bash .zsh .py .js .mjs .cjs .ts .rb .pl .php .ps1"), filepath.Ext(file))
	if !isScript || len(data) > maxScript || !utf8.ValidString(text) {
		return ""
	}

	var code strings.Builder
	for line := range strings.Lines(text) {
		if start := strings.TrimSpace(line); !strings.HasPrefix(start, "#") && !strings.HasPrefix(start, "//") {
			code.WriteString(line)
		}
	}
	return code.String()
}
