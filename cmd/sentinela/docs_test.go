package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sentinela/generator"
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/recipes"
	"sentinela/recipes/rules"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs")

func pages(t *testing.T) map[string]string {
	manual, _ := filepath.Glob("../../docs/*.md")
	forDevelopers, _ := filepath.Glob("../../docs/dev/*.md")
	texts := map[string]string{}
	for _, path := range slices.Concat(manual, forDevelopers, []string{"../../README.md", "../../CHANGELOG.md"}) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(data)
	}
	return texts
}

func optionsTable(recipe *engine.Recipe) string {
	if len(recipe.Options()) == 0 {
		return ""
	}
	code := func(option engine.Option, values []string) string {
		return strings.ReplaceAll(strings.ReplaceAll("`"+string(option.JSON(values))+"`", `","`, `", "`), "``", "")
	}
	rows := []string{"| Key | Meaning | Default | Example |", "|---|---|---|---|"}
	for _, o := range recipe.Options() {
		help := strings.ReplaceAll(o.Help, "*", `\*`)
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s | %s |", o.Name, help, code(o, o.Default), code(o, o.Example)))
	}
	return strings.Join(rows, "\n") + "\n"
}

func generated() map[string]string {
	summary, reference := []string{"| Recipe | What it does |\n|---|---|\n"}, []string{}
	for _, r := range recipes.All() {
		summary = append(summary, fmt.Sprintf("| [%s](docs/recipes.md#%[1]s) | %s |\n", r.Name, r.Summary))
		section := fmt.Sprintf("## %s\n\n%s. %s\n\nEvents: %s.\n\n%s", r.Name, r.Summary, r.Details, hook.JoinEvents(r.With(nil).Events()), optionsTable(r))
		reference = append(reference, strings.TrimSpace(section)+"\n")
	}
	return map[string]string{"agents": agentsTable(), "summary": strings.Join(summary, ""), "recipes": strings.Join(reference, "\n"), "rules": optionsTable(rules.Recipe)}
}

func TestDocsAreNotStale(t *testing.T) {
	marked, wanted := regexp.MustCompile(`(?s)<!-- generated: (\w+) -->\n.*?<!-- end -->`), pages(t)
	for path, text := range wanted {
		wanted[path] = marked.ReplaceAllStringFunc(text, func(part string) string {
			name := marked.FindStringSubmatch(part)[1]
			return "<!-- generated: " + name + " -->\n" + generated()[name] + "<!-- end -->"
		})
	}
	wanted["../../docs/sentinela.schema.json"] = string(generator.Schema())
	for path, want := range wanted {
		if *update {
			equal(t, "writing "+path, os.WriteFile(path, []byte(want), 0o644), nil)
		} else if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s is stale; run: go test ./cmd/sentinela -run Docs -update", path)
		}
	}
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	texts := pages(t)
	for path, text := range texts {
		for _, link := range regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`).FindAllStringSubmatch(text, -1) {
			target, anchor := path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchors(texts[target]), anchor) {
				t.Errorf("%s: %s leads nowhere", path, link[0])
			}
		}
	}
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

// TestDocsExamples runs each page from top to bottom. docs/dev/architecture.md says what each kind of block means.
func TestDocsExamples(t *testing.T) {
	examples := regexp.MustCompile("(?s)```(\\w+)\n(.*?)```|\n<!-- agent: (.*?) -->")
	for path, text := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			w, notice := newWorld(t), ""
			for _, block := range examples.FindAllStringSubmatch(text, -1) {
				switch body := block[2]; block[1] {
				case "toml":
					w.apply(body)
				case "json":
					w.write(settingsFile, body)
				case "console":
					w.replay(body)
				case "go":
					w.addRecipe(body)
				case "":
					notice = w.runAsAgent(block[3])
				case "notice":
					if !outputPattern([]string{strings.TrimSpace(body)}).MatchString(notice + "\n") {
						t.Errorf("the page shows:\n%sbut the user is told:\n%s", body, notice)
					}
				}
			}
		})
	}
}

// replay runs each command of a transcript, which must print what is shown. One that shows no output must succeed.
func (w *world) replay(transcript string) {
	for _, step := range strings.Split("\n"+strings.TrimSpace(transcript), "\n$ ")[1:] {
		lines := strings.Split(step, "\n")
		command, shown := lines[0], lines[1:]
		r := w.try("set +e; exec 2>&1; " + command)
		if !outputPattern(shown).MatchString(r.out) || len(shown) == 0 && r.code != 0 {
			w.Errorf("the page shows:\n$ %s\nbut the command exits with %d and prints:\n%.3000s", step, r.code, r.out)
		}
	}
}

// outputPattern matches the whole of an output. A line of "..." stands for any lines, and "…" for any text in a line.
func outputPattern(shown []string) *regexp.Regexp {
	var pattern strings.Builder
	for _, line := range shown {
		if line == "..." {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*") + `\n`)
		}
	}
	return regexp.MustCompile("^" + pattern.String() + "$")
}

// runAsAgent runs a shell command between the hooks that a client starts before and after it. It returns what the
// user is told.
func (w *world) runAsAgent(command string) string {
	w.call("work-guard", w.payload("PreToolUse", bash(command)))
	w.sh(command)
	return w.call("work-guard", w.payload("PostToolUse", bash(command))).message
}

// addRecipe builds the program with one more file and one more line, and uses the new recipe.
func (w *world) addRecipe(source string) {
	dir, err := filepath.Abs("../../recipes")
	w.check(err)
	catalogue := strings.Replace(w.read(dir+"/catalogue.go"), "session.Todo,", "session.Todo, session.Hello,", 1)
	overlay := fmt.Sprintf(`{"Replace": {%q: %q, %q: %q}}`,
		dir+"/session/hello.go", w.path("../hello.go"), dir+"/catalogue.go", w.path("../catalogue.go"))
	w.write("../hello.go", source, "../catalogue.go", catalogue, "../overlay.json", overlay)
	w.check(build(w.path("../extended"), "-overlay", w.path("../overlay.json"), "."))
	w.has(w.sh("../extended apply --set hello.text=Hi; ../extended doctor; ../extended list hello"), "The greeting")
	equal(w, "the new hook", w.call("hello", w.payload("SessionStart", noTool)).context, "Hi")
}

func TestEveryOptionsExampleApplies(t *testing.T) {
	t.Parallel()
	var manifest strings.Builder
	for _, recipe := range recipes.All() {
		fmt.Fprintf(&manifest, "[recipes.%s]\n", recipe.Name)
		for _, option := range recipe.Options() {
			fmt.Fprintf(&manifest, "%s = %s\n", option.Name, option.JSON(option.Example))
		}
	}
	w := newWorld(t)
	w.apply(manifest.String())
	w.has(w.read(lockFile), `when = "stop"`)
}
