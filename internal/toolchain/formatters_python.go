package toolchain

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// pythonFormatter chooses between ruff and black. It returns no formatter for a project that formats with another tool,
// or whose pre-commit hooks run ruff only as a linter.
func (p Project) pythonFormatter(path string) Formatter {
	// Ruff is also a linter, so its mere presence counts only if no folder has better evidence.
	var ruffDir string
	for _, dir := range p.dirsUpward(filepath.Dir(path)) {
		tools := readTOML(dir, "pyproject.toml").Get("tool")
		ruff := ruffConfig(dir)
		hooks := preCommitHooks(dir)
		_, ruffFormats := hooks["ruff-format"]
		_, ruffLints := hooks["ruff"]
		_, ruffChecks := hooks["ruff-check"]
		hasRuff := func() bool {
			return ruff.Exists() || hasFile(dir, "ruff.toml", ".ruff.toml") || pythonDependsOn(dir, "ruff")
		}

		switch {
		case ruff.Get("format").Exists(), hooks["ruff-format"], ruffFormats && ruff.Exists():
			return p.ruff(dir, path)
		case tools.Get("black").Exists(), hooks["black"], pythonDependsOn(dir, "black"):
			return p.black(dir, path, tools.Get("black"))
		case tools.Get("yapf").Exists(), tools.Get("autopep8").Exists(), hasFile(dir, ".style.yapf"):
			return Formatter{}
		case (ruffLints || ruffChecks) && !ruffFormats:
			return Formatter{}
		case ruffDir == "" && hasRuff():
			ruffDir = dir
		}
	}

	if ruffDir == "" {
		return Formatter{}
	}
	return p.ruff(ruffDir, path)
}

func ruffConfig(dir string) gjson.Result {
	return firstOf(readTOML(dir, ".ruff.toml"), readTOML(dir, "ruff.toml"),
		readTOML(dir, "pyproject.toml").Get("tool.ruff"))
}

func (p Project) ruff(dir, path string) Formatter {
	// Ruff applies its include option only to the files that it finds by itself.
	config := ruffConfig(dir)
	included := append(words(config.Get("include")), words(config.Get("extend-include"))...)
	if config.Get("include").Exists() && !p.anyFile && !matchesGlob(dir, path, included...) {
		return Formatter{}
	}
	ruff := p.anyTool("ruff", filepath.Dir(path)).in(dir, "format", "--force-exclude", "--no-cache")
	return Formatter{Tool: ruff, Install: p.pythonInstall("ruff", dir), parseError: "failed to parse|syntax error"}
}

// black returns black with the project's choice of files. For a file that it is given by name, black applies only
// force-exclude, so the other options are folded into that one.
func (p Project) black(dir, path string, config gjson.Result) Formatter {
	var excluded []string
	if !config.Get("exclude").Exists() {
		excluded = append(excluded, `/(\.eggs|\.nox|\.tox|\.?venv|_?build|buck-out|dist)/`) // These are its defaults.
	}
	for key := range strings.FieldsSeq("include exclude extend-exclude extend_exclude force-exclude force_exclude") {
		pattern := config.Get(key).Str
		bare, verbose := strings.CutPrefix(strings.TrimSpace(pattern), "(?x)")
		group := "(?-x:" + bare + ")"
		if verbose || strings.Contains(pattern, "\n") {
			// Black reads a pattern of several lines in verbose mode. The newline ends any comment in the pattern.
			group = "(?x:" + bare + "\n)"
		}
		if key == "include" {
			group = "^(?!.*" + group + ")." // This matches each path in which the pattern is not found.
		}
		if bare != "" {
			excluded = append(excluded, group)
		}
	}

	const parseError = "cannot parse|failed to parse source"
	black := p.anyTool("black", filepath.Dir(path)).in(dir, "--quiet", "--force-exclude="+strings.Join(excluded, "|"))
	return Formatter{Tool: black, Install: p.pythonInstall("black", dir), parseError: parseError}
}
