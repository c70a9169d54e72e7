package checks

import (
	"regexp"

	"sentinela/internal/engine"
)

// takeOverCommand gives a gate the hook's own command, if that is one plain command and so does nothing else.
func takeOverCommand(old engine.OldHook) (values engine.Values, lossless bool) {
	if old.Script != "" || !regexp.MustCompile(`^\w[\w ./:=-]*$`).MatchString(old.Command) {
		return nil, false
	}
	return engine.Values{"commands": {old.Command}}, true
}

// takeOverPrettier recognises the usual hook that does nothing but hand the edited file to prettier.
func takeOverPrettier(old engine.OldHook) (values engine.Values, lossless bool) {
	const usual = `^jq -r ['"]?\.tool_input\.file_path['"]? \| xargs (npx )?prettier (--write|-w)$`
	return nil, regexp.MustCompile(usual).MatchString(old.Command)
}
