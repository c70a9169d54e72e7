package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"sentinela/internal/client/hook"
)

func TestShellAnalysisFindsCommandsAndRunsNone(t *testing.T) {
	w := newWorld(t)
	w.Write("deploy.sh", "#!/bin/bash\r\ntouch \"$1\"\n",
		"lib.sh", "go() { touch ran; }", "tool.py", "#!/usr/bin/env python3\ntouch ran\n")
	r := rule(t, "commands = ['touch ran'] ;; deny = 'no'")
	w.lines(r, hook.Deny, `
		true && false || touch ran | cat &
		(cd /; { /usr/bin/touch "ran"; })
		if [ -e x ]; then :; else t\ouch 'ran'; fi
		for name in a ran; do touch $name; done
		case x in x) touch ran;; esac
		f() { touch "$@"; }; f ran
		t=touch; args=(ran); $t "${args[@]}"
		env -u A B=1 command sudo -u me nice -n 1 timeout -k 1 5 touch ran
		echo ran | xargs touch
		echo ran | while read -r f; do touch "$f"; done
		bash -lc 'sh -c "touch ran"'
		eval "touch" ran
		echo "$(touch ran)"
		diff <(touch ran) x
		bash <<EOF\ntouch ran\nEOF
		cat <<EOF\n$(touch ran)\nEOF
		echo 'touch ran' | sh
		./deploy.sh ran
		. ./lib.sh; go
		echo 'touch ran' > new.sh && bash new.sh
		trap 'touch ran' EXIT`)
	w.lines(r, "", `
		echo touch ran
		echo 'x; touch ran' "\$(touch ran)" # touch ran
		cat <<'EOF'\n$(touch ran)\ntouch ran\nEOF
		git commit -m "$(cat <<'EOF'\ntouch ran\nEOF\n)"
		f() { touch ran; }
		false && touch ran
		exit 0; touch ran
		bash -n deploy.sh ran
		command -v touch ran
		./deploy.sh other
		./tool.py
		touch rang
		f() { f; }; f; while :; do :; done`)
	w.Has(w.Sh("ls"), "!ran", "!new.sh")
}

// In each list, the lines are parted by " ;; ".
var readings = []struct{ pattern, catches, passes string }{
	{
		"git push --force",
		"git push --force ;; git push origin feat --force ;; git -C web -c a=b push -u --force origin ;; " +
			"sudo git push --force=true ;; git ship --force",
		"git push ;; git push --force-with-lease ;; git push origin -- --force ;; git push -o --force ;; " +
			"git commit -m 'git push --force' ;; git stash push --force ;; git --no-pager log push --force ;; " +
			"echo git push --force ;; git push; rm --force x ;; git push --force=false",
	},
	{
		"rm -rf",
		"rm -rf x ;; rm -fr x ;; rm -r -f x ;; rm x -vfr ;; rm -r x -f ;; /bin/rm -rrf x",
		"rm -r x ;; rm -f x ;; rm -- -rf ;; rm '-rf is bad' ;; rmdir -rf ;; rm -r x; ls -f",
	},
	{"rm -rf /", "rm -fr / ;; rm / -r -f", "rm -rf /tmp/x ;; rm /"},
	{"rm -rf ~", `rm -rf ~ ;; rm -rf "$HOME"`, "rm -rf ~/x"},
	{
		"kubectl delete",
		"kubectl -n prod delete pod x ;; kubectl --context=a -nprod delete ;; kubectl --as admin delete x ;; " +
			"kubectl --insecure-skip-tls-verify delete x ;; kubectl $(cat flags) delete x",
		"kubectl get -l delete ;; kubectl get delete ;; kubectl -n delete get pods ;; kubectl --as=a get delete ;; " +
			"kubectl exec x -- delete ;; kubectl deleted",
	},
	{
		"kubectl delete -n prod*",
		"kubectl -n prod delete x ;; kubectl delete x -nproduction ;; kubectl delete x -n=prod",
		"kubectl -n dev delete prod ;; kubectl delete prod",
	},
	{
		"git commit -n",
		"git commit -anm x ;; git commit -m x -n ;; git commit -nm'a b'",
		`git commit -m -n ;; git commit -mnew ;; git commit -uno ;; git commit -am "-n is not used" ;; git commit --amend`,
	},
	{"git commit *wip*", "git commit wip.txt", "git commit -m wip ;; git commit 'a wip b'"},
	{"git checkout -- .", "git checkout -- . ;; git checkout -q -- .", "git checkout . ;; git checkout -- a"},
	{"git -c core.hooksPath=*", "git -c core.hooksPath=/dev/null commit", "git -c a=b commit"},
	{"git push * main", "git push origin main ;; git push -u up main", "git push main ;; git push origin main2"},
	{"npm install", "npm -g install x ;; npm --prefix web install", "npm run install ;; npm -s run install"},
	{"npm install ** lodash", "npm install lodash ;; npm install a -D b lodash", "npm install a b"},
	{"npm *", "npm ;; npm test", "pnpm test"},
	{"npm run db:*", "npm run db:reset", "npm run dbx"},
	{"aws * delete-*", "aws --region x ec2 delete-volume", "aws ec2 describe-volumes --filter delete-x"},
	{"python* -m pip install", "python3.12 -m pip -q install x", "python3 -m pip list ;; python x.py install"},
	{
		"prisma migrate reset",
		"npx -y prisma@latest migrate reset ;; pnpm dlx prisma@6 migrate reset ;; uvx --from x prisma migrate reset",
		"npx prisma@latest migrate dev ;; npx prisma-x@1 migrate reset ;; pnpm add prisma@6 migrate reset ;; npx",
	},
	{"curl -X POST", "curl x -X POST ;; curl -sXPOST x", "curl -X GET POST ;; curl x"},
	{"find -delete", "find . -name x -delete", "find . -depth -ls"},
	{"go test -c", "go test ./x -c", "go test -count=1 -cover"},
	{
		"terraform apply -auto-approve",
		"terraform -chdir=x apply -auto-approve ;; terraform apply --auto-approve=true",
		"terraform apply ;; terraform plan -auto-approve",
	},
	{"tool -r", "tool -xr ;; tool -rj4", "tool -verbose ;; tool -I/usr/src ;; tool -no-run"},
	{"make deploy", "make -j4 ENV=prod deploy", "make -C deploy build"},
	{"kill -9", "kill -9 1", "kill -19 1"},
	{"cargo publish", "cargo +nightly publish", "cargo help publish"},
	{"psql '*DROP TABLE*'", "psql -c 'BEGIN; DROP TABLE x'", "psql -c 'SELECT 1'"},
	{"* --no-verify", "git push --no-verify ;; hg ci --no-verify", "git commit -m 'no --no-verify'"},
	{"git\u00a0status", "git -P status", "git stash"},
}

func TestCommandsMatchAsPeopleReadThem(t *testing.T) {
	w := newWorld(t)
	w.Sh("git config alias.ship 'push origin'")

	for _, c := range readings {
		r := rule(t, fmt.Sprintf("commands = [%q] ;; deny = 'no'", c.pattern))
		w.lines(r, hook.Deny, strings.ReplaceAll(c.catches, " ;; ", "\n"))
		w.lines(r, "", strings.ReplaceAll(c.passes, " ;; ", "\n"))
	}
}

func TestUnlessExcusesOneCommand(t *testing.T) {
	w := newWorld(t)
	w.Write("ci.sh", "pytest\n")
	r := rule(t, "commands = ['pytest', 'kubectl delete'] ;; deny = 'no' ;; "+
		"unless = ['uv run', 'kubectl --dry-run*', 'bash ci.sh', '-n']")

	w.lines(r, "", `
		uv run pytest
		uv -q run --with x timeout 5 pytest -x
		uv run sh -c 'cd x; pytest'
		bash ci.sh
		kubectl delete pod x --dry-run=client
		pytest -n`)
	w.lines(r, hook.Deny, `
		uv run ruff; pytest
		uv run true "$(pytest)"
		uv run true | pytest
		poetry run pytest
		sh ci.sh
		sudo -n pytest
		kubectl delete a --dry-run=client && kubectl delete a`)
}

func TestCommandsAndPathsHoldOfTheSameCommand(t *testing.T) {
	w := newWorld(t)
	r := rule(t, "commands = ['rm', 'cat'] ;; paths = ['db/'] ;; deny = 'no'")
	w.lines(r, hook.Deny, "rm x db/y\ncat a > db/y")
	w.lines(r, "", "rm x; echo > db/y\nrm x; > db/y\ncat db/y")

	r = rule(t, "paths = ['db/'] ;; except = ['*.md'] ;; unless = ['touch', 'pg_dump'] ;; deny = 'no'")
	w.lines(r, hook.Deny, "rm db/a.md db/y\ntouch db/a; rm db/b\n> db/a")
	w.lines(r, "", "rm db/a.md\ntouch db/a\npg_dump > db/schema.sql")
	w.decides(r, hook.Deny, w.write("db/a", ""))
	w.decides(r, "", w.write("db/a.md", ""))
}

func TestALineThatCannotBeReadAsksIfItNamesTheCommand(t *testing.T) {
	w := newWorld(t)
	r := rule(t, "commands = ['git push --force'] ;; deny = 'no'")

	w.Has(w.run(w.bash("git push origin --force; if"), r).Reason, "does not parse")
	w.lines(r, "", "git status; if")
}

func TestBranchesAreWhereTheCommandWouldRun(t *testing.T) {
	w := newWorld(t)
	w.Sh("git worktree add -q ../side -b topic; git branch release/1; git branch release/old; mkdir ../plain")
	const onMain = " ;; branches = ['main', 'release/*', '!release/old'] ;; deny = 'no'"

	r := rule(t, "commands = ['git commit', 'make deploy']"+onMain)
	w.lines(r, hook.Deny, `
		git commit -m x
		make deploy
		git commit -m x && git switch -c new
		cd ../side && git switch release/1 && make deploy
		cd ../side && git -C ../project commit`)
	w.lines(r, "", `
		git switch -c new && git commit -m x
		git checkout -b new; make deploy
		git switch release/old && git commit
		git switch --detach && git commit
		git -C ../side commit
		cd ../side && make deploy
		cd ../plain && make deploy
		cd "$(pick)" && make deploy`)

	for _, subject := range []string{"paths = ['*.go']", "matcher = 'Write'"} {
		r = rule(t, subject+onMain)
		w.decides(r, hook.Deny, w.write("new/a.go", ""))
		w.decides(r, "", w.write("../side/a.go", ""), w.write("../plain/a.go", ""))
	}

	r = rule(t, "paths = ['*.go']"+onMain)
	w.lines(r, hook.Deny, "echo > a.go\ncd ../side; rm ../project/a.go")
	w.lines(r, "", "git switch -c new && echo > a.go\necho > ../side/a.go")

	r = rule(t, "prompt = 'x'"+onMain)
	w.decides(r, hook.Deny, w.call("UserPromptSubmit", "prompt", "x"))
	w.decides(r, "", w.call("UserPromptSubmit", "prompt", "x", "cwd", w.Path("../side")))
}
