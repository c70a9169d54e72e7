package setup

import (
	"slices"

	"sentinela/generator/manifest/layers"
	"sentinela/internal/client/hook"
	"sentinela/internal/client/settings"
	"sentinela/internal/toolchain"
)

// offerForTeam adds an item for each other agent that reads this scope, and one for the bootstrap if the project has a
// way to install sentinela.
func (d *Draft) offerForTeam(joined layers.Joined) {
	offer := func(client hook.Client, unread settings.Scope, details string) {
		if isOn := slices.Contains(joined.Agents, client); isOn || d.State.Scope != unread {
			summary := "Runs the same hooks in " + client.Title()
			d.Items = append(d.Items, &Item{
				Kind: Agent, Name: string(client), Group: "Agents", Summary: summary, Details: details, WasOn: isOn,
			})
		}
	}
	offer(hook.Copilot, settings.User, "Copilot reads Claude Code's settings by itself. With this tick, sentinela "+
		"tells you what does not work there.")
	offer(hook.Codex, settings.Local, "The hooks also go into `.codex/hooks.json`, which each person must trust.")

	command, hint := toolchain.Open(d.State.Project).Bootstrap()
	if command == "" || joined.Bootstrap != "" || d.State.Scope != settings.Project {
		return
	}
	d.bootstrap.Bootstrap = command
	if joined.InstallHint == "" {
		d.bootstrap.InstallHint = hint
	}
	d.Items = append(d.Items, &Item{
		Kind:        Bootstrap,
		Name:        "bootstrap",
		Group:       "Team",
		Summary:     "Sets a teammate up at their first session, by running: " + command,
		remark:      "package.json depends on sentinela",
		recommended: !d.isSetUp,
	})
}
