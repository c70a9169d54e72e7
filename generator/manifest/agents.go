package manifest

import (
	"errors"
	"slices"
	"strings"

	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
)

// AgentsKey is the key that lists the clients which the team uses.
const AgentsKey = "agents"

// AgentNames lists the values of [AgentsKey].
func AgentNames() []string { return namesOf(hook.Clients()) }

func namesOf(agents []hook.Client) (names []string) {
	for _, agent := range agents {
		names = append(names, string(agent))
	}
	return names
}

// ParseAgent returns the client with a name such as "codex", whatever its case.
func ParseAgent(name string) (hook.Client, error) {
	agent := hook.Client(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains(hook.Clients(), agent) {
		return "", engine.Unknown("agent", name, AgentNames())
	}
	return agent, nil
}

func (r *reader) readAgents(list *tree.Value) error {
	notAList := errors.New(`agents must be a list of names, such as ["claude", "codex"]`)
	for _, item := range items(list) {
		if !item.Is(tree.String) {
			return faultAt(item, notAList)
		}

		agent, err := ParseAgent(item.Text)
		if err != nil {
			return faultAt(item, err)
		}
		r.Agents = append(r.Agents, agent)
	}

	if r.Agents == nil {
		return faultAt(list, notAList)
	}
	return nil
}

// SetAgents replaces the list of clients. An empty list removes the key.
func (e *Editor) SetAgents(agents []hook.Client) *Editor {
	return e.do(func(d *tomledit.Document) error {
		if len(agents) == 0 {
			return d.Delete(AgentsKey)
		}
		return d.Set([]string{AgentsKey}, tree.NewStrings(namesOf(agents)...), tomledit.Compact)
	})
}
