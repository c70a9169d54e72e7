package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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
	paths, _ := filepath.Glob("../../docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md") {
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
		for _, link := range regexp.MustCompile(`\]\(([^)#]+)#?([^)]*)\)`).FindAllStringSubmatch(text, -1) {
			target := filepath.Join(filepath.Dir(path), link[1])
			if _, err := os.Stat(target); err != nil || link[2] != "" && !strings.Contains(strings.ToLower(strings.ReplaceAll(texts[target], " ", "-")), "#-"+link[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", path, link[0])
			}
		}
	}
}

func TestDocsExamples(t *testing.T) {
	for path, text := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(text, -1) {
				switch body := block[2]; block[1] {
				case "toml":
					w.apply(body)
				case "json":
					w.write(settingsFile, body)
				case "console":
					w.replay(body)
				case "go":
					w.addRecipe(body)
				}
			}
		})
	}
}

// replay runs each command of a transcript. One that shows no output must succeed.
func (w *world) replay(transcript string) {
	for _, step := range strings.Split("\n"+strings.TrimSpace(transcript), "\n$ ")[1:] {
		lines := strings.Split(step, "\n")
		r := w.try("set +e; exec 2>&1; " + lines[0])
		if w.has(r.out, lines[1:]...); len(lines) == 1 && r.code != 0 {
			w.Errorf("%s: %s", lines[0], r.out)
		}
	}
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
