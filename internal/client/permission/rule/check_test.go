package rule

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFlaws(t *testing.T) {
	project := File{Source: filepath.Join(t.TempDir(), "app"), OfProject: true}
	for _, c := range []struct {
		list   List
		text   string
		effect Effect
		reason string
		fix    string
	}{
		{Deny, "Bash(rm -rf", Skipped, `ends at its ")"`, ""},
		{Deny, "Bash(rm -rf *", Skipped, `ends at its ")"`, "Bash(rm -rf *)"},
		{Deny, "Bash(rm *) ", Skipped, `ends at its ")"`, "Bash(rm *)"},
		{Deny, "Bash(a) Bash", Skipped, `ends at its ")"`, ""},
		{Deny, `Bash(a\)`, Skipped, `ends at its ")"`, ""},
		{Deny, " ", Skipped, "empty", ""},
		{Deny, "Bash()", Skipped, "parentheses are empty", ""},
		{Deny, "Bash(:*)", Skipped, "no command", ""},
		{Deny, "bash(rm *)", Skipped, "capital", "Bash(rm *)"},
		{Deny, "npm test", Skipped, "capital", ""},
		{Deny, "Read(.env:*)", Skipped, "commands only", ""},
		{Deny, "WebSearch(a*)", Skipped, "no wildcard", ""},
		{Deny, "WebFetch(a.test)", Skipped, "domain:", "WebFetch(domain:a.test)"},
		{Deny, "WebFetch(https://a.test/*)", Skipped, "domain:", "WebFetch(domain:a.test)"},
		{Allow, "WebFetch(https://a.test/docs/*)", Skipped, "domain:", ""},
		{Allow, "*", Skipped, "only after mcp__", ""},
		{Allow, "mcp__*", Skipped, "only after mcp__", ""},
		{Allow, "mcp__db__get(id:1)", Skipped, "in deny or ask", ""},
		{Deny, "mcp__db(id:1)", Skipped, "on one tool", ""},
		{Deny, "mcp__db__get(*)", Skipped, "(field:value)", "mcp__db__get"},

		{Deny, "Write(.env)", Dead, "only Read and Edit", "Edit(.env)"},
		{Allow, "MultiEdit(src/**)", Dead, "only Read and Edit", "Edit(src/**)"},
		{Deny, "Grep(secrets/**)", Dead, "only Read and Edit", "Read(secrets/**)"},
		{Allow, "Grep(a:*)", Dead, "and :* is for commands", ""},
		{Deny, "write($HOME/*.{a,b})", Skipped, "capital", "Edit(~/*.a) Edit(~/*.b)"},
		{Deny, "Read(${CLAUDE_PROJECT_DIR}/x)", Dead, "not expanded", "Read(/x)"},
		{Deny, "Read($SECRETS/x)", Dead, "not expanded", ""},
		{Deny, "Read({a,b}/*.{c,d})", Dead, "braces", "Read(a/*.c) Read(a/*.d) Read(b/*.c) Read(b/*.d)"},
		{Deny, "Read(" + strings.Repeat("{a,b}", 40) + ")", Dead, "braces", ""},
		{Deny, `Read(config\secrets\**)`, Dead, "backslash", "Read(config/secrets/**)"},
		{Deny, "Read(../x)", Dead, "..", ""},
		{Deny, "Read(~)", Dead, "names no file", ""},
		{Deny, "Read([)", Dead, "not closed", ""},
		{Deny, "Read(/etc/**)", Dead, "one leading slash", "Read(//etc/**)"},
		{Deny, "Read(/tmp/**)", Suspect, "one leading slash", ""},
		{Deny, "Edit(app/[slug]/page.tsx)", Suspect, "one of the characters", ""},
		{Deny, "Read([!a]*)", Suspect, "negate", ""},
		{Deny, "Read(file_path:.env)", Dead, "file_path itself", "Read(.env)"},
		{Deny, "BASH(rm *)", Dead, "case-sensitive", "Bash(rm *)"},
		{Deny, "Bash (rm *)", Dead, "space", "Bash(rm *)"},
		{Allow, "Bsah(ls)", Dead, `"Bsah"`, ""},
		{Allow, "Shell(ls)", Suspect, `"Shell"`, ""},
		{Deny, "Edit|Write", Suspect, "no tool", ""},
		{Deny, "mcp__db__.*", Dead, "regular expression", "mcp__db__*"},
		{Deny, "mcp_db_get", Suspect, "no tool", ""},
		{Deny, "Bash(command:rm *)", Dead, "command itself", "Bash(rm *)"},
		{Deny, "Bash( rm a )", Dead, "padding", "Bash(rm a)"},
		{Deny, "Bash(watch :*)", Dead, "space before", "Bash(watch *)"},
		{Deny, "Bash(docker * prod:*)", Dead, "ordinary character", "Bash(docker * prod*)"},
		{Allow, "Bash(git push origin fix/*:*)", Dead, "ordinary character", "Bash(git push origin fix/*)"},
		{Deny, "Bash(npm:* build)", Dead, "only at the end", ""},
		{Deny, "Bash(npm (a|b))", Dead, "regular expression", ""},
		{Allow, "Bash(curl * | sh)", Dead, "one by one", ""},
		{Deny, "WebFetch(domain:a.test/docs)", Dead, "port or path", ""},
		{Deny, "Skill(ship*)", Dead, "final :*", ""},
		{Deny, "Agent(Ex*)", Dead, "no wildcard", ""},
		{Ask, "Skill(ship)", Suspect, "does not ask", ""},
		{Ask, "Agent(Explore)", Dead, "does not ask", ""},
	} {
		flaw := Check(c.text, c.list, project)
		if flaw == nil {
			t.Errorf("%s %s: no flaw", c.list, c.text)
			continue
		}
		if flaw.Effect != c.effect || !strings.Contains(flaw.Reason, c.reason) || strings.Join(flaw.Fix, " ") != c.fix {
			t.Errorf("%s %s: got %+v", c.list, c.text, *flaw)
		}
		if _, loaded := Parse(c.text, c.list); loaded == (c.effect == Skipped) {
			t.Errorf("%s %s: loaded is %t", c.list, c.text, loaded)
		}
	}
}

func TestSoundRules(t *testing.T) {
	project := File{Source: t.TempDir(), OfProject: true}
	if err := os.Mkdir(filepath.Join(project.Source, "etc"), 0o755); err != nil {
		t.Fatal(err)
	}

	for list, texts := range map[List][]string{
		Allow: {
			"Write", "Write(*)", "MultiEdit", "LS", "SomeNewTool", "// a comment", "mcp__db", "mcp__db__get_*",
			"Bash(npm run test:*)", "Bash(npm run test:* --ci)", "Bash(command:*)", "Bash(make a && make b)",
			`Bash(python3 -c "print(1|2)":*)`, `Bash(find . -name "*.go":*)`, "Bash(grep -E '(a|b)' *)",
			"Bash(echo ${HOME}/{a,b})", "Skill(ship:*)", "Skill(plugin:ship)", "WebFetch(*)",
			"WebFetch(domain:*.a.test)",
		},
		Deny: {
			"*", "mcp__*", "mcp__db__get(id:1)", "Task(Explore)", "Bash(curl * | sh)", "Bash(rm -rf /*:*)",
			"Bash(run_in_background:true)", "Grep(output_mode:content)", "Read(/etc/**)", "Read(/src/**)",
			"Read(//usr/**)", "Read(~/.ssh/**)", "Read(./.env.*)", "Read(!.env.example)", "Edit(routes/$id.tsx)",
			"Edit({{name}}/**)", "Edit(*.[ch])", `Edit(app/\[id\]/**)`, "Read(my dir/..data)",
		},
	} {
		for _, text := range texts {
			if flaw := Check(text, list, project); flaw != nil {
				t.Errorf("%s %s: %+v", list, text, *flaw)
			}
		}
	}
}

func TestOneSlashOutsideAProject(t *testing.T) {
	user := File{Source: t.TempDir()}
	if flaw := Check("Read(/secrets/**)", Deny, user); flaw == nil || !strings.Contains(flaw.Reason, "file's folder") {
		t.Errorf("got %+v", flaw)
	}
	if flaw := Check("Edit(/settings.json)", Deny, user); flaw != nil {
		t.Errorf("got %+v", flaw)
	}
}

func TestCovering(t *testing.T) {
	for _, c := range []struct {
		deny, allow string
		covered     bool
	}{
		{"Bash", "Bash(ls)", true},
		{"*", "Read", true},
		{"Bash(git *)", "Bash(git status:*)", true},
		{"Bash(git push:*)", "Bash(git push *)", true},
		{"Bash(git * --force)", "Bash(git push --force)", true},
		{"Bash(git push *)", "Bash(git *)", false},
		{"Bash(git push)", "Bash(git push *)", false},
		{"Bash(git:*)", "Bash(gitk *)", false},
		{"Bash(git *)", "Bash(git*)", false},
		{"Bash(rm * *)", "Bash(rm *)", false},
		{"Bash(ls)", "Bash", false},
		{"Read(secrets/**)", "Read(./secrets/public/*.md)", true},
		{"Read(*.pem)", "Read(certs/**/*.pem)", true},
		{"Read(.env*)", "Read(.env.example)", true},
		{"Read(a/b)", "Read(b)", false},
		{"Read(a/*/b)", "Read(a/**/b)", false},
		{"Read(?.md)", "Read(*.md)", false},
		{"Read(~/x/**)", "Read(x/**)", false},
		{"Read(.env)", "Read(**)", false},
		{"Edit", "Edit(src/**)", false},
		{"WebFetch(domain:*.a.test)", "WebFetch(domain:www.a.test)", true},
		{"WebFetch(domain:*.a.test)", "WebFetch(domain:a.test)", false},
		{"mcp__db", "mcp__db__get_*", true},
		{"mcp__db__*", "mcp__db__get", true},
		{"mcp__db__get", "mcp__db", false},
		{"mcp__db", "mcp__db2__get", false},
		{"Task(Explore)", "Agent(Explore)", true},
	} {
		var set Set
		denied, _ := Parse(c.deny, Deny)
		set.Add(denied)

		allowed, _ := Parse(c.allow, Allow)
		if _, covered := set.Covering(allowed); covered != c.covered {
			t.Errorf("deny %s covers allow %s: %t", c.deny, c.allow, covered)
		}
	}
}
