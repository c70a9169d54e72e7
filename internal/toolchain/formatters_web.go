package toolchain

import (
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
	"sentinela/internal/sys/wordlist"
)

// webFormatter chooses between biome and prettier. Where both are configured, biome wins unless the package's format
// script runs prettier. Prettier also gets files of unknown kinds, since it may have a plugin for them.
func (p Project) webFormatter(path string) Formatter {
	for _, dir := range p.dirsUpward(filepath.Dir(path)) {
		prettier := PrettierEvidence(dir) != ""
		if biomeFormats(dir, path) && (!prettier || !formatsWithPrettier(dir)) {
			return p.biome(dir, path)
		}
		if prettier && (p.anyFile || scriptsGivePrettier(dir, path)) {
			return p.Prettier(path)
		}
		if prettier || hasOtherFormatter(dir) {
			break
		}
	}
	return Formatter{}
}

// hasOtherFormatter reports whether the package in dir formats with a tool that sentinela does not run. Such a package
// often keeps prettier's files, which those tools read too.
func hasOtherFormatter(dir string) bool {
	return hasFile(dir, ".oxfmtrc.json", ".oxfmtrc.jsonc", "dprint.json", ".dprint.json", "dprint.jsonc") ||
		nodeDependsOn(dir, "oxfmt") || nodeDependsOn(dir, "dprint")
}

// scriptsGivePrettier reports whether the package's scripts run prettier on a file, as `prettier -w "src/**/*.ts"` does
// not on README.md. If no script names files for prettier, its configuration stands for them all.
func scriptsGivePrettier(dir, path string) bool {
	var operands []string
	for _, script := range readJSON(dir, "package.json").Get("scripts").ForEach {
		for _, command := range commandsOf(script.Str) {
			if i := slices.Index(command, "prettier"); i >= 0 && !wordlist.Has(taskRunners, command[0]) {
				const options = "--config= --ignore-path= --log-level= --loglevel= --plugin= --cache-location="
				for _, operand := range getopt.Parse(command[i+1:], options).Operands {
					operands = append(operands, strings.TrimPrefix(operand, "./"))
				}
			}
		}
	}
	return operands == nil || slices.Contains(operands, ".") || slices.Contains(operands, "") ||
		matchesGlob(dir, path, operands...)
}

// PrettierEvidence says why the package in dir seems to use prettier, such as "found .prettierrc". It returns "" if
// nothing suggests so.
func PrettierEvidence(dir string) string {
	if hasOtherFormatter(dir) && !formatsWithPrettier(dir) {
		return ""
	}
	for suffix := range strings.FieldsSeq(".json .yaml .yml .json5 .toml .js .cjs .mjs .ts .cts .mts") {
		for _, name := range []string{".prettierrc", ".prettierrc" + suffix, "prettier.config" + suffix} {
			if hasFile(dir, name) {
				return "found " + name
			}
		}
	}

	if readJSON(dir, "package.json").Get("prettier").Exists() || nodeDependsOn(dir, "prettier") {
		return "package.json has prettier"
	}
	return ""
}

// formatsWithPrettier reports whether the format script of dir's package.json has prettier among its words.
func formatsWithPrettier(dir string) bool {
	return slices.Contains(words(readJSON(dir, "package.json").Get("scripts.format")), "prettier")
}

// biomeFormats reports whether the package in dir has biome format files of path's language.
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
	// Without a configuration, the dependency counts only if the package has no prettier.
	return config.Exists() || nodeDependsOn(dir, "@biomejs/biome") && PrettierEvidence(dir) == ""
}

func (p Project) biome(dir, path string) Formatter {
	args := []string{"format", "--write", "--no-errors-on-unmatched", "--colors=off"}
	biome := p.nodeTool("biome", filepath.Dir(path)).in(dir, args...)
	return Formatter{Tool: biome, Install: p.nodeInstall("@biomejs/biome", dir), parseError: " parse "}
}

// Prettier returns prettier for a file, whichever formatter the project has chosen. It returns the zero Formatter if a
// .prettierignore or prettier's pre-commit hook leaves the file out.
func (p Project) Prettier(path string) Formatter {
	if p.preCommitSkips("prettier", path) {
		return Formatter{}
	}
	args := []string{"--write", "--ignore-unknown"}

	// Prettier looks for ignore files only where it is started, and version 2 reads only the last that it is given.
	for _, name := range []string{".gitignore", ".prettierignore"} {
		for _, dir := range slices.Backward(p.dirsUpward(filepath.Dir(path))) {
			if !hasFile(dir, name) {
				continue
			}
			if name == ".prettierignore" && matchesGlob(dir, path, readIgnoreFile(dir, name)...) {
				return Formatter{}
			}
			args = append(args, "--ignore-path="+filepath.Join(dir, name))
		}
	}

	prettier := p.nodeTool("prettier", filepath.Dir(path)).in(p.Root, args...)
	return Formatter{Tool: prettier, Install: p.nodeInstall("prettier", filepath.Dir(path)), parseError: "syntaxerror"}
}

// readIgnoreFile reads the patterns of a file in the format of .gitignore.
func readIgnoreFile(dir, name string) (patterns []string) {
	for _, line := range text.Lines(textfile.Read(dir, name)) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			patterns = append(patterns, line)
		}
	}
	return patterns
}
