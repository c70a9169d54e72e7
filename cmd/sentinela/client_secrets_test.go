package main

import (
	"testing"

	"sentinela/internal/client/hook"
)

const madeUpSecret = "ghp_" + "x7Kq2LmV9aRt4ZpW1cYb8NdE5sHu3JfG6oTi"

func (w *world) withSecretFiles() {
	w.write(".gitignore", ".env\n*.log\n", ".env", "PORT=3000\nTOKEN="+madeUpSecret+"\n", ".env.example", "TOKEN=yours\n",
		"debug.log", "logged "+madeUpSecret+" once\n")
	w.program("show-config", `. ./.env; echo "port $PORT, token $TOKEN."; echo "warned $TOKEN" >&2`)
}

func TestClientSecretGuardHidesSecrets(t *testing.T) {
	w := clientWorld(t)
	w.withSecretFiles()
	w.apply("extends = ['preset:safe']")
	read := func(name string) turn { return use("Read", "file_path", w.path(name)) }

	heard := w.run(read(".env"), read(".env.example"), read("debug.log"), shellTurn("bash -c 'cat .env*'"),
		shellTurn("show-config"), shellTurn("source .env && echo said $TOKEN")).Model
	w.has(heard, "!"+madeUpSecret, ".env is a secret file", "TOKEN=yours", "logged [REDACTED] once",
		"port 3000, token [REDACTED].", "warned [REDACTED]", "said [REDACTED]")
	w.has(w.sh("sentinela log --json"), "secret-guard", "!"+madeUpSecret)

	w.has(w.run(shellTurn("show-config; exit 3")).User, "Consider replacing the credential")
}

func secretGuardInOtherClient(w *world, client hook.Client) {
	const secret = "9f2c7a1e4b8d03f65c1a7e92d4b6083f" // Copilot hides GitHub's tokens by itself.
	w.withSecretFiles()
	w.write(".env", "PORT=3000\nTOKEN="+secret+"\n")
	w.sh("cp ../bin/show-config .") // Codex resets PATH, and Copilot runs nothing by a path outside the project.
	w.apply(withCodex + "[recipes.secret-guard]")
	heard := w.runIn(client, shellTurn("cat .env"), shellTurn("./show-config")).Model
	w.has(heard, "!"+secret, ".env is a secret file", "port 3000, token [REDACTED].")
}

func dataGuardInOtherClient(w *world, client hook.Client) {
	w.program("supabase", `touch "ran-$2"`)
	w.sh("cp ../bin/supabase .")
	w.apply(withCodex + "[recipes.data-guard]")
	heard := w.runIn(client, shellTurn("./supabase db reset"), shellTurn("./supabase db diff")).Model
	w.has(heard, "would wipe a database")
	equal(w, "the reset ran", w.exists("ran-reset"), false)
	equal(w, "the diff ran", w.exists("ran-diff"), true)
}

func TestClientSecretGuardKeepsCredentialsFromTheRemote(t *testing.T) {
	w := clientWorld(t)
	w.withRemote()
	w.withSecretFiles()
	w.program("release", ". ./.env; echo $TOKEN > app.ini; git add -A; git commit -qm x; git push origin HEAD:leak")
	w.apply("extends = ['preset:safe']")

	heard := w.run(shellTurn("git add -A && git commit -qm clean && git push origin HEAD:clean"),
		shellTurn("cp .env prod.ini"), shellTurn("git add -A && git commit -qm x && git push origin HEAD:copy"),
		shellTurn("mv prod.ini prod.log"), shellTurn("release")).Model
	w.has(heard, "this commit would hold a token or key, in prod.ini", "adds a token or key to app.ini")
	equal(t, "pushed", w.pushed(), "clean")
}

func TestClientDataGuard(t *testing.T) {
	w := clientWorld(t)
	w.program("supabase", `touch "ran-$2"`)
	w.apply("extends = ['preset:safe']")

	w.has(w.run(shellTurn("supabase db reset"), shellTurn("supabase db diff")).Model, "supabase would wipe a database")
	equal(t, "the reset ran", w.exists("ran-reset"), false)
	equal(t, "the diff ran", w.exists("ran-diff"), true)
}
