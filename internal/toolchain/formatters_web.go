package toolchain

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

// webFormatter chooses between biome and prettier. Prettier also gets the files of no known kind: it may have a plugin.
func (p Project) webFormatter(path string) Formatter {
	for _, dir := range p.upward(filepath.Dir(path)) {
		prettier := PrettierEvidence(dir) != ""
		if biomeFormats(dir, path) && (!prettier || !scriptRuns(dir, "format", "prettier")) {
			return p.biome(dir, path)
		}
		if prettier {
			return p.Prettier(path)
		}
	}
	return Formatter{}
}

// PrettierEvidence says what shows that the package in dir uses prettier, or returns "".
func PrettierEvidence(dir string) string {
	for suffix := range strings.FieldsSeq(".json .yaml .yml .json5 .toml .js .cjs .mjs .ts .cts .mts") {
		for _, name := range []string{".prettierrc", ".prettierrc" + suffix, "prettier.config" + suffix} {
			if holds(dir, name) {
				return "found " + name
			}
		}
	}

	switch {
	case readJSON(dir, "package.json").Get("prettier").Exists(), nodeDependsOn(dir, "prettier"):
		return "package.json has prettier"
	case holds(dir, ".prettierignore"):
		return "found .prettierignore"
	}
	return ""
}

func scriptRuns(dir, script, program string) bool {
	return slices.Contains(words(readJSON(dir, "package.json").Get("scripts."+script)), program)
}

func biomeFormats(dir, path string) bool {
	var language string
	switch strings.ToLower(filepath.Ext(path)) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		language = "javascript"
	case ".json", ".jsonc":
		language = "json"
	case ".css":
		language = "css"
	case ".graphql", ".gql":
		language = "graphql"
	default:
		return false
	}

	config := firstOf(readJSON(dir, "biome.json"), readJSON(dir, "biome.jsonc"))
	enabled := firstOf(config.Get(language+".formatter.enabled"), config.Get("formatter.enabled"))
	if enabled.Exists() {
		return enabled.Bool()
	}
	return config.Exists() || nodeDependsOn(dir, "@biomejs/biome") && PrettierEvidence(dir) == ""
}

func (p Project) biome(dir, path string) Formatter {
	return Formatter{
		Tool: p.nodeTool("biome", filepath.Dir(path)), Install: "npm install --save-dev @biomejs/biome",
		dir: dir, args: []string{"format", "--write", "--no-errors-on-unmatched", "--colors=off"},
		parseError: " parse ",
	}
}

// Prettier returns prettier for a file, whatever the project has chosen, unless an ignore file names it.
func (p Project) Prettier(path string) Formatter {
	args := []string{"--write", "--ignore-unknown"}

	// Prettier looks for ignore files only where it is started, and version 2 reads only the last that it is given.
	for _, name := range []string{".gitignore", ".prettierignore"} {
		for _, dir := range slices.Backward(p.upward(filepath.Dir(path))) {
			if !holds(dir, name) {
				continue
			}
			if name == ".prettierignore" && ignoreFile(dir, name).Match(path) {
				return Formatter{}
			}
			args = append(args, "--ignore-path="+filepath.Join(dir, name))
		}
	}

	return Formatter{
		Tool: p.nodeTool("prettier", filepath.Dir(path)), Install: "npm install --save-dev prettier",
		dir: p.Root, args: args, parseError: "syntaxerror",
	}
}

func ignoreFile(dir, name string) paths.Patterns {
	patterns := paths.Patterns{Root: dir}
	for _, line := range text.Lines(textfile.Read(dir, name)) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			patterns.Lines = append(patterns.Lines, line)
		}
	}
	return patterns
}
