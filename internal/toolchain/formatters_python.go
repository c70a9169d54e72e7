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
		ruff := firstOf(readTOML(dir, ".ruff.toml"), readTOML(dir, "ruff.toml"), tools.Get("ruff"))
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

const pipInstall = "add it to the project's environment, as with pip install "

func (p Project) ruff(dir, path string) Formatter {
	return Formatter{
		Tool: p.anyTool("ruff", filepath.Dir(path)), Install: pipInstall + "ruff",
		dir: dir, args: []string{"format", "--force-exclude", "--no-cache"}, parseError: "failed to parse|syntax error",
	}
}

// black returns black with the project's exclusions. For a file that it is given by name, black applies only
// force-exclude, so the other exclusions are added to that option.
func (p Project) black(dir, path string, config gjson.Result) Formatter {
	var excluded []string
	for _, key := range []string{"exclude", "extend-exclude", "extend_exclude", "force-exclude", "force_exclude"} {
		pattern := config.Get(key).Str
		bare, verbose := strings.CutPrefix(strings.TrimSpace(pattern), "(?x)")
		switch {
		case bare == "":
		case verbose || strings.Contains(pattern, "\n"):
			// Black reads a pattern of several lines in verbose mode. The newline ends any comment in the pattern.
			excluded = append(excluded, "(?x:"+bare+"\n)")
		default:
			excluded = append(excluded, "(?-x:"+bare+")")
		}
	}

	args := []string{"--quiet"}
	if excluded != nil {
		args = append(args, "--force-exclude="+strings.Join(excluded, "|"))
	}
	return Formatter{
		Tool: p.anyTool("black", filepath.Dir(path)), Install: pipInstall + "black",
		dir: dir, args: args, parseError: "cannot parse",
	}
}
