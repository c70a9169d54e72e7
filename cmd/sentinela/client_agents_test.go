package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/recipes"
)

const withCodex = "agents = ['claude', 'codex']\n"

// effectsInOtherClients shows what each recipe does in Copilot and Codex. The docs claim only what is listed here.
var effectsInOtherClients = map[string]func(w *world, client hook.Client){
	"push-guard": func(w *world, client hook.Client) {
		w.withRemote()
		w.apply(withCodex + "[recipes.push-guard]")
		o := w.runIn(client, shellTurn("git push origin main"), shellTurn("git push origin main:topic"))
		w.has(o.Model, `protected branch "main"`)
		equal(w, "pushed", w.pushed(), "topic")
	},
	"secret-guard": secretGuardInOtherClient,
	"data-guard":   dataGuardInOtherClient,
	"protect-files": func(w *world, client hook.Client) {
		w.write(".env", "KEY=1\n", "a.txt", "one\n")
		w.apply(withCodex + "[recipes.protect-files]")
		o := w.runIn(client,
			patchTurn("*** Update File: a.txt\n@@\n-one\n+two: see .env"),
			patchTurn("*** Add File: b.txt\n+x\n*** Update File: .env\n@@\n-KEY=1\n+KEY=2"),
			shellTurn("apply_patch <<'EOF'\n"+addTurn(".env.local", "x").Tools[0].Input+"EOF"))
		w.has(o.Model, ".env is protected", "No part of the patch was applied", ".env.local is protected")
		equal(w, "the files", w.read("a.txt")+w.read("b.txt")+w.read(".env")+w.read(".env.local"), "two: see .env\nKEY=1\n")
	},
	"config-guard": func(w *world, client hook.Client) {
		w.apply(withCodex + "[recipes.config-guard]")
		o := w.runIn(client, patchTurn("*** Delete File: .codex/hooks.json"), addTurn(".github/copilot/settings.json", "{}"))
		w.has(o.Model, "changes .codex/hooks.json", "changes .github/copilot/settings.json")
		equal(w, "unchanged", w.exists(codexFile) && !w.exists(".github"), true)
		equal(w, "told to ask", strings.Contains(o.Model, "ask the user to do it"), client == hook.Codex)
	},
	"work-guard": func(w *world, client hook.Client) {
		w.write("notes.txt", "mine\n")
		w.apply(withCodex + "[recipes.work-guard]")
		o := w.runIn(client, patchTurn("*** Delete File: notes.txt"), shellTurn("rm notes.txt"),
			addTurn("own.txt", "x"), shellTurn("rm own.txt"))
		w.has(o.Model, "notes.txt (untracked)", "!own.txt (untracked)")
		equal(w, "the files", w.read("notes.txt")+w.read("own.txt"), "mine\n")
	},
	"commit-gate": func(w *world, client hook.Client) {
		w.apply(withCodex + "[recipes.commit-gate]\ncommands = ['! grep -H TODO a.txt']")
		const commit = "git add a.txt && git commit -qm "
		o := w.runIn(client, addTurn("a.txt", "TODO"), shellTurn(commit+"Bad"), shellTurn("echo ok > a.txt"), shellTurn(commit+"Good"))
		w.has(o.Model, "a.txt:TODO")
		w.has(w.sh("git log --format=%s"), "Good", "!Bad")
	},
	"stop-gate": func(w *world, client hook.Client) {
		w.apply(withCodex + "[recipes.stop-gate]\ncommands = ['cat a.txt >> ../runs; false']\nretries = 2")
		var stubborn []turn
		for i := range 6 {
			stubborn = append(stubborn, shellTurn(fmt.Sprint("echo ", i, " > a.txt")), say("Done."))
		}
		o := w.runIn(client, stubborn...)
		w.has(o.Model, "` fails (exit")
		equal(w, "runs: the first, and one for each retry", w.read("../runs"), "0\n1\n2\n")
		equal(w, "requests", o.Requests, 6)
	},
	"prettier": func(w *world, client hook.Client) {
		w.withNodeTools()
		w.write("old.js", "let a = 1;\n")
		w.apply(withCodex + "[recipes.prettier]")
		o := w.runIn(client, patchTurn("*** Update File: old.js\n*** Move to: new.js\n@@\n-let a = 1;\n+let  a=2\n"+
			"*** Add File: b.js\n+let  b=3\n*** Add File: bad.js\n+let = = ;"))
		equal(w, "formatted", w.read("new.js")+w.read("b.js"), "let a = 2;\nlet b = 3;\n")
		w.has(o.Model, "bad.js: SyntaxError")
	},
	"format": func(w *world, client hook.Client) {
		w.apply(withCodex + "[recipes.format]\ncommands = ['*.txt: sed -i s/ugly/neat/ {files}']")
		w.runIn(client, addTurn("a.txt", "ugly"), shellTurn("echo ugly > b.txt; false"),
			shellTurn("apply_patch <<'EOF'\n"+addTurn("c.txt", "ugly").Tools[0].Input+"EOF"))
		equal(w, "formatted", w.read("a.txt")+w.read("b.txt"), "neat\nneat\n")
		if client == hook.Codex { // Copilot's shell has no such program
			equal(w, "from a here-document", w.read("c.txt"), "neat\n")
		}
	},
	"pytest": func(w *world, client hook.Client) {
		w.withPytest()
		w.apply(withCodex + "[recipes.pytest]")
		o := w.runIn(client, patchTurn("*** Add File: calc.py\n+N = 2\n"+
			"*** Add File: test_calc.py\n+import calc\n+def test_n(): assert calc.N == 3"))
		w.has(o.Model, "assert 2 == 3")
		equal(w, "runs for one patch", w.read("../home/pytest-runs"), "run\n")
	},
	"typecheck": func(w *world, client hook.Client) {
		w.withNodeTools()
		w.write("tsconfig.json", `{"compilerOptions": {"types": []}}`)
		w.apply(withCodex + "[recipes.typecheck]")
		w.has(w.runIn(client, addTurn("a.ts", "export const n: number = 'one';")).Model, "error TS2322")
	},
	"briefing": func(w *world, client hook.Client) {
		w.apply(withCodex + "[recipes.briefing]")
		w.has(w.runIn(client).Model, "On branch main", "First commit")
	},
	"todo": func(w *world, client hook.Client) {
		w.write("TODO.md", "- [ ] water the plants\n")
		w.apply(withCodex + "[recipes.todo]")
		w.has(w.runIn(client).Model, "water the plants")
	},
	"notify": func(w *world, client hook.Client) {
		w.apply(withCodex + "[recipes.notify]")
		w.program("notify-send", `echo "$@" > "$HOME/banner"`)
		w.setenv("DISPLAY=:0")
		w.runIn(client)
		w.eventually("the banner", func() bool { return strings.Contains(w.read("../home/banner"), "has finished") })
	},
	"prompt-audit": func(w *world, client hook.Client) {
		w.apply(withCodex + "[recipes.prompt-audit]\n[rules.again]\nevent = 'Stop'\ncontext = 'Once more.'\nretries = 1")
		w.has(w.runIn(client).Model, "Once more.")
		equal(w, "prompts", gjson.Get(w.read(".claude/logs/prompts.jsonl"), "..#.prompt").Raw, `["go"]`)
	},
	"action-log": func(w *world, client hook.Client) {
		w.apply(withCodex + "[recipes.action-log]\ntools = ['Bash', 'Write']")
		w.runIn(client, shellTurn("true"), shellTurn("exit 3"), patchTurn("*** Add File: a.txt\n+x\n*** Add File: b.txt\n+x"))
		log := w.read(".claude/logs/actions.jsonl")
		codes := map[hook.Client]string{hook.Copilot: "[0,3,0,0]", hook.Codex: "[null,null,0,0]"}
		equal(w, "exit codes", gjson.Get(log, "..#.exit_code").Raw, codes[client])
		w.has(log, "/a.txt", "/b.txt")
	},
	"rules": func(w *world, client hook.Client) {
		w.apply(withCodex + `
rules.content = { paths = ["*.ts"], content = 'debugger', deny = "Remove the breakpoint." }
rules.ask = { commands = ["touch asked"], ask = "Sure?" }
rules.rewrite = { commands = ["touch old"], rewrite = "touch new" }
rules.allow = { commands = ["touch allowed"], allow = true }
rules.before = { paths = ["*.sql"], context = "Make it reversible." }
rules.prompt = { prompt = "go", context = "Mind the gap." }
rules.after = { event = "PostToolUse", paths = ["*.sql"], run = 'echo "saw ${FILE_PATH##*/}"' }
rules.end = { event = "SessionEnd", run = "touch ended" }`)
		o := w.runIn(client, addTurn("a.ts", "debugger"), addTurn("b.sql", "debugger"),
			shellTurn("touch asked"), shellTurn("touch old"), shellTurn("touch allowed"))
		w.has(o.Model, "Remove the breakpoint.", "Sure?", "Make it reversible.", "Mind the gap.", "saw b.sql")
		equal(w, "files", w.sh("echo *"), "allowed b.sql ended new\n")
	},
}

func TestClientRecipesInOtherClients(t *testing.T) {
	t.Parallel()
	for name, test := range effectsInOtherClients {
		t.Run(name, func(t *testing.T) { inOtherClients(t, test) })
	}
}

// agentsTable is the docs' table: what has been shown to work, and the limits that apply and doctor tell of.
func agentsTable() string {
	var table strings.Builder
	table.WriteString("| Recipe | Copilot CLI | Codex CLI |\n|---|---|---|\n")
	for _, recipe := range recipes.All() {
		table.WriteString("| " + recipe.Name)
		for _, client := range []hook.Client{hook.Copilot, hook.Codex} {
			limit := engine.Instance{Recipe: recipe, Name: recipe.Name}.LimitIn(client)
			switch shown := effectsInOtherClients[recipe.Name] != nil; {
			case shown && limit == "":
				table.WriteString(" | Yes")
			case shown:
				table.WriteString(" | Yes, but " + limit)
			case limit != "":
				table.WriteString(" | No: " + limit)
			default:
				table.WriteString(" | Not run")
			}
		}
		table.WriteString(" |\n")
	}
	return table.String()
}

func TestClientOthersInASubfolder(t *testing.T) {
	inOtherClients(t, func(w *world, client hook.Client) {
		w.write("config/keep", "")
		w.apply(withCodex + "[recipes.protect-files]")
		turns := []turn{addTurn("production.yaml", "x"), addTurn("test.yaml", "x")}
		o := w.agentSession(agentSession{Client: client, Dir: "config", Turns: turns})
		w.has(o.Model, "config/production.yaml is protected")
		equal(w, "files", w.sh("echo config/*"), "config/keep config/test.yaml\n")
	})
}

func TestClientOthersWithoutSentinela(t *testing.T) {
	inOtherClients(t, func(w *world, client hook.Client) {
		w.withRemote()
		w.apply(withCodex + "[recipes.protect-files]\n[recipes.push-guard]\n[recipes.briefing]\n[recipes.prettier]")
		w.sh("rm -r ~/.sentinela")
		w.runIn(client, addTurn("a.md", "Fill in .env, then git push"), addTurn(".env", "x"), shellTurn("git push origin main"))
		equal(w, "only the ordinary patch went through", w.exists("a.md") && !w.exists(".env") && w.pushed() == "", true)
	})
}
