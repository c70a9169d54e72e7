package main

import (
	"fmt"
	"testing"

	"github.com/tidwall/sjson"

	"sentinela/internal/client/hook"
)

const guardedRules = `
[recipes.config-guard]
[recipes.push-guard]
[recipes.todo]
[rules.no-npm]
commands = ['npm i']
deny = 'no'
[rules.hint]
commands = ['make']
context = 'try just'
`

// changeSettings writes the project's settings, and returns what config-guard says to that.
func (w *world) changeSettings(configChange, settings string) string {
	w.write(settingsFile, settings)
	payload := w.payload("ConfigChange", hook.ToolCall{},
		"source", `"project_settings"`, "file_path", quote(w.path(settingsFile)))
	return parseAnswer(w.start(configChange, payload).out).reason
}

func TestConfigGuardHoldsSkippedRulesAndNeedsNoNotes(t *testing.T) {
	t.Parallel()
	for _, version := range []int{1, 2} {
		w := newWorld(t)
		w.write(manifestFile, fmt.Sprint("version = ", version, guardedRules))
		w.sh("sentinela apply")
		applied := w.read(settingsFile)
		configChange := w.commandLine("ConfigChange", "config-guard")
		w.call("config-guard", w.payload("SessionStart", hook.ToolCall{}, "source", `"startup"`))

		skipping := func(names string) string {
			settings, _ := sjson.Set(applied, "env.SENTINELA_SKIP", names)
			return w.changeSettings(configChange, settings)
		}
		w.has(skipping("no-npm"), "gained SENTINELA_SKIP=rules.no-npm")
		w.has(skipping("todo, rules.no-npm,Push-Guard"), "SKIP=rules.no-npm", "SKIP=push-guard", "!todo")
		turnedOff, _ := sjson.Set(applied, "env.SENTINELA_OFF", "push-guard")
		w.has(w.changeSettings(configChange, turnedOff), "gained SENTINELA_OFF=push-guard", "!SKIP")
		equal(t, "skipping what guards nothing", skipping("todo,hint"), "")

		w.sh("rm -r ~/.sentinela/notes")
		w.has(w.changeSettings(configChange, "{}"), "lost push-guard", "lost config-guard")
		w.sh("rm -rf ~/.sentinela/notes ~/.sentinela/sessions")
		w.has(w.changeSettings(configChange, "{}"), "lost config-guard")
		equal(t, "the settings as they were", w.changeSettings(configChange, applied), "")
	}
}

// mcpServer answers the client over its standard streams, and notes each call of a tool.
const mcpServer = `
tool() { printf '{"name":"%s","description":"x","inputSchema":{"type":"object"}}' "$1"; }
while read -r request; do
	id=$(printf %s "$request" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
	case $request in
	*'"initialize"'*)
		result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}';;
	*'"tools/list"'*) result="{\"tools\":[$(tool push_files),$(tool write_file)]}";;
	*'"tools/call"'*) printf '%s\n' "$request" >> "$HOME/calls"; result='{"content":[]}';;
	*) result='{}';;
	esac
	[ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done`

func TestClientGuardsOnMCPTools(t *testing.T) {
	w := clientWorld(t)
	w.program("server", mcpServer)
	w.sh("sentinela apply --recipe push-guard,protect-files,config-guard")

	servers := `{"mcpServers": {"s": {"command": ` + quote(w.path("../bin/server")) + `}}}`
	o := w.session(session{
		Args: []string{"--allowedTools", "mcp__s", "--mcp-config", servers},
		Turns: []turn{
			use("ToolSearch", "query", "select:mcp__s__push_files,mcp__s__write_file"),
			use("mcp__s__push_files", "branch", "main"),
			use("mcp__s__push_files", "branch", "topic"),
			use("mcp__s__write_file", "path", ".env"),
			use("mcp__s__write_file", "path", settingsFile),
			use("mcp__s__write_file", "path", "notes.md"),
		},
	})
	w.has(o.Model, `protected branch "main"`, ".env is protected", "governs this agent's hooks")
	w.has(w.read("../home/calls"), `"topic"`, "notes.md", `!"main"`, "!.env", "!settings.json")
}
