package rules_test

import (
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/scratch"
)

func TestContentIsTheLinesThatAnEditAdds(t *testing.T) {
	w := newWorld(t)
	w.Write("src/old.ts", "\uFEFFa()\r\nb(); debugger\r\nlet debug = 1\r\n", "src/new.ts", "x\n",
		"src/n.ipynb", `{"cells": [{"id": "c1", "source": ["a\n", "debugger"]}, {"id": "c2", "source": "b"}]}`)
	r := rule(t, `paths = ['src/'] ;; except = ['*.md'] ;; content = '\bdebugger$' ;; deny = 'no'`)
	cell := func(input string) *engine.Call {
		return w.tool("NotebookEdit", `{"notebook_path": "src/n.ipynb", "new_source": "c\ndebugger", `+input+"}")
	}

	w.decides(r, hook.Deny,
		w.write("src/a.ts", "a\r\ndebugger\r\nb"),
		w.write("src/old.ts", "b(); debugger\ndebugger\n"),
		w.edit("src/new.ts", "x", "x\n  debugger"),
		w.edit("src/old.ts", " = 1", "ger"),
		w.tool("Edit", `{"file_path": "src/old.ts", "old_string": "()", "new_string": " debugger", "replace_all": true}`),
		cell(`"cell_id": "c2"`),
		cell(`"cell_id": "c1", "edit_mode": "insert"`))
	w.decides(r, "",
		w.write("src/a.md", "debugger"),
		w.write("lib/a.ts", "debugger"),
		w.write("src/old.ts", "b(); debugger\nmoved()\n"),
		w.edit("src/old.ts", "b(); debugger", "b()"),
		w.edit("src/old.ts", "b(); debugger", "renamed(); debugger"),
		w.edit("src/old.ts", "a()\nb()", "c()"),
		w.edit("src/old.ts", "let", "debugger"),
		w.edit("src/gone.ts", "a; debugger", "b; debugger"),
		cell(`"cell_id": "c1"`),
		cell(`"cell_id": "c2", "edit_mode": "delete"`))

	w.lines(r, hook.Deny, `
		cat > src/a.ts <<'EOF'\nx\ndebugger\nEOF
		cd src && cat <<EOF >> old.ts\n$(date) debugger\nEOF
		cat <<EOF | sudo tee -a src/a.ts\ndebugger\nEOF
		echo debugger > src/a.ts`)
	w.lines(r, "", `
		cat > src/old.ts <<'EOF'\nb(); debugger\nEOF
		cat > notes <<EOF\ndebugger\nEOF\ntouch src/a.ts
		git commit -F - <<EOF\ndebugger\nEOF
		grep debugger src/old.ts > src/found`)

	w.Has(w.run(w.write("src/a.ts", "debugger"), r).Reason, "Rule r: no\n", "to src/a.ts.")
}

func TestContentAfterTheEdit(t *testing.T) {
	w := newWorld(t)
	w.Write("a", "TODO\n")
	r := rule(t, "event = 'PostToolUse' ;; content = 'TODO' ;; message = 'noted'")

	for original, want := range map[string]string{"": "noted", "x\nTODO\n": ""} {
		call := w.call("PostToolUse", "tool_name", "Write", "tool_input.file_path", "a", "tool_input.content", "TODO\n",
			"tool_response.originalFile", original)
		scratch.Equal(t, "over "+original, w.run(call, r).Message, want)
	}
}

func TestEachFileOfAPatchCounts(t *testing.T) {
	w := newWorld(t)
	w.Write("old.ts", "a\ndebugger\n")
	r := rule(t, "paths = ['*.ts'] ;; content = 'debugger' ;; deny = 'no'")
	patch := func(body string) *engine.Call {
		return w.bash("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a.ts\n+fine\n" + body + "\n*** End Patch\nEOF")
	}

	w.decides(r, hook.Deny, patch("*** Add File: b.ts\n+debugger"), patch("*** Update File: old.ts\n@@\n-a\n+debugger"))
	w.decides(r, "", patch("*** Add File: b.md\n+debugger"), patch("*** Update File: old.ts\n@@\n-a\n+b\n debugger"))
}

func TestCredentialsInTrackedFiles(t *testing.T) {
	token := "ghp_" + "x7Kq2LmV9aRt4ZpW1cYb8NdE5sHu3JfG6oTi"
	w := newWorld(t)
	w.Write(".gitignore", "local.*\n", "local.forced", "", "old.py", "key = '"+token+"'\n")
	w.Sh("git add -f local.forced")
	r := rule(t, "credentials = true ;; tracked = true ;; deny = 'no'")

	w.decides(r, hook.Deny,
		w.write("new/a.py", "key = '"+token+"'"),
		w.write("local.forced", token),
		w.bash("echo TOKEN="+token+" >> settings.ini"))
	w.decides(r, "",
		w.write("local.env", token),
		w.write("../outside", token),
		w.write(".git/config", token),
		w.edit("old.py", "key = '"+token, "KEY = '"+token),
		w.write("a.py", "password = os.environ['PASSWORD']\napi_key = 'your-api-key'\npassword = 'hunter2'"),
		w.bash("curl -H 'Authorization: "+token+"' localhost > out"))
	w.Has(w.run(w.write("a.py", token), r).Reason, "adds a token or key to a.py", "!"+token)

	r = rule(t, "event = 'UserPromptSubmit' ;; credentials = true ;; deny = 'no'")
	w.decides(r, hook.Deny, w.call("UserPromptSubmit", "prompt", "use "+token))
	w.decides(r, "", w.call("UserPromptSubmit", "prompt", "rotate the token"))
}

func TestInput(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct{ table, catches, passes string }{
		{`url = '^http:'`, `{"url": "http://a"}`, `{"url": "https://a", "prompt": "http://a"}`},
		{`sql = '(?i)\bdrop\b', db = '^prod$'`, `{"sql": "DROP x", "db": "prod"}`, `{"sql": "DROP x", "db": "dev"}`},
		{`force = 'true'`, `{"force": true}`, `{"force": false}`},
		{`limit = '^\d{4}'`, `{"limit": 5000}`, `{"limit": 50}`},
		{`any = '.*'`, `{"any": ""}`, `{"any": null, "other": "x"}`},
		{`'files.path' = '^db/'`, `{"files": [{"path": "a"}, {"path": "db/a"}]}`, `{"files": [{"name": "db/a"}]}`},
		{`'a.b' = 'x'`, `{"a.b": "x"}`, `{"a": "x"}`},
		{`'a*' = 'x=y'`, `{"a*": ["x=y"]}`, `{"ab": "x=y"}`},
	} {
		r := rule(t, "input = {"+c.table+"} ;; ask = 'sure?'")
		w.decides(r, hook.Ask, w.tool("mcp__db__query", c.catches))
		w.decides(r, "", w.tool("mcp__db__query", c.passes))
	}

	r := rule(t, "matcher = 'WebFetch' ;; input.url = 'x' ;; deny = 'no'")
	w.decides(r, hook.Deny, w.tool("WebFetch", `{"url": "x"}`))
	w.decides(r, "", w.tool("mcp__web__get", `{"url": "x"}`))
}
