package guards

import (
	"strings"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/scratch"
)

// These values are made up.
const (
	madeUpToken = "ghp_" + "x7Kq2LmV9aRt4ZpW1cYb8NdE5sHu3JfG6oTi"
	madeUpHex   = "9f2c7a1e4b8d03f65c1a7e92d4b6083f"
	madeUpKey   = "-----BEGIN " + "PRIVATE KEY-----\nMC4CAQAwBQYDK2VwBCIEIH7kq2Lm9aRt4ZpW1cYb8NdE5sHu3JfG6oTiQx0vB2nM\n" +
		"-----END PRIVATE KEY-----\n"
)

func withSecretGuard(t *testing.T) guarded {
	p := scratch.New(t)
	p.Write(".gitignore", ".env\n.envrc\n.dev.vars\n*.key\nlocal.ini\n",
		".env", "\uFEFFPORT=3000\r\nNODE_ENV=development\r\nTOKEN="+madeUpToken+"\r\nDB_PASSWORD=postgres\r\n"+
			"DATABASE_URL=postgres://app:s3cret-Horse@db/app\r\nSMTP_PASSWORD='tr0ub<4>\"dor' # old\r\n"+
			"MODEL=claude-3-5-sonnet-20241022\r\nAPI_KEY=put-yours-in\r\nNEXT_PUBLIC_KEY=Zq81LmXw72KdPo93VbNc\r\n",
		".env.example", "API_KEY=put-yours-in\n", ".envrc", "export SALT=Hq72LmXw81KdPo39VbNz\n",
		"apps/api/.dev.vars", "SESSION_SECRET=\"green apple 77\"\n", "config/master.key", madeUpHex,
		"../home/.aws/credentials", "[default]\naws_secret_access_key = Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6kL9n\n",
		"../home/.ssh/id_work", madeUpKey, "../home/.ssh/id_work.pub", "ssh-ed25519 AAAA",
		"cert.pem", "-----BEGIN CERTIFICATE-----\nMIIBq2Lm9aRt4ZpW1cYb8NdE5sHu3JfG\n", "nix/.envrc", "use flake\n",
		"py/.env/lib/site.py", "", "app.js", "key = 'KEY'\n")
	p.Link("notes.txt", ".env")
	p.Sh("git add . && git add -f nix/.envrc && git commit -qm files")
	return guard(p, SecretGuard, engine.Values{"fixtures": {"testdata/"}})
}

func TestSecretGuardDeniesPrinting(t *testing.T) {
	g := withSecretGuard(t)
	g.expect("Bash", "deny: is a secret file", `
		cat .env
		cat .env*
		cat < .env
		cat .env 2>/dev/null || true
		bash -c 'cat .env'
		find . -name '.env*' -exec cat {} \;
		cat .env | grep -v '^#' | sort
		base64 .env
		grep TOKEN .env
		head -3 .envrc
		cd apps/api && tail .dev.vars
		cat config/master.key
		cat notes.txt
		cat ~/.aws/credentials
		cat ~/.ssh/id_work`)
	g.expect("PowerShell", "deny: is a secret file", "Get-Content .env")
	g.expect("Bash", "", `
		source .env && npm test
		export $(cat .env | xargs) && npm start
		cat .env.example cert.pem nix/.envrc py/.env/lib/site.py ~/.ssh/id_work.pub
		cat .env | cut -d= -f1 | sort
		cat .env | wc -l
		cat .env > local.ini; ls | head
		sed 's/=.*/=/' .env
		grep -q TOKEN .env && echo set
		grep -rn TODO .
		grep .env .gitignore
		node --env-file=.env app.js | tail`)
	g.expectTools("deny: is a secret file", `Read {"file_path": ".env"}
		mcp__fs__read_file {"path": "config/master.key"}`)
	g.expectTools("", `Read {"file_path": ".env.example"}
		Read {"file_path": "cert.pem"}`)
}

func TestSecretGuardHidesValuesInOutput(t *testing.T) {
	g := withSecretGuard(t)
	after := func(event hook.EventName, field, output string) hook.Reply {
		call := enginetest.Call(t, g.Dir, event, "tool_name", "Bash", "tool_input.command", "./config", field, output)
		return enginetest.Run(t, call, g.checks...)
	}

	for _, secret := range []string{
		madeUpToken, madeUpHex, "s3cret-Horse", `tr0ub<4>"dor`, "Hq72LmXw81KdPo39VbNz", "green apple 77",
		"Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6kL9n", strings.Split(madeUpKey, "\n")[1],
	} {
		reply := after(hook.PostToolUse, "tool_response.stdout", "é: "+secret+"\n")
		scratch.Equal(t, "the output with "+secret, reply.Output, `{"stdout":"é: [REDACTED]\n"}`)
	}

	ordinary := strings.Split(madeUpKey, "\n")[0] +
		"\n3000 development postgres claude-3-5-sonnet-20241022 put-yours-in Zq81LmXw72KdPo93VbNc use flake"
	scratch.Equal(t, "the reply to ordinary values", after(hook.PostToolUse, "tool_response.stdout", ordinary), hook.Reply{})

	failed := string(after(hook.PostToolUseFailure, "error", madeUpToken).Encode(hook.PostToolUseFailure))
	g.Has(failed, "Consider replacing", "!updatedToolOutput", "!"+madeUpToken)
}

func TestSecretGuardKeepsCredentialsOutOfFiles(t *testing.T) {
	g := withSecretGuard(t)
	g.expect("Bash", "deny: to app.js, which git does not ignore", "echo "+madeUpToken+" >> app.js\n"+
		"echo "+madeUpHex+" >> app.js\nsed -i s/KEY/"+madeUpToken+"/ app.js && git add -A && git commit -m x")
	g.expectTools("deny: a token or key", `Write {"file_path": "new.js", "content": "`+madeUpToken+`"}`)
	g.expect("Bash", "", "echo "+madeUpToken+" | tee local.ini testdata/a ../outside\necho s3cret-Horse > compose.yml")
}

func TestSecretGuardJudgesWhatACommitWouldHold(t *testing.T) {
	g := withSecretGuard(t)
	g.Write("app.js", madeUpToken, "other.js", "")
	g.expect("Bash", "deny: a token or key, in app.js", "git commit -am x\ngit add -A && git commit -m x && git push")
	g.expect("Bash", "", "git add other.js && git commit -m x\nsed -i s/"+madeUpToken+"// app.js && git commit -am x")

	g.Sh("git add app.js; echo clean > app.js")
	g.expect("Bash", "deny: in app.js", "git commit -m x")
	g.expect("Bash", "", "git commit -am x")
	g.expect("Bash", "", "git cherry-pick topic") // It commits nothing from the index.

	g.Sh("git commit -qm old; git checkout app.js; git mv app.js moved.js")
	g.expect("Bash", "", "git commit -m 'The repository held it already'")

	g.Sh("sed -i.bak 1d .gitignore")
	g.Write(".env", "DB_PASSWORD=s3cret-Horse\n")
	g.expect("Bash", "deny: in .env", "git add -A && git commit -m x")
	g.expect("Bash", "", "echo .env >> .gitignore && git add -A && git commit -m x")
}

func TestSecretGuardScansTheNewCommitsOfAPush(t *testing.T) {
	g := withSecretGuard(t)
	pushHead := func(old string) string {
		update := engine.RefUpdate{Ref: "refs/heads/topic", Old: old, New: strings.TrimSpace(g.Sh("git rev-parse HEAD"))}
		push := engine.Push{Repo: repo.Find(g.Dir), Remote: "origin", Updates: []engine.RefUpdate{update}}
		return engine.RunPush(enginetest.Bash(t, g.Dir, "git push"), g.checks, push).Reply().Reason
	}

	g.Write("testdata/key", madeUpKey)
	g.Sh("git add . && git commit -qm fixture")
	scratch.Equal(t, "the objection to a fixture", pushHead(strings.Repeat("1", 40)), "")

	g.Write("a é.js", madeUpToken)
	g.Sh("git add . && git commit -qm add && git rm -q 'a é.js' && git commit -qm remove")
	g.Has(pushHead(""), "adds a token or key to a é.js", "!"+madeUpToken)
	scratch.Equal(t, "the objection to what the remote has", pushHead(strings.TrimSpace(g.Sh("git rev-parse HEAD^"))), "")

	g.Sh("git update-ref refs/remotes/origin/main HEAD^")
	scratch.Equal(t, "the objection to what another branch there has", pushHead(""), "")
}
