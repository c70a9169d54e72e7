package permission

import (
	"sentinela/internal/client/permission/rule"
	"sentinela/internal/client/settings"
	"sentinela/internal/sys/paths"
)

// Only returns a policy with just these rules, as if the settings of one scope held them.
func Only(start string, scope settings.Scope, rules []rule.Rule) *Policy {
	f := ruleFile{scope: scope, source: start, paths: map[pathKey]pathGroup{}}
	if scope == settings.User {
		f.source = settings.UserFolder()
	}
	for _, r := range rules {
		f.add(r)
	}
	return &Policy{start: start, home: paths.Home(), folders: []string{start}, files: []ruleFile{f}}
}
