package guards

import (
	"errors"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/permission"
	"sentinela/internal/client/permission/rule"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/lock"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

// permissionRules lists the deny and ask rules of a settings file.
func permissionRules(root settings.Node) (all []protection) {
	for _, list := range []rule.List{rule.Deny, rule.Ask} {
		for _, entry := range root.Member("permissions").Member(string(list)).Elements() {
			if _, loaded := rule.Parse(entry.Str, list); loaded {
				loss := "lost the rule " + text.Clip(text.Plain(entry.Str), 100)
				all = append(all, protection{Loss: loss, List: list, Rule: entry.Str})
			}
		}
	}
	return all
}

// weakenedScopes holds the scopes whose settings had lost something when the project's latest session started. It is
// shared, because a session gets a new id when it is cleared.
func weakenedScopes(pass *engine.Pass) store.Value[[]settings.Scope] {
	return store.SharedValue[[]settings.Scope]("weakened settings " + pass.Project)
}

// reviewSettings answers SessionStart. It approves each settings file, unless the file has lost something that neither
// sentinela nor git took out. The client has already loaded such a file, so [enforceLostRules] stands in for it. In a
// scope that sentinela does not manage, no apply could end the hold, and so a new session does.
func reviewSettings(pass *engine.Pass) (reply hook.Reply, err error) {
	var weakened []settings.Scope
	for _, scope := range settings.Scopes() {
		path := scope.Path(pass.Project)
		settingsText := textfile.Read(path)
		before, now := lastApproval(pass, path), approvalOf(settingsText)

		// An earlier version recognised other entries, so its approval, which has no hash, cannot be compared.
		var losses []string
		if before != nil && before.Hash != "" && before.Hash != now.Hash && !pass.Check.Watches() {
			losses = lossesBetween(pass, before, now)
		}
		if _, managed := scopeWithLock(pass.Project, path); losses == nil || !managed || lock.CommittedOn(path) != "" {
			err = errors.Join(err, approve(pass, path, settingsText))
			continue
		}

		weakened = append(weakened, scope)
		reply.Message += "config-guard: " + paths.Display(pass.Project, path) + " " + strings.Join(losses, ", ") +
			". " + howToEndHold(scope) + "\n"
	}

	reply.Message = strings.TrimSpace(reply.Message)
	if weakened == nil {
		weakenedScopes(pass).Delete()
		return reply, err
	}
	return reply, errors.Join(err, weakenedScopes(pass).Set(weakened))
}

// enforceLostRules denies or asks about a call as the permission rules would that the settings have lost.
func enforceLostRules(pass *engine.Pass) (reply hook.Reply) {
	for _, scope := range weakenedScopes(pass).Get() {
		path := scope.Path(pass.Project)
		approved := lastApproval(pass, path)
		if approved == nil {
			continue
		}

		var rules []rule.Rule
		for _, lost := range approved.lostIn(approvalOf(textfile.Read(path))) {
			if parsed, loaded := rule.Parse(lost.Rule, lost.List); loaded && lost.Rule != "" {
				rules = append(rules, parsed)
			}
		}
		verdict, objects := permission.Only(pass.Project, scope, rules).Objection(pass.Tool, pass.Cwd)
		if !objects || lock.CommittedOn(path) != "" {
			continue
		}

		reply = engine.Ask("config-guard: the rule %s was taken out of %s, and applies until the user accepts that.",
			text.Clip(text.Plain(verdict.Rule), 200), shown(pass, path))
		if verdict.Decision == permission.Deny {
			reply.Decision = hook.Deny
			break
		}
	}
	return reply
}
