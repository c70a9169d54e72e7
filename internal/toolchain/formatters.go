package toolchain

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/textfile"
)

// Formatter says how a project formats one file. The zero Formatter means that the file is left alone.
type Formatter struct {
	Tool
	// Install says how to get the tool.
	Install string
	// Line is set for a user's own command line.
	Line string

	// parseError is a regular expression that matches the tool's report of a file that it cannot parse.
	parseError string
}

// lineAndColumn matches the position in a message such as "a.go:3:1: expected declaration".
const lineAndColumn = `:\d+:\d+: `

// Chosen reports whether the file is to be formatted at all.
func (f Formatter) Chosen() bool { return f.Name != "" }

// Format prepares a command that rewrites the files in place.
func (f Formatter) Format(files []string) proc.Command {
	if f.Line != "" {
		f.argv = shellArguments(f.Line, f.Dir, files)
		return f.command()
	}

	command := f.command()
	for _, path := range files {
		name := paths.Display(f.Dir, path)
		if !filepath.IsAbs(name) {
			name = "./" + name // The tool would take a file named -x for an option.
		}
		command.Args = append(command.Args, name)
	}
	return command
}

// FoundSyntaxError reports whether a failed run blames one of the files, and not the formatter's own setup.
func (f Formatter) FoundSyntaxError(output string, files []string) bool {
	return regex.Get("(?i)"+f.parseError).MatchString(output) &&
		slices.ContainsFunc(files, func(path string) bool { return strings.Contains(output, filepath.Base(path)) })
}

// OwnFormatter returns a user's command line as a formatter.
func (p Project) OwnFormatter(line string) Formatter {
	return Formatter{Tool: p.shellTool("`"+line+"`", line, p.Root), Line: line}
}

// FormatterFor returns the formatter that the project has chosen for a file. The nearest configuration decides.
func (p Project) FormatterFor(path string) Formatter {
	formatter := p.formatterByExtension(path)
	if !formatter.Chosen() || mayBeAnotherLanguage(path) || p.preCommitSkips(formatter.Name, path) {
		return Formatter{}
	}
	return formatter
}

// mayBeAnotherLanguage reports whether a file's text casts doubt on the language that its extension suggests. That
// matters most for clang-format, which rewrites whatever it is given.
func mayBeAnotherLanguage(path string) bool {
	content := textfile.Read(filepath.Split(path))
	switch strings.ToLower(filepath.Ext(path)) {
	case ".m", ".mm": // MATLAB, Mathematica and mind maps share these with Objective-C.
		return !regex.Get(`(?m)^(#(import|include) *[<"]|@(import|interface|implementation) )`).
			MatchString(content)
	case ".hh", ".ts": // Hack starts with <?hh, and Qt's translations with <?xml.
		return strings.HasPrefix(content, "<?")
	case ".sh":
		return regex.Get(`^#!.*\b(zsh|t?csh|fish)\b`).MatchString(content)
	}
	return false
}

func (p Project) formatterByExtension(path string) Formatter {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".go":
		return p.gofmt(path)
	case ".rs":
		return p.rustfmt(path)
	case ".py", ".pyi":
		return p.pythonFormatter(path)
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".m", ".mm", ".cu", ".cuh":
		return p.clangFormat(path)
	case ".sh", ".bash", ".bats":
		return p.shfmt(path)
	}
	return p.webFormatter(path)
}

// Formatters lists the formatters that the project's packages have chosen, each once. If any package has a formatter
// installed, that copy is the one listed.
func (p Project) Formatters() (chosen []Formatter) {
	p.anyFile = true
	for _, dir := range p.Packages() {
		// A made-up file of each language shows which formatter that language would get.
		for _, name := range []string{"x.ts", "x.md", "x.py", "x.go", "x.rs", "x.c", "x.sh"} {
			// gofmt needs no configuration, so only a go.mod shows that the project has Go files.
			if name == "x.go" && p.nearest(dir, "go.mod") == "" {
				continue
			}

			formatter := p.FormatterFor(filepath.Join(dir, name))
			i := slices.IndexFunc(chosen, func(known Formatter) bool { return known.Name == formatter.Name })
			if i < 0 && formatter.Chosen() {
				chosen = append(chosen, formatter)
			} else if i >= 0 && formatter.Installed() {
				chosen[i] = formatter
			}
		}
	}
	return chosen
}

// gofmt returns gofmt for every Go file but those that `go fmt` skips too.
func (p Project) gofmt(path string) Formatter {
	if matchesGlob(p.Root, path, "vendor/", "testdata/") {
		return Formatter{}
	}
	gofmt := findProgram("gofmt").in(p.Root, "-w")
	return Formatter{Tool: gofmt, Install: "it comes with Go", parseError: lineAndColumn}
}

// rustfmt returns rustfmt for a file of a crate, unless the configuration's ignore list names the file.
func (p Project) rustfmt(path string) Formatter {
	dir := filepath.Dir(path)
	configDir := p.nearest(dir, "rustfmt.toml", ".rustfmt.toml")
	crate := cmp.Or(p.nearest(dir, "Cargo.toml"), configDir)
	if crate == "" {
		return Formatter{}
	}

	if configDir != "" {
		config := firstOf(readTOML(configDir, ".rustfmt.toml"), readTOML(configDir, "rustfmt.toml"))
		if matchesGlob(configDir, path, words(config.Get("ignore"))...) {
			return Formatter{}
		}
	}

	// Without skip_children, rustfmt also rewrites every module that the file declares.
	args := []string{"--config", "skip_children=true"}
	for _, dir := range p.dirsUpward(crate) {
		manifest := readTOML(dir, "Cargo.toml")
		edition := cmp.Or(manifest.Get("package.edition").Str, manifest.Get("workspace.package.edition").Str)
		if edition != "" {
			// `cargo fmt` passes the edition. By itself, rustfmt assumes 2015.
			args = append(args, "--edition", edition)
			break
		}
	}
	rustfmt := findProgram("rustfmt").in(crate, args...)
	return Formatter{Tool: rustfmt, Install: "rustup component add rustfmt", parseError: "-->"}
}

func (p Project) clangFormat(path string) Formatter {
	dir := filepath.Dir(path)
	if p.nearest(dir, ".clang-format", "_clang-format") == "" {
		return Formatter{}
	}
	clangFormat := p.anyTool("clang-format", dir).in(p.Root, "-i", "--style=file")
	return Formatter{Tool: clangFormat, Install: "it comes with LLVM", parseError: "error: "}
}

// shfmt returns shfmt if the project has chosen it. The tool has no configuration file of its own, so the evidence is a
// pre-commit hook, or a key that only shfmt reads in the file's section of an .editorconfig.
func (p Project) shfmt(path string) Formatter {
	ownKeys := []string{"shell_variant", "binary_next_line", "switch_case_indent", "space_redirects", "keep_padding",
		"function_next_line", "simplify"}

	var chosen, ignores bool
	for _, dir := range p.dirsUpward(filepath.Dir(path)) {
		chosen = chosen || preCommitHooks(dir)["shfmt"]
		for glob, section := range readINI(dir, ".editorconfig").ForEach {
			// Shfmt also reads sections for a language, such as [[bash]].
			applies := strings.HasPrefix(glob.Str, "[") || matchesGlob(dir, path, glob.Str)
			hasOwnKey := slices.ContainsFunc(ownKeys, func(key string) bool { return section.Get(key).Exists() })
			chosen = chosen || applies && hasOwnKey
			ignores = ignores || section.Get("ignore").Exists()
		}
	}

	if !chosen {
		return Formatter{}
	}
	shfmt := p.anyTool("shfmt", filepath.Dir(path)).in(p.Root, "-w")
	if ignores {
		shfmt.args = append(shfmt.args, "--apply-ignore") // Versions before 3.8 reject this option.
	}
	return Formatter{Tool: shfmt, Install: "go install mvdan.cc/sh/v3/cmd/shfmt@latest", parseError: lineAndColumn}
}

// matchesGlob reports whether one of the patterns, which are those of a .gitignore in dir, matches path.
func matchesGlob(dir, path string, patterns ...string) bool {
	return paths.Patterns{Root: dir, Lines: patterns}.Match(path)
}
