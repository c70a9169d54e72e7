package main

import (
	"strings"
	"testing"

	"sentinela/internal/client/hook"
)

// verdicts checks a guard on shell commands, one a line, with \n for a line break.
func (w *world) verdicts(guard, want, commands string) {
	w.Helper()
	for line := range strings.Lines(strings.TrimSpace(commands)) {
		command := strings.ReplaceAll(strings.TrimSpace(line), `\n`, "\n")
		equal(w, command, w.call(guard, w.payload("PreToolUse", bash(command))).decision, want)
	}
}

func protectedWorld(t *testing.T, options string) *world {
	w := newWorld(t)
	w.write(".env", "", ".env.example", "", "my.env.go", "", "config/production.yaml", "", "config/dev.yaml", "", "build/out", "", "api/.env.local", "")
	w.sh("ln -s .env alias; ln -s config settings; git add config; git commit -qm config; echo x > config/production.yaml")
	w.apply("[recipes.protect-files]\n" + options)
	return w
}

func TestProtectFiles(t *testing.T) {
	t.Parallel()
	w := protectedWorld(t, "")
	w.verdicts("protect-files", "deny", `
		echo x >> .env
		make 2> ./build/../.env
		echo x | sudo tee -a .env.production
		sed -i.bak s/a/b/ .env
		perl -pi -e s/a/b/ alias
		cp .env.example .env
		cp /tmp/production.yaml config
		mv .env /tmp
		mv config old
		rm -f .env*
		rm -rf api
		rm config/*.yaml
		cd settings && truncate -s 0 production.yaml
		dd if=/dev/zero of=credentials.json
		git restore config
		git checkout -- .
		git reset --hard
		git clean -fd
		find . -name '.env*' -delete
		find . -name '.env*' -print0 | while read -r -d '' f; do rm "$f"; done
		grep -rl x . | xargs sed -i s/x/y/
		git ls-files '*.yaml' | xargs rm
		find . -type f ! \( -name '*.js' -o -path './.git/*' \) -delete
		find . -name .env ! -newer build/out -delete
		find . -name '[!d]*.yaml' -type f,l -exec grep -q x {} \; -exec sed -i s/x/y/ {} \;
		grep -rln -e '^x$' config | sort | xargs rm
		git ls-files | grep yaml | xargs rm
		cp -r api/. .
		rm $(ls .env*)
		pushd build && make && popd && rm -r config
		git apply <<EOF\n--- a/config/production.yaml\n+++ b/config/production.yaml\nEOF
		npx prettier --write config/production.yaml
		gpg -o .env -d env.gpg
		for f in .env x; do rm $f; done`)
	w.verdicts("protect-files", "", `
		cat .env; grep KEY .env; source .env
		sed s/a/b/ .env > copy.txt
		cp .env .env.example
		echo x > my.env.go; rm .env.sample
		git commit -m 'rm .env'
		echo .env >> .gitignore
		rm -rf build config/dev.yaml
		rm alias
		git rm --cached config/production.yaml
		git restore --staged config
		git clean -n
		make; [ -f .env ] || cp .env.example .env
		cp -r . ../copy; scp .env host:app/.env; echo > "$(mktemp -d)/.env"
		find . -type d -empty -exec rm -r {} +; find . -mindepth 2 -name .env -delete
		grep -rl absent . | xargs sed -i s/x/y/
		find . -type f -size +100M -delete; find . -regex '.*[.]orig' -delete
		find . -path ./config -prune -o -name '*.yaml' -exec rm {} +
		find . -name '*.pyc' -delete`)
	for path, want := range map[string]string{
		".env": "deny", "api/../.env": "deny", "alias": "deny", "settings/production.yaml": "deny", `api\.env`: "deny", `config\production.yaml`: "deny",
		".env.example": "", "my.env.go": "", "api/config/production.yaml": "",
	} {
		for _, tool := range []string{"Write", "Edit", "NotebookEdit"} {
			equal(t, tool+" "+path, w.call("protect-files", w.payload("PreToolUse", hook.ToolCall{Name: tool, Path: w.project + "/" + path})).decision, want)
		}
	}
	for command, want := range map[string]string{
		`Set-Content -Path .\.env -Value x`: "deny", "Copy-Item -Destination .env -Path a": "deny", "ni (Join-Path api .env)": "deny", "cmd /c del .env": "deny",
		"Copy-Item -Destination a -Path .env": "", "Remove-Item .env -WhatIf": "", "Test-Path .env": "",
	} {
		equal(t, command, w.call("protect-files", w.payload("PreToolUse", hook.ToolCall{Name: "PowerShell", Command: command})).decision, want)
	}
}

func TestProtectFilesFromReading(t *testing.T) {
	t.Parallel()
	w := protectedWorld(t, "reads = true\npaths = ['.env', '/config/', '!dev.yaml', 'café.key']")
	w.verdicts("protect-files", "deny", "cat alias\nhead -n 1 < .env\ngrep -r KEY .\ncp .env x\n. ./.env\nless config/production.yaml\nfind . -name .env | xargs cat\ncat cafe\u0301.key")
	w.verdicts("protect-files", "", "ls -l .env\ntest -f .env\ngrep .env README.md\nrg --type js .env\ngit grep .env\nflake8 --exclude .env\ncat config/dev.yaml .env.example api/config/x")
}

func TestConfigGuardAsks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.config-guard]")
	w.verdicts("config-guard", "ask", `
		echo {} > .claude/settings.local.json
		cd .claude && sed -i /guard/d sentinela.toml
		rm -r .claude
		cp x ~/.claude/settings.json
		mv "$HOME/.sentinela" /tmp
		sentinela apply --set push-guard.branches=x
		~/.sentinela/bin/sentinela -C . undo
		sentinela doctor --fix`)
	w.verdicts("config-guard", "", `
		cat .claude/settings.json
		echo x > .claude/commands/x.md; echo {} > .vscode/settings.json
		sentinela list; sentinela diff; sentinela doctor; sentinela try --bash ls
		sentinela apply --dry-run; sentinela remove --help
		git commit -m 'sentinela apply'`)
	equal(t, "an edit", w.call("config-guard", w.payload("PreToolUse", w.edit(manifestFile))).decision, "ask")
}
