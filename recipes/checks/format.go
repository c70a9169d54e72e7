package checks

import (
	"fmt"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/formatting"
	"sentinela/internal/engine/turn"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/toolchain"
)

// Format is the recipe that formats each edited file with the formatter that the project has configured for it.
var Format = &engine.Recipe{
	Name:          "format",
	Summary:       "Formats edited files with your formatter",
	Job:           engine.Formats,
	Story:         "The agent edits `api.py` and `main.go`. ruff formats one, and gofmt the other.",
	DetectPattern: formatterDetectPattern,
	Details: "For each file it runs the formatter that the nearest configuration has chosen: prettier, biome, ruff, " +
		"black, gofmt, rustfmt, shfmt or clang-format. It never downloads. Ignore files apply, a file with open " +
		"conflict markers is left alone, and a syntax error reaches the model.",
	Default: &format{When: "edit"},
	Example: &format{When: "stop", Commands: engine.CommandList{"*.tf: terraform fmt {files}"}},
	Suggest: suggestFormat,
}

// formatterDetectPattern matches a hand-written hook that already formats files. It leaves out the bare word "format",
// which any script may contain.
const formatterDetectPattern = `^(PostTool|Stop).*\b(prettier|biome|ruff\W+format|black|gofmt|goimports|` +
	`rustfmt|shfmt|clang-format|(run|make|cargo|go|pnpm|yarn) (format|fmt)|format[\w-]*\.(sh|py))\b`

// format holds the options of [Format].
type format struct {
	When     string             `choices:"edit stop" help:"Format after each edit, or once at the end of the turn"`
	Commands engine.CommandList `help:"Your own formatters, each as GLOB: COMMAND; the first that matches wins"`
}

func (o *format) Hooks() []engine.Hook { return formatterHooks(o.When) }

func (o *format) Validate() error {
	for _, entry := range o.Commands {
		glob, line := splitFormatCommand(entry)
		if glob == "" || line == "" || !paths.ValidPattern(glob) || strings.ContainsAny(glob, " \t") {
			return fmt.Errorf("%q must be a glob, a colon and a command, such as %q", entry, "*.tf: terraform fmt")
		}
	}
	return nil
}

// splitFormatCommand splits an entry of the commands option. The returned line always says where the files go: "*.tf:
// terraform fmt" gives "*.tf" and "terraform fmt {files}".
func splitFormatCommand(entry string) (glob, line string) {
	glob, line, _ = strings.Cut(entry, ":")
	line = strings.ReplaceAll(strings.TrimSpace(line), "{file}", toolchain.FilesPlaceholder)
	if line != "" && !strings.Contains(line, toolchain.FilesPlaceholder) {
		line += " " + toolchain.FilesPlaceholder
	}
	return strings.TrimSpace(glob), line
}

// Missing returns a warning if the project has no formatter, or if one of its formatters is not installed.
func (o *format) Missing(name, dir string) string {
	var lines []string
	for _, entry := range o.Commands {
		_, line := splitFormatCommand(entry)
		lines = append(lines, line)
	}

	chosen := toolchain.Open(dir).Formatters()
	if len(chosen)+len(lines) == 0 {
		return "format found no formatter's configuration, so edits are not formatted. Add one, or name a formatter: " +
			"sentinela apply --set 'format.commands=GLOB: COMMAND'"
	}
	if i := slices.IndexFunc(chosen, func(f toolchain.Formatter) bool { return !f.Installed() }); i >= 0 {
		return formatting.NotInstalled(chosen[i])
	}
	return toolchain.MissingProgram(name, lines, dir)
}

// suggestFormat suggests the recipe for a project that has a formatter. A project that has only prettier is left to the
// prettier recipe.
func suggestFormat(dir string) (string, engine.Values) {
	names := lists.Map(toolchain.Open(dir).Formatters(), func(f toolchain.Formatter) string { return f.Name })
	if names == nil || slices.Equal(names, []string{"prettier"}) {
		return "", nil
	}
	return "the project uses " + strings.Join(names, ", "), nil
}

func (o *format) Run(pass *engine.Pass) (hook.Reply, error) {
	return formatting.Run(pass, o.When, turn.NewQueue(pass, "files to format"), o.choose)
}

// choose returns the first of the user's commands whose glob matches path, or else the project's formatter.
func (o *format) choose(project toolchain.Project, path string) toolchain.Formatter {
	for _, entry := range o.Commands {
		glob, line := splitFormatCommand(entry)
		if (paths.Patterns{Root: project.Root, Lines: []string{glob}}).Match(path) {
			return project.OwnFormatter(line)
		}
	}
	return project.FormatterFor(path)
}
