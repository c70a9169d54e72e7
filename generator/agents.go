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
)

// ParseAgents reads names for [Request.Agents].
func ParseAgents(names []string) (agents []hook.Client, err error) {
	for _, name := range names {
		agent, err := manifest.ParseAgent(name)
		if err != nil {
			return nil, err
		}
		agents = append(agents, agent)
	}
	return agents, nil
}

// AgentNames lists the names that [ParseAgents] takes.
func AgentNames() []string { return manifest.AgentNames() }

func (d *draft) editAgents(add, remove []hook.Client) error {
	switch {
	case len(add)+len(remove) == 0:
		return nil
	case slices.Contains(remove, hook.Claude):
		return errors.New("the hooks always go to Claude Code; to take them out, run: sentinela remove --all")
	case slices.Contains(add, hook.Codex) && d.state.Scope == settings.Local:
		return errors.New("there is no local hooks file in Codex; choose --scope project or --scope user")
	}

	agents := slices.DeleteFunc(hook.Clients(), func(agent hook.Client) bool {
		isOn := agent == hook.Claude || slices.Contains(d.joined.Agents, agent) || slices.Contains(add, agent)
		return !isOn || slices.Contains(remove, agent)
	})
	if len(agents) == 1 && d.joined.Inherited().Agents == nil {
		agents = nil // which is the default
	}
	return d.take(manifest.Edit(d.own.Text).SetAgents(agents))
}

// Limits says what the other clients that are in use cannot do of the manifest.
func (p *Plan) Limits() []string { return p.limits }

// reviewAgents finds the limits, and warns of them along with a change.
func (p *Plan) reviewAgents(m manifest.Manifest) {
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

	if p.keeps && len(p.Changes) > 0 {
		p.Warnings = append(p.Warnings, p.limits...)
	}
}

// usesCopilot looks for signs of a client that needs no asking for, since it reads Claude Code's settings.
func (t Target) usesCopilot() bool {
	isInProject := func(name string) bool { return exists(filepath.Join(t.Project, ".github", name)) }
	return exists(hook.Copilot.Folder()) ||
		t.Scope != settings.User && slices.ContainsFunc([]string{"copilot", "copilot-instructions.md", "hooks"}, isInProject)
}

func (t Target) limitsIn(client hook.Client, m manifest.Manifest) (limits []string) {
	if client == hook.Copilot && t.Scope == settings.User || client == hook.Codex && t.Scope == settings.Local {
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
	if limit := guardLimitIn(client); limit != "" && slices.ContainsFunc(m.Instances, isGuard) {
		limits = append(limits, limit)
	}

	for _, instance := range m.Instances {
		if limit := instance.LimitIn(client); limit != "" {
			limits = append(limits, instance.ID()+": "+limit)
		}
	}
	return limits
}

func isGuard(instance engine.Instance) bool {
	return instance.Check().IsGuard()
}

// guardLimitIn says what no guard can do in a client, or returns "".
func guardLimitIn(client hook.Client) string {
	if client != hook.Codex {
		return ""
	}
	return "a guard's question becomes a denial, and a command is judged in the session's folder, " +
		"since hooks are not told of a workdir that the call gives"
}
