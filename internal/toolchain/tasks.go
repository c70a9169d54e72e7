package toolchain

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
	"sentinela/internal/sys/wordlist"
)

// tasks holds the scripts of a package.json, or the targets of a Makefile, as shell text by name.
type tasks map[string]string

// taskRunners are the programs whose arguments name other tasks.
const taskRunners = "npm pnpm yarn bun run-s run-p npm-run-all concurrently make $(MAKE)"

func packageScripts(dir string) tasks {
	scripts := tasks{}
	for name, script := range readJSON(dir, "package.json").Get("scripts").ForEach {
		scripts[name.Str] = script.Str
	}
	return scripts
}

// makeTargets returns the targets of dir's Makefile. It reads the file, because asking make would run the file's
// $(shell) calls.
func makeTargets(dir string) tasks { return parseMakeTargets(readMakefile(dir)) }

func readMakefile(dir string) string {
	return cmp.Or(textfile.Read(dir, "GNUmakefile"), textfile.Read(dir, "makefile"), textfile.Read(dir, "Makefile"))
}

// parseMakeTargets returns the rules of a Makefile. A rule's prerequisites become a first command, "make a b".
func parseMakeTargets(makefile string) tasks {
	targets := tasks{}
	var current []string
	for _, line := range text.Lines(makefile) {
		line, _, _ = strings.Cut(line, "#")
		names, rest, hasColon := strings.Cut(line, ":")
		isAssignment := strings.HasPrefix(strings.TrimLeft(rest, ":"), "=") || strings.Contains(names, "=")
		if !strings.HasPrefix(line, "\t") {
			if !hasColon || isAssignment {
				continue
			}
			current, line = strings.Fields(names), "make "+rest
		}
		for _, name := range current {
			targets[name] += strings.TrimLeft(line, "\t@-") + "\n"
		}
	}
	return targets
}

// commandsOf roughly splits shell text into commands, and those into words without quotes.
func commandsOf(script string) (commands [][]string) {
	script = strings.NewReplacer(`"`, "", "'", "").Replace(script)
	for command := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune(";&|\n", r) }) {
		if words := strings.Fields(command); len(words) > 0 {
			commands = append(commands, words)
		}
	}
	return commands
}

// reachedFrom appends to found a task and all that it runs: those that it names, as "npm run lint" and "run-s lint:*"
// do, and those that npm runs before and after it.
func (all tasks) reachedFrom(name string, found []string) []string {
	if all[name] == "" || slices.Contains(found, name) {
		return found
	}

	found = append(found, name)
	patterns := []string{"pre" + name, "post" + name}
	for _, command := range commandsOf(all[name]) {
		if wordlist.Has(taskRunners, command[0]) {
			patterns = append(patterns, command[1:]...)
		}
	}
	for other := range all {
		for _, pattern := range patterns {
			if matches, _ := path.Match(strings.TrimPrefix(pattern, "npm:"), other); matches {
				found = all.reachedFrom(other, found)
			}
		}
	}
	return found
}

// firstCheck returns the first of the named tasks that ends by itself, and shows no sign of installing or of changing
// files. It returns "" if there is none.
func (all tasks) firstCheck(names ...string) string {
	for _, name := range names {
		var commands [][]string
		for _, reached := range all.reachedFrom(name, nil) {
			commands = append(commands, commandsOf(all[reached])...)
		}
		if commands != nil && !slices.ContainsFunc(commands, doesMoreThanCheck) {
			return name
		}
	}
	return ""
}

// doesMoreThanCheck reports whether a command watches, fixes or installs, or is npm's placeholder for tests.
func doesMoreThanCheck(command []string) bool {
	line := " " + strings.Join(command, " ") + " "
	// These commands are harmless only with an option that holds them back.
	writes := regex.Get(`^ (black|isort|oxfmt) | (ruff format|(go|cargo|deno|dprint) fmt|go mod tidy|uv run) `)
	if writes.MatchString(line) && !regex.Get(` --?(check|check-only|diff|no-sync) `).MatchString(line) {
		return true
	}
	return regex.Get(strings.Join([]string{
		` (watch|--(watch|watchAll|fix|write|apply|in-place|updateSnapshot|update-snapshots)) `,
		` (prettier|gofmt|goimports|shfmt|tsc) (.* )?-w | (jest|vitest) (.* )?(-u|--update) `,
		` (npm|pnpm|yarn|bun|pip3?|poetry|uv|bundle|go|cargo) (install|i|ci|add|get|sync|dlx|generate) `,
		` npx (-y|--yes) | no test specified `,
	}, "|")).MatchString(line)
}

// typeCheck returns the name of the script that checks types, or "".
func (all tasks) typeCheck() string {
	names := []string{"typecheck:all", "typecheck", "type-check", "check-types", "check:types", "test:types"}
	// Scripts with these two names may also build, or do everything.
	for _, name := range []string{"tsc", "check"} {
		if regex.Get(`tsc [^&]*--noEmit[^&]*$|svelte-check|astro check`).MatchString(all[name]) {
			names = append(names, name)
		}
	}
	return all.firstCheck(names...)
}
