package guards

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinela/recipes/entry"
	"sentinela/recipes/hook"
	"sentinela/recipes/hook/settings"
	"sentinela/recipes/internal/alert"
	"sentinela/recipes/internal/engine"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/store"
	"sentinela/recipes/internal/text"
)

// protection is something in a settings file that keeps the guards running.
type protection struct {
	loss     string // what to tell the user if it goes
	identity string
}

// String is the protection's line in a note.
func (p protection) String() string { return p.loss + "\t" + p.identity }

func protections(settingsText string) (all []protection) {
	root, faults := settings.Parse(settingsText)
	if !root.Member("disableAllHooks").Bool() {
		all = append(all, protection{loss: "gained disableAllHooks"})
	}

	skipped := engine.SkipNames(strings.ToLower(root.Member("env").Member(engine.SkipVariable).String()))
	for _, guard := range []string{PushGuard.Name, ProtectFiles.Name, configGuardName} {
		if !slices.Contains(skipped, guard) {
			all = append(all, protection{loss: "gained " + engine.SkipVariable + "=" + guard})
		}
	}

	if slices.ContainsFunc(append(faults, settings.Faults(root)...), func(f settings.Fault) bool { return f.Fatal }) {
		return all
	}
	for _, handler := range settings.Handlers(root.Member("hooks")) {
		all = append(all, protectionsOf(handler)...)
	}
	return all
}

func protectionsOf(handler settings.Handler) (all []protection) {
	command, ours := entry.Parse(handler.Command())
	if !ours {
		return nil
	}
	runsAs := func(matcher, line string) string {
		return store.Key(fmt.Sprint(handler.Event.Key, matcher, line,
			handler.Member("if").Str, handler.Member("async").Bool(), handler.Member("args").Raw))
	}

	for _, name := range command.Names {
		switch {
		case !command.Guard && name != configGuardName:
		case command.Kind == entry.Companion:
			all = append(all, protection{"lost " + name, runsAs(handler.Matcher(), handler.Command())})
		case command.Line() == handler.Command():
			// An entry that gains a recipe or a tool has lost nothing, so each of those counts by itself.
			for _, subject := range reached(handler) {
				all = append(all, protection{"lost " + name, runsAs(subject, string(command.Scope))})
			}
		}
	}
	return all
}

// reached lists the tools and session sources, of those that guards need, for which the handler runs.
func reached(handler settings.Handler) []string {
	event, _ := hook.FindEvent(handler.Event.Key)
	subjects := strings.Split(writingTools+"|Read|Grep|startup|resume", "|")
	return slices.DeleteFunc(subjects, func(subject string) bool { return !event.Matches(handler.Matcher(), subject) })
}

func approvedNote(path string) store.Note {
	return store.SharedNote("guards of " + paths.Physical(path))
}

func lines(protections []protection) (lines []string) {
	for _, p := range protections {
		lines = append(lines, p.String())
	}
	return lines
}

// ApproveSettings tells config-guard that the settings file at path may have this text.
func ApproveSettings(path, settingsText string) error {
	return approvedNote(path).Set(strings.Join(lines(protections(settingsText)), "\n"))
}

func approveAllSettings(project string) (err error) {
	for _, path := range settingsFiles(project) {
		err = errors.Join(err, ApproveSettings(path, text.ReadFile(path)))
	}
	return err
}

// holdSettings keeps the running session on its old settings if the new ones protect less.
func holdSettings(pass *engine.Pass) (hook.Reply, error) {
	if !strings.HasSuffix(pass.Source, "_settings") || pass.Source == "policy_settings" || pass.FilePath == "" {
		return hook.Reply{}, nil
	}

	approved := text.Lines(approvedNote(pass.FilePath).Get())
	if len(approved) == 0 {
		approved = lines(protections(""))
	}
	settingsText := text.ReadFile(pass.FilePath)
	now := lines(protections(settingsText))

	var losses []string
	for _, line := range approved {
		loss, _, _ := strings.Cut(line, "\t")
		if !slices.Contains(now, line) && !slices.Contains(losses, loss) {
			losses = append(losses, loss)
		}
	}
	if len(losses) == 0 {
		return hook.Reply{}, ApproveSettings(pass.FilePath, settingsText)
	}
	if pass.Check.Watches() { // nothing is held, so nobody is notified
		reply := engine.Deny("config-guard: %s %s.", paths.Shown(pass.Project, pass.FilePath), strings.Join(losses, ", "))
		return reply, ApproveSettings(pass.FilePath, settingsText)
	}
	return held(pass.Call, pass.FilePath, losses), nil
}

func held(call *engine.Call, path string, losses []string) hook.Reply {
	reply := engine.Deny("config-guard: %s %s. This session keeps its old settings; the next one will not. "+
		"Run sentinela doctor, or restart Claude Code if the change was yours.",
		paths.Shown(call.Project, path), strings.Join(losses, ", "))
	reply.Terminal = alert.Raise(call.Project, reply.Reason, true)
	return reply
}
