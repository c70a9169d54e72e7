package worktree

import (
	"slices"
	"strings"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects"
	"sentinela/internal/sys/scratch"
	"sentinela/internal/sys/store"
)

const (
	tracked = "echo 1 > a; echo 1 > b; mkdir src; echo 1 > src/c; echo '*.log' > .gitignore\n" +
		"git add .; git commit -qm x\n"
	branched  = "git switch -qc other; echo 2 > b; git commit -qam other; git switch -q main\n"
	submodule = "git init -q ../lib; (cd ../lib; echo 1 > l; git add .; git commit -qm l)\n" +
		"git submodule -q add ../lib lib; git commit -qm lib\n"
)

func TestSince(t *testing.T) {
	for name, c := range map[string]struct{ before, turn, edited, checkedOut string }{
		"nothing":          {"echo 2 > a; touch $'\\xff' || true", "touch a b; echo x > x.log", "", ""},
		"edits":            {"echo 2 > a", "echo 3 > a; rm b; touch 'src/n é'; ln -s no l", "a b l src/n é", ""},
		"mode":             {"", "chmod +x a", "a", ""},
		"undone":           {"echo 2 > a; touch new", "git checkout -q a; rm new", "a new", ""},
		"staged":           {"", "echo 2 > a; git add a", "a", ""},
		"only committed":   {"echo 2 > a; rm b; touch new", "git add -A; git commit -qm y", "", ""},
		"edit, committed":  {"", "echo 2 > a; git commit -qam y; echo 2 > b; git commit -qam z", "a b", ""},
		"uncommitted":      {"echo 2 > a; rm b; touch n; git add -A; git commit -qm y", "git reset -q HEAD~", "", ""},
		"out of the index": {"", "git rm -q --cached a", "", ""},
		"stash and back":   {"echo 2 > a", "git stash -q; git stash pop -q", "", ""},
		"switch":           {branched, "git switch -q other; echo 2 > a; git commit -qam y", "a", "b"},
		"merge":            {branched, "git merge -q other", "", "b"},
		"line endings":     {"git config core.autocrlf input; printf '2\\r\\n' > a", "git commit -qam y", "", ""},
		"sha256":           {"rm -rf .git; git init -q --object-format=sha256", "git add .; git commit -qm y", "", ""},
		"first commit":     {"rm -rf .git; git init -q", "echo 1 > n; git add .; git commit -qm y", "n", ""},
		"no git":           {"rm -rf .git", "echo 22 > a; rm b; mkdir node_modules; touch node_modules/x", "a b", ""},
		"ignored project":  {"rm -rf .git; git init -q ..; echo '*' > ../.gitignore", "echo 22 > a", "a", ""},
		"inner repository": {"", "git init -q inner; echo 1 > inner/x", "inner/x", ""},
		"inner worktree":   {"", "git worktree add -q w; echo 2 > w/a", "", ""},
		"in a submodule":   {submodule, "echo 2 > lib/l; git -C lib commit -qam y; git commit -qam y", "lib/l", ""},
		"submodule commit": {submodule + "echo 2 > lib/l", "git -C lib commit -qam y; git commit -qam y", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := scratch.New(t)
			p.Sh(tracked + c.before)
			note := store.SessionValue[Snapshot]("s", "turn")
			if err := note.Set(Take(p.Dir)); err != nil {
				t.Fatal(err)
			}

			p.Sh(c.turn)
			got := Take(p.Dir).Since(note.Get())
			scratch.Equal(t, "edited", p.Names(got.Edited), c.edited)
			scratch.Equal(t, "checked out", p.Names(got.CheckedOut), c.checkedOut)
		})
	}
}

func TestSinceWithoutASnapshotOfThatTree(t *testing.T) {
	p := scratch.New(t)
	p.Sh(tracked + "echo 2 > b")
	scratch.Equal(t, "never taken", p.Names(Take(p.Dir).Since(Snapshot{}).All()), "b")

	start := Take(p.Dir)
	p.Sh("git worktree add -q ../w")
	scratch.Equal(t, "a new worktree", p.Names(Take(p.Path("../w")).Since(start).All()), "")
	p.Sh("cd ../w; echo 2 > a; git commit -qam y; touch n old; touch -t 200001010000 old")
	scratch.Equal(t, "work there", p.Names(Take(p.Path("../w")).Since(start).Edited), "../w/a ../w/n")
}

func analyze(p *scratch.Project, line string) *effects.Effects {
	return effects.Analyze(hook.ToolCall{Name: "Bash", Command: line}, p.Dir)
}

// Each answer is compared with what git commits when the line is run.
func TestOfCommit(t *testing.T) {
	for _, line := range []string{
		"git commit -m x",
		"git commit -am x",
		"git commit -uno -m x b",
		"git commit -m x -i b",
		"git add -A && git commit -m x",
		"git add -u && git commit -m x",
		"git add -n . && git commit -m x",
		"cd src && git add . && git commit -m x",
		"git -C src add '*w' && git commit -m x",
		"git rm -q .gitignore && git mv src/c moved && git commit -m x",
		"git reset -q && git add b && git commit -m x",
		"git restore --staged a; git add new; git commit -m x",
		"git commit -m x && git add b && git commit -m y",
		"git commit --amend -m x",
		"echo 1 > made; echo 1 > x.log; git add . && git commit -m x",
		"echo 1 > made; echo 3 > src/c; git commit -am x",
	} {
		t.Run(line, func(t *testing.T) {
			p := scratch.New(t)
			p.Sh(tracked + "echo 2 > a; git add a; echo 2 > b; echo n > new; echo m > src/new")
			commits := analyze(p, line).Commits
			files, known := FilesOfCommit(commits[len(commits)-1])

			p.Sh(line)
			want := strings.Fields(p.Sh("git show --format= --name-only --no-renames"))
			scratch.Equal(t, "files", p.Names(files), strings.Join(want, " "))
			scratch.Equal(t, "known", known, true)
		})
	}

	p := scratch.New(t)
	_, known := FilesOfCommit(analyze(p, "git add $(some-tool) && git commit -m x").Commits[0])
	scratch.Equal(t, "known, with a pathspec from a program", known, false)
}

func TestMayEdit(t *testing.T) {
	p := scratch.New(t)
	for want, lines := range map[bool][]string{
		false: {"ls | wc -l", "cd . && timeout 5 cat a", "git status; git add -A", "git checkout -b x", "npm test",
			"pnpm run lint:all", "uv run pytest -q", "python -m mypy .", "go test ./...", "make lint test",
			"cargo fmt --check", "git stash list", "git restore --staged a", "bash -c 'echo a'", "gh pr view"},
		true: {"python gen.py", "npm run lint:fix", "npx eslint --fix .", "gofmt -w .", "make", "go generate ./...",
			"cargo fmt", "ruff format", "git stash pop", "git checkout other", "git pull", "jest -u",
			"env X=1 black ."},
	} {
		for _, line := range lines {
			scratch.Equal(t, line, slices.ContainsFunc(analyze(p, line).Commands, MayEdit), want)
		}
	}
}
