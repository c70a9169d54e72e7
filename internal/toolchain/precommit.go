package toolchain

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
	"sentinela/internal/sys/wordlist"
)

// preCommitEntry holds the keys of one hook, or of the top of the file, with their values as they are written.
type preCommitEntry map[string]string

// readPreCommit reads dir's .pre-commit-config.yaml. Only the block style of pre-commit's manual is understood, because
// linking a YAML parser would slow every hook call.
func readPreCommit(dir string) (top preCommitEntry, hooks []preCommitEntry) {
	top = preCommitEntry{}
	entry, key, keyColumn := top, "", 0
	for _, line := range text.Lines(textfile.Read(dir, ".pre-commit-config.yaml")) {
		line, _, _ = strings.Cut(line, " #")
		content := strings.TrimLeft(line, " -")
		column := len(line) - len(content)
		switch {
		case content == "" || content[0] == '#':
			continue
		case column > keyColumn && !slices.Contains([]string{"", "repos", "hooks"}, key):
			entry[key] += "\n" + content
			continue
		case column == 0:
			entry = top
		case strings.Contains(line[:column], "-"):
			entry = preCommitEntry{}
			hooks = append(hooks, entry)
		}

		name, value, _ := strings.Cut(content, ":")
		key, keyColumn = name, column
		entry[key] = value
	}
	return top, hooks
}

// text returns a value without the quotes, or the mark of a block, that YAML puts around it.
func (entry preCommitEntry) text(key string) string {
	value := strings.TrimSpace(strings.TrimLeft(entry[key], " |>-"))
	if strings.HasPrefix(value, `"`) {
		value = strings.ReplaceAll(value, `\\`, `\`)
	}
	return strings.Trim(value, `"'`)
}

// preCommitHooks returns the ids of dir's hooks. An id maps to false if the hook has arguments, which sentinela would
// not pass.
func preCommitHooks(dir string) map[string]bool {
	ids := map[string]bool{}
	_, hooks := readPreCommit(dir)
	for _, hook := range hooks {
		ids[hook.text("id")] = hook.text("args") == ""
	}
	return ids
}

// preCommitSkips reports whether pre-commit runs the named formatter, but not on this file.
func (p Project) preCommitSkips(formatter, path string) bool {
	const otherIDs = "ruff:ruff-format black:black-jupyter biome:biome-format biome:biome-check biome:biome-ci " +
		"gofmt:go-fmt rustfmt:fmt rustfmt:cargo-fmt shfmt:shfmt-src shfmt:shfmt-docker"

	dir := p.nearest(filepath.Dir(path), ".pre-commit-config.yaml")
	if dir == "" || p.anyFile {
		return false
	}

	top, hooks := readPreCommit(dir)
	hooks = slices.DeleteFunc(hooks, func(hook preCommitEntry) bool {
		id := hook.text("id") // The hook named ruff is the linter.
		return (id != formatter || id == "ruff") && !wordlist.Has(otherIDs, formatter+":"+id)
	})
	name := paths.Display(dir, path)
	return len(hooks) > 0 && !slices.ContainsFunc(hooks, func(hook preCommitEntry) bool {
		return top.selects(name) && hook.selects(name)
	})
}

// selects reports whether the entry's files, exclude and types certainly let a file through.
func (entry preCommitEntry) selects(name string) bool {
	const otherTypes = "js:javascript mjs:javascript cjs:javascript md:markdown yml:yaml py:python rs:rust sh:shell " +
		"sh:bash bash:shell h:c h:c++ cc:c++ cpp:c++ cxx:c++ hh:c++ hpp:c++ hxx:c++ cu:cuda m:objective-c"

	extension := strings.TrimPrefix(filepath.Ext(name), ".")
	types := regexp.MustCompile(`[\w+-]+`).FindAllString(entry["types"]+" "+entry["types_or"], -1)
	hasType := types == nil || slices.ContainsFunc(types, func(tag string) bool {
		return wordlist.Has("text file "+extension, tag) || wordlist.Has(otherTypes, extension+":"+tag)
	})

	included, _ := searchAsPython(entry.text("files"), name)
	excluded, understood := searchAsPython(entry.text("exclude"), name)
	return hasType && included && understood && (!excluded || entry.text("exclude") == "")
}

// searchAsPython matches one of Python's regular expressions. It does not understand one that looks ahead or behind, or
// a YAML anchor in its place.
func searchAsPython(pattern, name string) (found, understood bool) {
	if verbose, isVerbose := strings.CutPrefix(pattern, "(?x)"); isVerbose {
		pattern = strings.Join(strings.Fields(verbose), "")
	}
	compiled, err := regexp.Compile(pattern)
	understood = err == nil && !strings.ContainsAny(pattern, "&\n")
	return understood && compiled.MatchString(name), understood
}
