package guards

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/entry"
	"sentinela/internal/sys/alert"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

// protection is something in a settings file that keeps the guards running.
type protection struct {
	loss     string // what to tell the user if it goes
	identity string
	name     string // of the guard, if it is an entry
}

func entryOf(name, identity string) protection {
	return protection{loss: "lost " + name, identity: identity, name: name}
}

// String is the protection's line in a note.
func (p protection) String() string { return p.loss + "\t" + p.identity }

func protections(settingsText string) (all []protection) {
	root, faults := settings.Parse(settingsText)
	if !root.Member("disableAllHooks").Bool() {
		all = append(all, protection{loss: "gained disableAllHooks"})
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
	runsAs := func(matcher, line string) string {
		return store.Key(fmt.Sprint(handler.Event.Key, matcher, line,
			handler.Member("if").Str, handler.Member("async").Bool(), handler.Member("args").Raw))
	}

	command, ours := entry.Parse(handler.Command())
	if !ours && strings.Contains(handler.Command(), entry.Folder) && handler.Member("onFailure").Str == "block" {
		// Another version of sentinela wrote this guard, so any change to it counts as its loss.
		return []protection{entryOf("a guard", runsAs(handler.Matcher(), handler.Command()))}
	}
	if !ours || command.Line() != handler.Command() {
		return nil
	}

	for _, name := range command.Names {
		if !command.Guard && name != configGuardName {
			continue
		}
		// An entry that gains a recipe or a tool has lost nothing, so each of those counts by itself.
		for _, subject := range reached(handler) {
			all = append(all, entryOf(name, runsAs(subject, string(command.Scope))))
		}
	}
	return all
}

// reached lists the tools and session sources, of those that guards need, for which the handler runs.
func reached(handler settings.Handler) []string {
	event, _ := hook.FindEvent(handler.EventName())
	subjects := strings.Split(writingTools+"|Read|Grep|mcp__any__tool|startup|resume", "|")
	return slices.DeleteFunc(subjects, func(subject string) bool { return !event.Matches(handler.Matcher(), subject) })
}

// approval is what a settings file had when it was last accepted.
type approval struct {
	protections []string // each as a line of the note
	skipped     string   // the names in its SENTINELA_SKIP and SENTINELA_OFF
	off         string   // those in SENTINELA_OFF alone, which the note does not keep
}

const (
	gainedSkip = "gained " + engine.SkipVariable + "="
	gainedOff  = "gained " + engine.OffVariable + "="
	skipsLine  = "skips\t"
)

func approvalOf(settingsText string) (a approval) {
	for _, p := range protections(settingsText) {
		a.protections = append(a.protections, p.String())
	}

	root, _ := settings.Parse(settingsText)
	env := root.Member("env")
	a.off = env.Member(engine.OffVariable).String()
	lists := env.Member(engine.SkipVariable).String() + "," + a.off
	a.skipped = text.Plain(strings.Trim(lists, ","))
	return a
}

func (a approval) String() string {
	return strings.Join(append(slices.Clip(a.protections), skipsLine+a.skipped), "\n")
}

func parseApproval(note string) (a approval) {
	for _, line := range text.Lines(note) {
		if skipped, found := strings.CutPrefix(line, skipsLine); found {
			a.skipped = skipped
		} else {
			a.protections = append(a.protections, line)
		}
	}
	return a
}

func approvalName(path string) string { return "approved settings " + paths.Physical(path) }

// ApproveSettings tells config-guard that the settings file at path may have this text.
func ApproveSettings(path, settingsText string) error {
	return store.SharedNote(approvalName(path)).Set(approvalOf(settingsText).String())
}

// approve also keeps a copy for the session, which outlasts the deletion of the shared notes.
func approve(pass *engine.Pass, path, settingsText string) error {
	own := store.SessionNote(pass.Session, approvalName(path))
	return errors.Join(ApproveSettings(path, settingsText), own.Set(approvalOf(settingsText).String()))
}

func approveAllSettings(pass *engine.Pass) (err error) {
	for _, path := range settings.Paths(pass.Project) {
		err = errors.Join(err, approve(pass, path, textfile.Read(path)))
	}
	return err
}

// holdSettings keeps the running session on its old settings if the new ones protect less.
func holdSettings(pass *engine.Pass) (hook.Reply, error) {
	if !strings.HasSuffix(pass.Source, "_settings") || pass.Source == "policy_settings" || pass.FilePath == "" {
		return hook.Reply{}, nil
	}

	name := approvalName(pass.FilePath)
	note := cmp.Or(store.SharedNote(name).Get(), store.SessionNote(pass.Session, name).Get())
	settingsText := textfile.Read(pass.FilePath)

	losses := lossesBetween(pass, parseApproval(cmp.Or(note, approvalOf("").String())), approvalOf(settingsText))
	if note == "" && !isConfigGuardOn(pass.Project) {
		losses = append(losses, "lost "+configGuardName) // it is running, so some file had it
	}

	if len(losses) == 0 {
		return hook.Reply{}, approve(pass, pass.FilePath, settingsText)
	}
	if pass.Check.Watches() { // nothing is held, so nobody is notified
		shown := paths.Shown(pass.Project, pass.FilePath)
		reply := engine.Deny("config-guard: %s %s.", shown, strings.Join(losses, ", "))
		return reply, approve(pass, pass.FilePath, settingsText)
	}
	return held(pass.Call, pass.FilePath, losses), nil
}

func lossesBetween(pass *engine.Pass, before, now approval) (losses []string) {
	for _, line := range before.protections {
		loss, _, _ := strings.Cut(line, "\t")
		if !slices.Contains(now.protections, line) && !slices.Contains(losses, loss) {
			losses = append(losses, loss)
		}
	}
	if now.skipped == before.skipped || pass.SkippedGuards == nil {
		return losses
	}

	wereSkipped := pass.SkippedGuards(before.skipped)
	for _, guard := range pass.SkippedGuards(now.skipped) {
		switch {
		case slices.Contains(wereSkipped, guard):
		case slices.Contains(pass.SkippedGuards(now.off), guard):
			losses = append(losses, gainedOff+guard)
		default:
			losses = append(losses, gainedSkip+guard)
		}
	}
	return losses
}

func isConfigGuardOn(project string) bool {
	return slices.ContainsFunc(settings.Paths(project), func(path string) bool {
		return slices.ContainsFunc(protections(textfile.Read(path)), func(p protection) bool {
			return p.name == configGuardName
		})
	})
}

func held(call *engine.Call, path string, losses []string) hook.Reply {
	reply := engine.Deny("config-guard: %s %s. This session keeps its old settings; the next one will not. "+
		"Run sentinela doctor, or restart Claude Code if the change was yours.",
		paths.Shown(call.Project, path), strings.Join(losses, ", "))
	reply.Terminal = alert.Raise(call.Project, reply.Reason, true)
	return reply
}
