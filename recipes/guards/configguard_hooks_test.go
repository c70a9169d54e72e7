package guards

import (
	"testing"

	"sentinela/internal/sys/scratch"
)

const goesRound = "ask: goes round this repository's git hooks"

func TestConfigGuardAsksOnlyAboutGitHooksThatExist(t *testing.T) {
	const roundCommit = `
		git commit --no-verify -m x
		git commit -anm x
		git -c core.hooksPath=/dev/null commit -m x
		git config core.hooksPath /dev/null
		HUSKY=0 git commit -m x
		pre-commit uninstall
		chmod -x .git/hooks/pre-commit
		rm .git/hooks/pre-commit`
	const roundPush = "git push --no-verify\ngit -c core.hooksPath=/dev/null push\nmv .git/hooks/pre-push /tmp/x"

	g := guard(scratch.New(t), ConfigGuard, nil)
	g.expect("Bash", "", roundCommit)

	g.Sh("mkdir -p .git/hooks; echo false > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit; git init -q ../other")
	g.expect("Bash", goesRound, roundCommit)
	g.expect("Bash", "", roundPush+`
		git commit -m 'never use --no-verify or -n'; git -c user.name=x commit -m x; git push -n
		git -C ../other commit -n -m x
		chmod +x .git/hooks/pre-commit; cat .git/hooks/pre-commit; git config core.hooksPath`)

	g.Sh("mv .git/hooks/pre-commit .git/hooks/pre-push")
	g.expect("Bash", goesRound, roundPush)
	g.expect("Bash", "", "git commit -n -m x")
}

func TestConfigGuardKnowsConfiguredHooksAndHusky(t *testing.T) {
	g := guard(scratch.New(t), ConfigGuard, nil)
	g.Sh("git config hook.lint.event pre-commit; git config hook.lint.command false")
	g.expect("Bash", goesRound, `
		git commit -n -m x
		git -c hook.lint.enabled=false commit -m x
		git config set hook.lint.enabled off
		GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=hook.lint.enabled GIT_CONFIG_VALUE_0=0 git commit -m x`)
	g.expect("Bash", "", "git -c hook.lint.enabled=true commit -m x; git config hook.lint.enabled; git push --no-verify")

	g.Sh(`git config --remove-section hook.lint; git config core.hooksPath .husky/_; mkdir -p .husky/_; cd .husky
		touch pre-commit _/pre-commit _/pre-push; chmod +x _/*`)
	g.expect("Bash", goesRound, "git commit -n -m x\nrm .husky/pre-commit")
	g.expect("Bash", "", "git push --no-verify")
}

func TestConfigGuardOnRestoreTidyAndCheck(t *testing.T) {
	g := guard(scratch.New(t), ConfigGuard, nil)
	g.expect("Bash", "ask: replaces files", "sentinela restore\nsentinela restore 3 a\nsentinela restore --list=false")
	g.expect("Bash", "ask: changes the hooks", "sentinela tidy")
	g.expect("Bash", "", "sentinela restore --list; sentinela restore --dry-run; sentinela tidy --dry-run; sentinela check")
}

func TestANewFileMayBeCopiedFromItsExample(t *testing.T) {
	g := guard(withSecrets(t), ProtectFiles, nil)
	g.Write(".env.example", "KEY=\n")
	g.expect("Bash", "", "cp .env.example .env.local\ncd docs && cp -n ../.env.example .env")
	g.expect("Bash", isProtected, `
		cp .env.example .env
		cp .env.example web/.env.local
		cp .env.example credentials.json
		cp docs/a.md .env.local
		cp -s .env.example .env.local
		cat .env.example > .env.local
		echo A=1 >> .env.example; cp .env.example .env.local
		cp .env.example .env.local; echo A=1 >> .env.local`)
}

func TestZshGlobsAndRedirections(t *testing.T) {
	const onlyInZsh = "rm -f **/*.json\necho x >! .env\necho x >>!.env\necho x &>! .env"
	p := scratch.New(t)
	p.Write(".env", "", "a/b/credentials.json", "{}")
	g := guard(p, ProtectFiles, nil)

	t.Setenv("SHELL", "/bin/bash")
	g.expect("Bash", "", onlyInZsh)
	t.Setenv("SHELL", "/bin/zsh")
	g.expect("Bash", isProtected, onlyInZsh)
	g.expect("Bash", "", "rm -f **/*.tmp; echo x >! out; echo '>! .env'; bash -c 'rm -f **/*.json'")
}
