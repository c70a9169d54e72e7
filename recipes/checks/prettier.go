package checks

import (
	"path/filepath"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/formatting"
	"sentinela/internal/sys/regex"
	"sentinela/internal/toolchain"
)

// Prettier is the recipe that formats edited files with the project's own prettier.
var Prettier = &engine.Recipe{
	Name:          "prettier",
	Summary:       "Formats edited files with your prettier",
	Job:           engine.Formats,
	Story:         "The agent edits `cart.ts`, and your own prettier formats it at once.",
	DetectPattern: formatterDetectPattern,
	Details: "It uses the nearest node_modules, else PATH, and never downloads. Config and ignore files apply, " +
		"unsupported files pass silently, and a syntax error reaches the model. With a plugin that drops " +
		"unused imports, choose `stop`: otherwise an import added in one edit is gone before the next edit " +
		"uses it.",
	Default:  &prettier{When: "edit"},
	Example:  &prettier{When: "stop"},
	Suggest:  suggestPrettier,
	TakeOver: takeOverPrettier,
}

// prettier holds the options of [Prettier].
type prettier struct {
	When string `choices:"edit stop" help:"Format after each edit, or once at the end of the turn, on Stop"`
}

func (o *prettier) Hooks() []engine.Hook { return formatterHooks(o.When) }

// Missing returns a warning if no package of the project has prettier installed.
func (*prettier) Missing(_, dir string) string {
	project := toolchain.Open(dir)
	var problem string
	for _, dir := range project.Packages() {
		switch found := project.Prettier(filepath.Join(dir, "x.js")); {
		case found.Installed():
			return ""
		case found.Chosen():
			problem = formatting.NotInstalled(found)
		}
	}
	return problem
}

func suggestPrettier(dir string) (string, engine.Values) {
	if why, _ := suggestFormat(dir); why != "" {
		return "", nil // The format recipe is suggested, and would run prettier too.
	}
	for _, dir := range toolchain.Open(dir).Packages() {
		if evidence := toolchain.PrettierEvidence(dir); evidence != "" {
			return evidence, nil
		}
	}
	return "", nil
}

func (o *prettier) Run(pass *engine.Pass) (hook.Reply, error) {
	return formatting.RunPrettier(pass, o.When)
}

// takeOverPrettier recognises the usual hook that does nothing but hand the edited file to prettier.
func takeOverPrettier(old engine.OldHook) (values engine.Values, lossless bool) {
	const usual = `^jq -r ['"]?\.tool_input\.file_path['"]? \| xargs (npx )?prettier (--write|-w)$`
	return nil, regex.Get(usual).MatchString(old.Command)
}
