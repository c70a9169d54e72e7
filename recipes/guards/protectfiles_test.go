package guards

import (
	"fmt"
	"testing"

	"sentinela/internal/engine"
	"sentinela/internal/sys/scratch"
)

const isProtected = "deny: is protected, and this would change"

func withSecrets(t testing.TB) *scratch.Project {
	p := scratch.New(t)
	p.Write(".env", "KEY=x\n", "web/.env.local", "", "web/a.tmp", "", "my dir/credentials.json", "{}", "docs/a.md", "")
	return p
}

func TestEveryWriterIsFollowedThroughAList(t *testing.T) {
	g := guard(withSecrets(t), ProtectFiles, nil)
	writers := []string{
		"gzip", "xz", "prettier --write", "yq -i .", "trash", "rimraf", "touch", "dos2unix", "chown me", "git rm",
		"mv -t docs", "rtk rm", "never-heard-of-it rm",
	}
	for _, writer := range writers {
		for _, form := range []string{
			"find . -name %s -print0 | xargs -0 %s",
			"find . -name %s -exec %s {} +",
			`find . -name %s -execdir %s {} \;`,
			`for f in $(find . -name %s); do %s "$f"; done`,
			`find . -name %s > list; while read -r f; do %s "$f"; done < list`,
			`mapfile -t all < <(find . -name %s); %s "${all[@]}"`,
		} {
			g.expect("Bash", isProtected, fmt.Sprintf(form, ".env.local", writer))
			g.expect("Bash", "", fmt.Sprintf(form, "a.md", writer))
		}
	}

	g.expect("Bash", isProtected, `
		find . -name .env | while read f; do echo x > "$f"; done
		find . -name 'cred*' -print0 | xargs -0 gzip
		git ls-files --others | xargs -d '\n' rm
		find . -regextype posix-extended -regex '.*(env|x)' -delete
		find . -newerct 2020-01-01 -delete
		find . -type f | grep -v -e docs -e .git | xargs rm
		ls -A | xargs rm
		ls web/.. | grep web | xargs rm -r
		git grep --untracked -l KEY | xargs sed -i s/a/b/
		RM .env`)
	g.expect("Bash", "", `
		find . -name .env | xargs gzip -c; find . -name .env | xargs cat
		find docs -type f | grep -P 'x$' | xargs rm; find . | grep -P x | xargs wc; find . | grep -e .md | xargs rm
		ls web | xargs -I{} rm web/{}; git grep --untracked -l absent | xargs sed -i s/a/b/
		find . -regextype posix-extended -name '*.md' -delete
		docker run --rm image rm -rf web; aws s3 rm --recursive web; tool env rm .env; ssh host rm .env`)
}

func TestPowerShellFilters(t *testing.T) {
	g := guard(withSecrets(t), ProtectFiles, nil)
	g.expect("PowerShell", isProtected, `
		Remove-Item -Path . -Filter .env
		Remove-Item * -Include *.bak, .ENV
		Remove-Item web\* -Include .env* -Force
		Remove-Item . -Recurse -Filter *.local
		Get-ChildItem -Recurse -Filter .env.* | Remove-Item
		gci web -Force | ri
		Move-Item web\* docs -Filter *.local
		Set-Content -Path * -Filter .env -Value x`)
	g.expect("PowerShell", "", `
		Remove-Item . -Recurse -Filter *.tmp
		Remove-Item web\* -Include *.tmp, *.log
		Remove-Item web\* -Include * -Exclude .env*
		Remove-Item * -Filter *.local
		Remove-Item . -Filter .env -WhatIf
		Get-ChildItem -Recurse -Include *.tmp | Remove-Item
		Get-ChildItem docs | Remove-Item -Recurse
		Get-ChildItem -Recurse -Filter .env* | Get-Content
		Get-ChildItem -Recurse > list.txt`)
}

func TestSubmoduleDeinit(t *testing.T) {
	p := scratch.New(t)
	p.Sh(`git clone -q . ../lib; git submodule -q add ../lib a; git submodule -q add ../lib b; touch a/.env`)

	g := guard(p, ProtectFiles, nil)
	g.expect("Bash", isProtected, `
		git submodule deinit -f a
		git submodule deinit --force --all
		git submodule deinit -f .`)
	g.expect("Bash", "", "git submodule deinit -f b; git submodule update --init")
}

func TestFilesOutsideTheProject(t *testing.T) {
	p := withSecrets(t)
	p.Write("../other/.env", "", "../home/.aws/config", "")
	p.Link("../door", p.Dir)
	p.Sh("git worktree add -q ../tree")

	g := guard(p, ProtectFiles, nil)
	g.expect("Bash", "", "echo x > ../other/.env; rm -r ../other; cp .env ~/.env; echo x > /tmp/$(date +%s)/.env")
	g.expectTools("", `Write {"file_path": "../other/.env"}`)
	g.expect("Bash", isProtected, `
		rm ../door/.env
		rm ../project/.env
		echo x > ../tree/.env
		rm "$DIR/.env"
		rm -r ..`)

	g = guard(p, ProtectFiles, engine.Values{"paths": {"**/.env", "~/.aws/", "../other/key"}})
	g.expect("Bash", isProtected, "rm ../other/.env\nrm ~/.aws/config\ntouch ../other/key")

	g = guard(p, ProtectFiles, engine.Values{"reads": {"true"}})
	g.expect("Bash", "deny: would read it", "cat ../other/.env")
}

func TestMCPToolsThatWriteFiles(t *testing.T) {
	p := withSecrets(t)
	g := guard(p, ProtectFiles, nil)

	g.expectTools(isProtected, `
		mcp__filesystem__write_file {"path": ".env", "content": "x"}
		mcp__filesystem__edit_file {"path": "web/../.env", "edits": [{"oldText": "a", "newText": "b"}]}
		mcp__filesystem__move_file {"source": "web", "destination": "old"}
		mcp__filesystem__move_file {"source": "a", "destination": ".env"}
		mcp__fs__deleteFiles {"paths": ["a", "web"]}
		mcp__ide__replace_text_in_file {"pathInProject": ".env"}
		mcp__serena__create_text_file {"relative_path": "config/production.yaml"}
		mcp__github__push_files {"owner": "o", "repo": "r", "branch": "x", "files": [{"path": ".env"}]}
		mcp__shell__execute_command {"command": "rm .env.local", "cwd": "web"}`)
	const reads = `
		mcp__filesystem__read_text_file {"path": ".env"}
		mcp__filesystem__read_multiple_files {"paths": [".env"]}
		mcp__fs__copy_file {"source": ".env", "destination": ".env.example"}`
	g.expectTools("", reads+`
		mcp__filesystem__write_file {"path": "docs/a.md", "content": ".env"}
		mcp__filesystem__edit_file {"path": ".env", "dryRun": true}
		mcp__filesystem__list_directory {"path": "web"}
		mcp__github__create_review_comment {"path": ".env", "body": "x"}
		mcp__jira__create_issue {"summary": ".env"}
		mcp__ssh__execute_command {"command": "rm .env"}`)

	guard(p, ProtectFiles, engine.Values{"reads": {"true"}}).expectTools("deny: would read it", reads)
}
