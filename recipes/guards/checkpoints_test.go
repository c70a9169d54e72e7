package guards

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/scratch"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/worktree/checkpoint"
)

// session is a project in which an agent works with work-guard, and whose commands really run.
type session struct {
	*scratch.Project
	checks []*engine.Check
}

func newSession(t *testing.T, setup string) *session {
	s := &session{Project: scratch.New(t)}
	s.checks = []*engine.Check{enginetest.Check(t, WorkGuard, WorkGuard.Name, nil)}
	s.Sh(setup)
	s.prompt()
	return s
}

func (s *session) prompt() hook.Reply {
	return enginetest.Run(s, enginetest.Call(s, s.Dir, hook.UserPromptSubmit), s.checks...)
}

func (s *session) fire(event hook.EventName, id, command string) hook.Reply {
	s.Helper()
	call := enginetest.Call(s, s.Dir, event, "tool_name", "Bash", "tool_input.command", command, "tool_use_id", id)
	return enginetest.Run(s, call, s.checks...)
}

// run makes a call that the guard must let pass, and returns the notice that follows it.
func (s *session) run(command string) string { return s.runAs(command, command) }

// runHidden is like run, but the guard sees only a program that it cannot read.
func (s *session) runHidden(script string) string { return s.runAs("make chores", script) }

func (s *session) runAs(shown, script string) string {
	s.Helper()
	scratch.Equal(s, shown, s.fire(hook.PreToolUse, "call", shown).Reason, "")
	s.Sh(script)
	return s.fire(hook.PostToolUse, "call", shown).Message
}

// restore follows a notice, and returns the reasons for which anything was left.
func (s *session) restore(notice string) (left string) {
	s.Helper()
	_, id, _ := strings.Cut(notice, "run: sentinela restore ")
	saved, err := checkpoint.Find(s.Dir).Lookup(id)
	if err != nil {
		s.Fatalf("%v, after the notice %q", err, notice)
	}

	steps, _, err := checkpoint.Restore(saved, checkpoint.Request{})
	scratch.Equal(s, "the error of the restore", err, nil)
	for _, step := range steps {
		left += step.Problem
	}
	return left
}

// describeAll prints the bytes, mode and target of every file, and what git has in each repository.
const describeAll = `
	find . -name .git -prune -o \( -type f -o -type l \) -printf '%p %m %l\n' | sort
	find . -name .git -prune -o -type f -exec cksum {} + | sort
	find . -name .git -prune -printf '%h\n' | sort | while read -r top; do
		(cd "$top"; git status --porcelain; git ls-files --stage; git stash list --format=%H
		git for-each-ref refs/heads refs/tags; git fsck --no-dangling --no-progress 2>&1 | grep -v notice || true)
	done`

// givesBack checks that a script destroys something, that the notice says so, and that a restore undoes it exactly.
func (s *session) givesBack(script string, named ...string) {
	s.Helper()
	before := s.Sh(describeAll)
	notice := s.runHidden(script)
	s.Has(notice, named...)
	scratch.Equal(s, "the script changed something", s.Sh(describeAll) != before, true)

	scratch.Equal(s, "what was left", s.restore(notice), "")
	scratch.Equal(s, "the project after the restore", s.Sh(describeAll), before)
}

const someWork = `
	mkdir -p src; echo "committed text" > src/app.js; printf '.env\n*.sqlite3\n*.tfstate\ndata/\n__pycache__/\n' > .gitignore
	git add .; git commit -qm app
	git switch -qc spike; echo "an idea" > idea.js; git add .; git commit -qm idea; git switch -q main
	echo "stashed words" >> src/app.js; git stash -q
	echo "staged words" >> src/app.js; git add src; echo "unstaged words" >> src/app.js
	echo "my plan" > plan.md; echo TOKEN=1 > .env; chmod 600 .env`

func TestRestoreGivesBackExactly(t *testing.T) {
	const wipe = "find . -mindepth 1 -delete"
	for name, c := range map[string]struct{ setup, script, named string }{
		"everything":   {someWork, wipe, "the repository itself"},
		"a hard reset": {someWork, "git reset -q --hard; git clean -qfdx", "src/app.js (reverted)"},
		"pruned refs": {someWork, `git branch -qD spike; git stash clear
			git reflog expire --expire=now --all; git gc -q --prune=now`, "1 commit on spike"},
		"ignored data": {someWork + "; echo rows > db.sqlite3; echo state > terraform.tfstate; mkdir data; echo x > data/a.db",
			"git clean -qfdX", "db.sqlite3 (deleted)"},
		"deleted lines":   {"seq 9 > n; git add n; git commit -qm n; seq 5 > n", "git reset -q --hard", "n (reverted)"},
		"reordered lines": {"seq 9 > n; git add n; git commit -qm n; seq 9 | tac > n", "git reset -q --hard", "n (reverted)"},
		"unstaged and edited": {"echo one > a; git add a; git commit -qm a; echo 'staged idea' > a; git add a; echo 'my longer text' > a",
			"git reset -q; echo more >> a", "a (unstaged)"},
		"no commit": {"rm -rf .git; git init -q; echo one > a; git add a; echo two > b", wipe, "a (deleted)"},
		"no git":    {"rm -rf .git; mkdir src; echo one > src/a; echo two > b", wipe, "src/a (deleted)"},
		"SHA-256":   {"rm -rf .git; git init -q --object-format=sha256\n" + someWork, wipe, "the repository itself"},
		"a nested repository": {`git init -q lib; (cd lib; echo one > a; git add a; git commit -qm a; echo two > b)
			git init -q empty; echo three > empty/c`, "rm -rf lib empty", "lib/.git"},
		"a submodule": {`git init -q ../lib; (cd ../lib; echo one > a; git add a; git commit -qm a)
			git submodule -q add ../lib lib; git commit -qm lib; echo mine >> lib/a; echo new > lib/b`,
			"git -C lib reset -q --hard; git -C lib clean -qf", "lib/a (reverted)"},
		"a worktree inside": {`echo .worktrees > .gitignore; git add .; git commit -qm ignore
			git worktree add -q .worktrees/fix; echo mine > .worktrees/fix/a`,
			"git worktree remove --force .worktrees/fix", ".worktrees/fix/a (deleted)"},
		"odd names, modes and links": {`echo one > $'new\nline'; echo two > $'\xff\xfe'; echo three > ' "é" '; echo four > -n
			echo run > run.sh; chmod 751 run.sh; ln -s run.sh link; ln -s missing dangling; touch empty`,
			"git clean -qf", "run.sh (deleted)"},
		"filters and line endings": {`git config core.autocrlf input; git config filter.strip.clean "sed /output/d"
			echo '*.ipynb filter=strip' > .gitattributes; printf 'code\noutput\n' > a.ipynb; printf 'one\r\n' > dos.txt
			git add . 2>/dev/null; git commit -qm files; printf 'mixed\r\nendings\n' > new.txt`, wipe, "new.txt (deleted)"},
	} {
		t.Run(name, func(t *testing.T) { newSession(t, c.setup).givesBack(c.script, c.named) })
	}
}

func TestRestoreMakesACommittedScriptExecutableAgain(t *testing.T) {
	s := newSession(t, "echo true > run.sh; chmod +x run.sh; git add .; git commit -qm script")
	saved := checkpoint.Find(s.Dir).List()[0]
	s.Sh("chmod -x run.sh")

	_, _, err := checkpoint.Restore(saved, checkpoint.Request{Paths: []string{s.Path("run.sh")}})
	scratch.Equal(t, "the error of the restore", err, nil)
	scratch.Equal(t, "what git sees", s.Sh("git status --porcelain"), "")
}

func TestRestoreInALinkedWorktree(t *testing.T) {
	s := newSession(t, "git worktree add -q ../fix")
	s.Dir = s.Path("../fix")
	s.Sh(`echo mine > a; git add a; git commit -qm a; echo more >> a; echo new > b`)
	s.givesBack("git reset -q --hard HEAD~; git clean -qf", "1 commit on fix", "b (deleted)")
}

// The blobs of the folder a were never fetched, and some versions of git give up when they are asked about one.
func TestRestoreInAPartialClone(t *testing.T) {
	const clone = `mkdir a z; echo one > a/far; echo two > z/near; echo three > z/local; git add .; git commit -qm files
		git clone -q --bare . ../origin.git; git -C ../origin.git config uploadpack.allowFilter true; rm -rf .git a z
		git clone -q --filter=blob:none --sparse "file://$PWD/../origin.git" .; git sparse-checkout set z
		`
	t.Run("committed files", func(t *testing.T) {
		newSession(t, clone+"echo mine > z/new").givesBack("rm -r z", "z/new (deleted)")
	})
	t.Run("a file that git overlooks", func(t *testing.T) {
		s := newSession(t, clone+"git update-index --assume-unchanged z/local; echo mine >> z/local")
		s.givesBack("rm z/local", "z/local (deleted)")
	})
}

func TestRealRestoreWithReftable(t *testing.T) {
	git := scratch.Needs(t, "NEW_GIT")
	s := newSession(t, "true")
	t.Setenv("PATH", filepath.Dir(git)+":"+os.Getenv("PATH"))
	s.Sh("rm -rf .git; git init -q --ref-format=reftable\n" + someWork)

	s.givesBack("git branch -qD spike; git stash clear; git reset -q --hard", "1 commit on spike", "the stash")
	s.givesBack("rm -rf .git", "the repository itself")
}

func TestRealRestoreAfterACommandOfANewerGit(t *testing.T) {
	git := scratch.Needs(t, "NEW_GIT")
	s := newSession(t, "for name in a b; do echo \"work in $name\" > $name; git add .; git commit -qm $name; done")
	s.givesBack(shellwords.Quote(git)+" history drop HEAD", "1 commit on main")
}

func TestNoticeIsOnlyForLostWork(t *testing.T) {
	s := newSession(t, someWork+"; mkdir __pycache__; echo x > __pycache__/a.pyc")
	for _, command := range []string{
		"echo scratch > probe.py", "rm probe.py", "rm -rf __pycache__", "sed -i s/my/our/ plan.md",
		"cp plan.md plan.bak", "mv plan.bak plan.md", "mv plan.md ../home/", "mv ../home/plan.md .",
		"gzip plan.md", "gzip -d plan.md.gz", "git add -A && git commit -qm all", "git commit -q --amend -m more",
		"git switch -q spike", "git rebase -q main",
	} {
		scratch.Equal(t, command, s.run(command), "")
	}
}

func TestAFileStaysTheUsers(t *testing.T) {
	s := newSession(t, "echo mine > notes.md")
	s.run("cp notes.md notes.bak")
	s.run("mv notes.bak notes.md")
	s.Has(s.fire(hook.PreToolUse, "call", "rm notes.md").Reason, "notes.md (untracked)")

	s.run("echo draft > plan.md")
	scratch.Equal(t, "the agent's own file", s.fire(hook.PreToolUse, "call", "rm plan.md").Reason, "")
	s.Sh("sleep 0.05; echo 'and my part' >> plan.md")
	s.prompt()
	s.Has(s.fire(hook.PreToolUse, "call", "git clean -fd").Reason, "plan.md (untracked)")
}

func TestASaveThatFailsIsNoticed(t *testing.T) {
	s := newSession(t, "echo one > a; git add a; git commit -qm a; echo mine >> a")
	s.Program(".git/hooks/pre-commit", "exit 1")
	s.restore(s.run("git commit -qam wip || true\ngit reset -q --hard"))
	scratch.Equal(t, "the file", s.Read("a"), "one\nmine\n")
}

func TestWriteOverUnreadWork(t *testing.T) {
	s := newSession(t, "echo 'lines that the agent never read' > notes.md")
	write := func(event hook.EventName) hook.Reply {
		call := enginetest.Call(t, s.Dir, event, "tool_name", "Write", "tool_input.file_path", s.Path("notes.md"))
		return enginetest.Run(t, call, s.checks...)
	}

	write(hook.PreToolUse)
	s.Write("notes.md", "something else")
	reply := write(hook.PostToolUse)
	s.Has(reply.Context, "notes.md (overwritten)", "sentinela restore")
	s.restore(reply.Message)
	s.Has(s.Read("notes.md"), "never read")
}

func TestAChangeToAProtectedFileIsNoticed(t *testing.T) {
	s := newSession(t, "echo a=1 > prod.yml; echo b=1 > dev.yml; git add .; git commit -qm config")
	s.checks = append(s.checks, enginetest.Check(t, ProtectFiles, ProtectFiles.Name, engine.Values{"paths": {"prod.yml"}}))
	s.prompt()

	scratch.Equal(t, "another file", s.runHidden("echo b=2 >> dev.yml"), "")
	s.givesBack("echo a=2 >> prod.yml", "prod.yml (changed)")
}

func TestRestoreLeavesWhatHasChangedSince(t *testing.T) {
	s := newSession(t, "echo 'first plan' > a; echo 'second plan' > b")
	notice := s.runHidden("rm a b")
	s.Write("a", "written again", "c", "new")

	s.Has(s.restore(notice), "changed again since")
	scratch.Equal(t, "the files", s.Sh("cat a b c"), "written againsecond plan\nnew")
}

func TestCallsSideBySide(t *testing.T) {
	s := newSession(t, "for i in 0 1 2 3; do echo \"work $i\" > $i; done")
	notices := make([]string, 4)
	var calls sync.WaitGroup
	for i := range notices {
		calls.Go(func() {
			name := strconv.Itoa(i)
			s.fire(hook.PreToolUse, name, "make chores")
			_ = os.Remove(s.Path(name))
			notices[i] = s.fire(hook.PostToolUse, name, "make chores").Message
		})
	}
	calls.Wait()

	for _, notice := range notices {
		s.restore(notice)
	}
	scratch.Equal(t, "the files", s.Sh("cat 0 1 2 3"), "work 0\nwork 1\nwork 2\nwork 3\n")
}

func TestAHugeFileIsLeftOutAndAskedAbout(t *testing.T) {
	s := newSession(t, "echo '*.db' > .gitignore; truncate -s 20G huge.db; echo rows > small.db")
	s.Has(s.fire(hook.PreToolUse, "call", "rm huge.db").Reason, "huge.db (too large for a checkpoint)")

	notice := s.runHidden("rm huge.db small.db")
	s.Has(notice, "No checkpoint holds what was too large")
	s.Has(s.restore(notice), "too large")
	scratch.Equal(t, "the small file", s.Read("small.db"), "rows\n")
}

func TestTheUserHearsOnceThatNoCheckpointIsTaken(t *testing.T) {
	s := newSession(t, "echo mine > a")
	notice := s.runHidden("rm a")

	// A file in place of the folder makes every write fail, as a full disk does.
	s.Sh(`cd ~/.sentinela/checkpoints/*/; mv blobs blobs.kept; touch blobs`)
	s.Has(s.fire(hook.PreToolUse, "call", "make").Message, "could not take a checkpoint")
	scratch.Equal(t, "the second time", s.fire(hook.PreToolUse, "call", "make"), hook.Reply{})

	s.Sh(`cd ~/.sentinela/checkpoints/*/; rm blobs; mv blobs.kept blobs`)
	s.restore(notice)
	scratch.Equal(t, "the file, from the older checkpoint", s.Read("a"), "mine\n")
}

func TestALossInTheBackgroundIsToldEvenIfTheNextCheckpointFails(t *testing.T) {
	s := newSession(t, "echo mine > a")
	monitor := enginetest.Call(t, s.Dir, hook.PreToolUse, "tool_name", "Monitor", "tool_input.command", "make")
	enginetest.Run(t, monitor, s.checks...)
	s.Sh("rm a; echo damaged > .git/index")

	s.Has(s.fire(hook.PreToolUse, "call", "make").Message, "a (deleted)", "could not take a checkpoint")
}

func TestTheHomeFolderIsNotSaved(t *testing.T) {
	s := newSession(t, "echo mine > ~/notes")
	s.Sh("rm -r ~/.sentinela")
	s.Dir = s.Path("../home")

	s.Has(s.prompt().Message, "your home folder")
	s.Has(s.fire(hook.PreToolUse, "call", "rm notes").Reason, "notes (in no checkpoint)")
	scratch.Equal(t, "saved files", s.Sh("find .sentinela -path '*/blobs/*'"), "")
}

func TestACheckpointWritesOnlyToItsOwnPrivateStore(t *testing.T) {
	s := newSession(t, someWork)
	const listing = "find . -type f -exec cksum {} + | sort"
	before := s.Sh(listing)

	s.prompt()
	s.run("true && make --version || true")
	scratch.Equal(t, "the project and its .git", s.Sh(listing), before)
	scratch.Equal(t, "the store's mode", s.Sh("stat -c %a ~/.sentinela/checkpoints"), "700\n")
}

func TestSlowCheckpointsComeOnlyAtPromptsAndBeforeDestructiveCommands(t *testing.T) {
	s := newSession(t, "echo mine > a; echo ours > b")
	git, _ := exec.LookPath("git")
	s.Program("../bin/git", `case "$*" in *status*) sleep 0.5;; esac; exec `+git+` "$@"`)
	taken := func() int { return len(checkpoint.Open(s.Dir).List()) }
	s.runHidden("true")
	s.runHidden("true")

	before := taken()
	s.Has(s.fire(hook.PreToolUse, "call", "make clean").Message, "takes over half a second")
	scratch.Equal(t, "new checkpoints", taken()-before, 0)
	s.Sh("rm a")
	notice := s.fire(hook.PostToolUse, "call", "make clean").Message

	s.Has(s.fire(hook.PreToolUse, "other", "rm b").Reason, "b (untracked)")
	scratch.Equal(t, "new checkpoints after a destructive command", taken()-before, 1)
	s.restore(notice)
	scratch.Equal(t, "the file, from the earlier checkpoint", s.Read("a"), "mine\n")
}
