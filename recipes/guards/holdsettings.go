package guards

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/permission/rule"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
	"sentinela/internal/lock"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

// protection is something in a settings file that keeps the guards running: a guard's entry, a deny or ask
// rule, or the absence of disableAllHooks. It is stored as JSON, as part of an [approval].
type protection struct {
	// Loss is what the user is told if the protection goes, such as "lost push-guard".
	Loss string `json:"loss"`
	// Identity is a hash of when and how the entry runs, so that a weakened entry is a different protection.
	Identity string `json:"identity,omitempty"`
	// List and Rule are set for a permission rule.
	List rule.List `json:"list,omitempty"`
	Rule string    `json:"rule,omitempty"`
}

// protections lists what protects the session in the text of a settings file.
func protections(settingsText string) (all []protection) {
	root, faults := settings.Parse(settingsText)
	if !root.Member("disableAllHooks").Bool() {
		all = append(all, protection{Loss: "gained disableAllHooks"})
	}

	// The client loads no hook and no rule from a file with a fatal fault.
	if slices.ContainsFunc(append(faults, settings.Faults(root)...), func(f settings.Fault) bool { return f.Fatal }) {
		return all
	}
	for _, handler := range settings.Handlers(root.Member("hooks")) {
		all = append(all, protectionsOf(handler)...)
	}
	return append(all, permissionRules(root)...)
}

// protectionsOf returns the protections that one hook in the settings gives. A hook gives none unless it is an
// unaltered entry of sentinela's that runs a guard.
func protectionsOf(handler settings.Handler) (all []protection) {
	identity := func(matcher, line string) string {
		return store.Key(fmt.Sprint(handler.Event.Key, matcher, line,
			handler.Member("if").Str, handler.Member("async").Bool(), handler.Member("args").Raw))
	}

	command, ours := entry.Parse(handler.Command())
	if !ours && strings.Contains(handler.Command(), entry.Folder) && handler.Member("onFailure").Str == "block" {
		// Another version of sentinela wrote this guard, so any change to it counts as its loss.
		return []protection{{Loss: "lost a guard", Identity: identity(handler.Matcher(), handler.Command())}}
	}
	if !ours || command.Line() != handler.Command() {
		return nil
	}

	for _, name := range command.Names {
		if !command.Guard && name != configGuardName {
			continue
		}
		// An entry that gains a recipe or a tool has lost nothing, so each of those counts by itself.
		for _, subject := range matchedSubjects(handler) {
			all = append(all, protection{Loss: "lost " + name, Identity: identity(subject, string(command.Scope))})
		}
	}
	return all
}

// matchedSubjects lists the tools and session sources, of those that guards need, which the handler's matcher accepts.
func matchedSubjects(handler settings.Handler) []string {
	event, _ := hook.FindEvent(handler.EventName())
	subjects := strings.Split(writingTools+"|Read|Grep|mcp__any__tool|startup|resume", "|")
	return slices.DeleteFunc(subjects, func(subject string) bool { return !event.Matches(handler.Matcher(), subject) })
}

// approval is what a settings file had when it was last accepted: when sentinela wrote it, when git brought it,
// or when it changed and lost nothing. A later version of the file is compared with its approval.
type approval struct {
	Protections []protection `json:"protections"`
	// Skipped holds the names in the file's SENTINELA_SKIP and SENTINELA_OFF, with commas between them.
	Skipped string `json:"skipped,omitempty"`
	// Hash identifies the file's text. Earlier versions of sentinela stored none.
	Hash string `json:"hash,omitempty"`
	// off holds the names in SENTINELA_OFF alone. It is not stored, since it only words a message about a new version.
	off string
}

// approvalOf returns the approval that a settings file with this text would get.
func approvalOf(settingsText string) *approval {
	root, _ := settings.Parse(settingsText)
	env := root.Member("env")
	off := env.Member(engine.OffVariable).String()
	skipped := strings.Trim(env.Member(engine.SkipVariable).String()+","+off, ",")
	return &approval{
		Protections: protections(settingsText),
		Skipped:     text.Plain(skipped),
		Hash:        store.Key(settingsText),
		off:         off,
	}
}

// approvalName returns the name under which the approval of the settings file at path is stored.
func approvalName(path string) string { return "approved settings " + paths.Physical(path) }

// ApproveSettings tells config-guard that the settings file at path may have this text. Whatever writes the file for
// sentinela calls it, so that a guard which the user removes on purpose is not reported as lost.
func ApproveSettings(path, settingsText string) error {
	stored := store.SharedValue[*approval](approvalName(path)).About(filepath.Dir(filepath.Dir(path)))
	now := approvalOf(settingsText)
	if before := stored.Get(); before != nil && before.Hash == now.Hash {
		return nil
	}
	lock.NoteHistory(path)
	return stored.Set(now)
}

// approve is like [ApproveSettings], but also keeps a copy for the session, which outlasts the deletion of the values
// that sessions share.
func approve(pass *engine.Pass, path, settingsText string) error {
	sessionCopy := store.SessionValue[*approval](pass.Session, approvalName(path))
	return errors.Join(ApproveSettings(path, settingsText), sessionCopy.Set(approvalOf(settingsText)))
}

// lastApproval returns the stored approval of the settings file at path, or nil if there is none.
func lastApproval(pass *engine.Pass, path string) *approval {
	name := approvalName(path)
	return cmp.Or(store.SharedValue[*approval](name).Get(), store.SessionValue[*approval](pass.Session, name).Get())
}

// holdSettings answers ConfigChange. It keeps the running session on its old settings if the new ones protect less, and
// approves the new ones otherwise.
func (g *configGuard) holdSettings(pass *engine.Pass) (hook.Reply, error) {
	// The event also comes for skills, and for the managed settings, which are the administrator's.
	if !strings.HasSuffix(pass.Source, "_settings") || pass.Source == "policy_settings" || pass.FilePath == "" {
		return hook.Reply{}, nil
	}

	approved := lastApproval(pass, pass.FilePath)
	settingsText := textfile.Read(pass.FilePath)

	losses := lossesBetween(pass, cmp.Or(approved, approvalOf("")), approvalOf(settingsText))
	if approved == nil && !isConfigGuardOn(pass.Project) {
		losses = append(losses, "lost "+configGuardName) // The guard is running, so some file had its entry.
	}

	var reply hook.Reply
	switch {
	case len(losses) == 0:
	case lock.CommittedOn(pass.FilePath) != "":
		// On a branch without config-guard nothing would see the file come back, so the fuller approval stays.
		if !isConfigGuardOn(pass.Project) {
			return reply, nil
		}
	case pass.Check.Watches(): // In watch mode the change takes effect, so nobody is notified.
		reply = engine.Deny("config-guard: %s %s.", shown(pass, pass.FilePath), strings.Join(losses, ", "))
	default:
		return g.Hold(pass.Call, pass.FilePath, losses), nil
	}
	return reply, approve(pass, pass.FilePath, settingsText)
}

// lostIn returns the protections that a later version of the file lacks. An ask rule that now denies is no loss.
func (a *approval) lostIn(now *approval) []protection {
	return slices.DeleteFunc(slices.Clone(a.Protections), func(p protection) bool {
		stricter := protection{Loss: p.Loss, List: rule.Deny, Rule: p.Rule}
		return slices.Contains(now.Protections, p) || slices.Contains(now.Protections, stricter)
	})
}

// lossesBetween describes, once each, the protections that have gone and the guards that are newly skipped.
func lossesBetween(pass *engine.Pass, before, now *approval) []string {
	losses := lists.Unique(lists.Map(before.lostIn(now), func(p protection) string { return p.Loss }))
	if now.Skipped == before.Skipped || pass.SkippedGuards == nil {
		return losses
	}

	wereSkipped := pass.SkippedGuards(before.Skipped)
	for _, guard := range pass.SkippedGuards(now.Skipped) {
		switch {
		case slices.Contains(wereSkipped, guard):
		case slices.Contains(pass.SkippedGuards(now.off), guard):
			losses = append(losses, "gained "+engine.OffVariable+"="+guard)
		default:
			losses = append(losses, "gained "+engine.SkipVariable+"="+guard)
		}
	}
	return losses
}

// isConfigGuardOn reports whether any of the project's settings files has a working entry for config-guard.
func isConfigGuardOn(project string) bool {
	return slices.ContainsFunc(settings.Paths(project), func(path string) bool {
		return slices.ContainsFunc(protections(textfile.Read(path)), func(p protection) bool {
			return p.Loss == "lost "+configGuardName
		})
	})
}
