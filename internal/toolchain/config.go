package toolchain

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

// Other tools' configuration has no fixed shape, so each format is read into the same kind of value.
// For a file that is missing or does not parse, the value's Exists method reports false.

// readJSON reads a JSON file that may have comments and trailing commas, as tsconfig.json may.
func readJSON(dir, name string) gjson.Result {
	return gjson.ParseBytes(pretty.Spec([]byte(textfile.Read(dir, name))))
}

func readTOML(dir, name string) gjson.Result {
	var document map[string]any
	if toml.Unmarshal([]byte(textfile.Read(dir, name)), &document) != nil || len(document) == 0 {
		return gjson.Result{}
	}
	return asValue(document)
}

func readINI(dir, name string) gjson.Result { return parseINI(textfile.Read(dir, name)) }

// parseINI returns an object for each section. As in Python's configparser, a line that is indented further continues
// the value above it.
func parseINI(file string) gjson.Result {
	sections := map[string]map[string]string{}
	section := map[string]string{}
	var key string
	var keyIndent int

	for _, line := range text.Lines(file) {
		content := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		delimiter := strings.IndexAny(content, "=:")

		switch {
		case content == "" || content[0] == '#' || content[0] == ';':
		case key != "" && indent > keyIndent:
			section[key] += "\n" + content
		case content[0] == '[' && strings.Contains(content, "]"):
			section = map[string]string{}
			sections[content[1:strings.LastIndexByte(content, ']')]] = section
			key = ""
		case delimiter > 0:
			key = strings.ToLower(strings.TrimSpace(content[:delimiter]))
			keyIndent = indent
			section[key] = strings.TrimSpace(content[delimiter+1:])
		}
	}
	return asValue(sections)
}

// asValue converts a decoded document into a value that gjson can query.
func asValue(document any) gjson.Result {
	encoded, _ := json.Marshal(document)
	return gjson.ParseBytes(encoded)
}

// firstOf returns the first of the values that exists.
func firstOf(values ...gjson.Result) gjson.Result {
	return lists.First(values, gjson.Result.Exists)
}

// words returns the strings of a list, or the space-separated words of a string.
func words(value gjson.Result) []string {
	if !value.IsArray() {
		return strings.Fields(value.Str)
	}
	return lists.Map(value.Array(), func(item gjson.Result) string { return item.Str })
}

func nodeDependsOn(dir, name string) bool {
	manifest := readJSON(dir, "package.json")
	key := gjson.Escape(name)
	return manifest.Get("devDependencies."+key).Exists() || manifest.Get("dependencies."+key).Exists()
}

// pythonDependsOn reports whether any list of requirements of the package in dir has the named distribution.
func pythonDependsOn(dir, name string) bool {
	var requirements []string
	for _, file := range []string{"requirements.txt", "requirements-dev.txt", "dev-requirements.txt"} {
		requirements = append(requirements, text.Lines(textfile.Read(dir, file))...)
	}

	pyproject := readTOML(dir, "pyproject.toml")
	for _, query := range []string{
		"project.dependencies", "project.optional-dependencies.@values.@flatten", "dependency-groups.@values.@flatten",
		"tool.uv.dev-dependencies", "tool.poetry.dependencies.@keys", "tool.poetry.dev-dependencies.@keys",
		"tool.poetry.group.@values.#.dependencies.@keys|@flatten",
	} {
		requirements = append(requirements, words(pyproject.Get(query))...)
	}

	return slices.ContainsFunc(requirements, func(requirement string) bool {
		// The name ends where a version, an extra or a marker starts, as in "black[d]>=24".
		parts := strings.FieldsFunc(requirement, func(r rune) bool { return strings.ContainsRune(" \t<>=!~;[(@", r) })
		return len(parts) > 0 && strings.EqualFold(parts[0], name)
	})
}
