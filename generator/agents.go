package generator

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"sentinela/generator/manifest"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
)

// editAgents rewrites the manifest's list of clients, which always has Claude Code.
func (d *draft) editAgents(add, remove []hook.Client) {
	switch {
	case len(add)+len(remove) == 0:
		return
	case slices.Contains(remove, hook.Claude):
		d.refuse(errors.New("the hooks always go to Claude Code; to take them out, run: sentinela remove --all"))
	case slices.Contains(add, hook.Codex) && d.Scope == settings.Local:
		d.refuse(errors.New("there is no local hooks file in Codex; choose --scope project or --scope user"))
	}

	agents := slices.DeleteFunc(hook.Clients(), func(agent hook.Client) bool {
		isOn := agent == hook.Claude || slices.Contains(d.joined.Agents, agent) || slices.Contains(add, agent)
		return !isOn || slices.Contains(remove, agent)
	})
	if len(agents) == 1 && d.inherited.Agents == nil {
		d.editor.Delete(manifest.AgentsKey) // Claude Code alone is the default, and needs no list.
	} else {
		d.editor.SetAgents(agents)
	}
	d.accept()
}

// Limits returns a sentence for each part of the manifest that does not work in another client that is in use.
func (p *Plan) Limits() []string { return p.limits }

// warnOfAgents finds the plan's limits. They also become warnings if the plan changes anything.
func (p *Plan) warnOfAgents(m manifest.Manifest) {
	if m.Agents != nil && !slices.Contains(m.Agents, hook.Claude) {
		p.limits = append(p.limits, "agents leaves out claude, but its settings are always written")
	}

	for _, client := range []hook.Client{hook.Copilot, hook.Codex} {
		if !slices.Contains(m.Agents, client) && (client != hook.Copilot || !p.usesCopilot()) {
			continue
		}
		for _, limit := range p.limitsIn(client, m) {
			p.limits = append(p.limits, "in "+client.Title()+", "+limit)
		}
	}

	if p.keepsContent && len(p.Changes) > 0 {
		p.Warnings = append(p.Warnings, p.limits...)
	}
}

// usesCopilot reports whether the machine or the project has Copilot's files. Copilot reads Claude Code's settings, so
// it runs the hooks even if the manifest does not list it.
func (t Target) usesCopilot() bool {
	isInProject := func(name string) bool { return paths.Exists(filepath.Join(t.Project, ".github", name)) }
	names := []string{"copilot", "copilot-instructions.md", "hooks"}
	return paths.Exists(hook.Copilot.Folder()) || t.Scope != settings.User && slices.ContainsFunc(names, isInProject)
}

// limitsIn says which parts of the manifest do not work in one client.
func (t Target) limitsIn(client hook.Client, m manifest.Manifest) (limits []string) {
	// Copilot does not read the user's settings, and Codex has no local hooks file.
	unreadScope := map[hook.Client]settings.Scope{hook.Copilot: settings.User, hook.Codex: settings.Local}
	if t.Scope == unreadScope[client] {
		if m.IsEmpty() {
			return nil
		}
		return []string{fmt.Sprintf("nothing of the %s scope applies", t.Scope)}
	}

	if len(m.Settings.Members()) > 0 {
		limit := "[settings] does not apply, and so no permission rule does"
		if client == hook.Copilot {
			limit = "[settings] is not known to apply beyond its hooks, so do not count on a permission rule"
		}
		limits = append(limits, limit)
	}
	isGuard := func(instance engine.Instance) bool { return instance.Check().IsGuard() }
	if client == hook.Codex && slices.ContainsFunc(m.Instances, isGuard) {
		limits = append(limits, "a guard's question becomes a denial, and a command is judged in the session's "+
			"folder, since hooks are not told of a workdir that the call gives")
	}

	for _, instance := range m.Instances {
		if limit := instance.LimitIn(client); limit != "" {
			limits = append(limits, instance.ID()+": "+limit)
		}
	}
	return limits
}
