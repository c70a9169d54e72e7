package effects

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/scratch"
)

func ofBash(p *scratch.Project, command string) *Effects {
	return Analyze(hook.ToolCall{Name: "Bash", Command: command}, p.Dir)
}

func named(name string) func(File, string) bool {
	return func(_ File, path string) bool { return filepath.Base(path) == name }
}

// fill makes a folder of folders, with that many empty files in all.
func fill(p *scratch.Project, dir string, count int) {
	const perFolder = 100
	path := func(i int) string {
		return p.Path(fmt.Sprintf("%s/package-number-%d/a-generated-module-%d.pyc", dir, i/perFolder, i))
	}

	p.Write(dir+"/first", "")
	for i := range count {
		if i%perFolder == 0 {
			p.Write(path(i), "")
		} else if err := os.Link(path(i-1), path(i)); err != nil { // quicker than a new file
			p.Fatal(err)
		}
	}
}

func TestCommands(t *testing.T) {
	p := scratch.New(t)
	p.Sh("git config alias.ci 'commit -v'")

	for line, want := range map[string]string{
		"sudo -u me /bin/ls -l | wc":    "sudo ls wc",
		"false && never; true || never": "false true",
		"make && false && never":        "make false",
		"rtk npm install":               "rtk npm",
		"Rscript a.R; Git.exe status":   "Rscript git:status",
		"git -C . ci -m x":              "git:commit",
		"wrap git log; wrap a b":        "wrap git:log wrap",
		"find . -exec gzip {} +":        "find gzip",
	} {
		var names []string
		for _, command := range ofBash(p, line).Commands {
			name := command.Name
			if command.Git != nil {
				name += ":" + command.Git[0]
			}
			names = append(names, name)
		}
		scratch.Equal(t, line, strings.Join(names, " "), want)
	}
}

func TestFiles(t *testing.T) {
	p := scratch.New(t)
	p.Write("a", "1", "dir/b", "2", "dir/c.txt", "3")
	p.Sh("git add .; git commit -qm files; echo 4 > dir/b")

	for _, c := range []struct{ line, written, read string }{
		{"cp a dir", "dir/a", "a"},
		{"cd dir && mv b ../z", "dir/b z", ""},
		{"sed -i.bak s/x/y/ a; sed s/x/y/ dir/b > out", "a out", "dir/b"},
		{"sort -o out < a", "out", "a"},
		{"tool --output=out a missing", "out", "a"},
		{"echo x > $(mktemp); rm -r \"$(mktemp -d)\"", "", ""},
		{"git checkout .", "dir/b", ""},
		{"git show HEAD:a", "", "a"},
		{"find dir -name '*.txt' -delete", "dir/c.txt", ""},
		{"grep -rl 3 dir | xargs head", "", "dir dir/c.txt"},
		{"cd dir; git ls-files .. | grep -v b | xargs touch", "a dir/c.txt", ""},
	} {
		effects := ofBash(p, c.line)
		list := func(files Files, written bool) string {
			var found []string
			for _, use := range files.Accesses {
				if use.Write == written && shell.Known(use.Path) {
					found = append(found, use.Path)
				}
			}
			names := strings.Fields(p.Names(found))
			return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), " ")
		}

		scratch.Equal(t, "written by "+c.line, list(effects.Writes(), true), c.written)
		scratch.Equal(t, "read by "+c.line, list(effects.ReadsAndWrites(), false), c.read)
	}
}

func TestHowOftenGitIsStarted(t *testing.T) {
	p := scratch.New(t)
	p.Sh(`git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git branch topic
		git push -qu origin main topic topic:other; git remote set-head origin main`)
	git, _ := exec.LookPath("git")
	p.Program("../bin/git", `echo "$1" >> "$HOME/started"; exec `+git+` "$@"`)

	for line, want := range map[string]int{
		"cd src && npm run build 2>&1 | tail -20":                 0,
		"git add -A && git commit -m 'push it' && git log | head": 0,
		"git fetch; git checkout -b new origin/main; git pull":    0,
		"git switch other; git branch -m next; git remote":        0,
		"git reset HEAD~1; git stash pop; git ls-files | wc -l":   0,
		"git push":                       1,
		"git push --all; git push -f":    1,
		"git switch topic && git push":   2,
		"git checkout -b new; git push":  1,
		"git reset --hard; git stash -q": 1,
	} {
		p.Write("../home/started", "")
		ofBash(p, line).Writes()
		scratch.Equal(t, line, strings.Count(p.Read("../home/started"), "\n"), want)
	}
}

func TestNoSearchUnlessItsResultIsChanged(t *testing.T) {
	p := scratch.New(t)
	p.Write("a/b", "")

	for _, line := range []string{
		"find . | wc -l; rm x", `find . > "$OUT"`, "grep -rl x . | xargs cat; git reset --hard",
	} {
		effects := ofBash(p, line)
		effects.Disk.Limit = 1
		effects.Writes()

		_, err := effects.Disk.ReadDir(p.Path("../home")) // which fails if anything has been read
		scratch.Equal(t, line, err, nil)
	}
}

func TestChecksShareOneReadingOfAFolder(t *testing.T) {
	p := scratch.New(t)
	p.Write("web/deep/secret", "")
	effects := ofBash(p, "chmod -R a+r web; rm -r web/deep")
	effects.Writes().Find(p.Dir, named("absent"))
	p.Sh("rm web/deep/secret")

	var checks sync.WaitGroup
	for range 8 {
		checks.Go(func() {
			for _, files := range []Files{effects.Writes(), effects.ReadsAndWrites()} {
				scratch.Equal(t, "found", files.Find(p.Dir, named("secret")).Found, p.Path("web/deep/secret"))
			}
		})
	}
	checks.Wait()
}

// The lists are longer than the loops and the filters of a skim.
func TestLongListsAreFollowedToTheirEnd(t *testing.T) {
	p := scratch.New(t)
	fill(p, "big", 2500)
	p.Write("big/z/secret", "x")

	for _, line := range []string{
		"find big -type f -delete",
		"for f in big/*/*; do rm $f; done",
		"find big -type f | while read -r f; do rm $f; done",
		"find big -type f | grep -v first | xargs rm",
		"printf '%s\\n' big/*/* | grep -v first | xargs rm",
	} {
		files := ofBash(p, line).Writes()
		scratch.Equal(t, line, files.Find(p.Dir, named("secret")).Found, p.Path("big/z/secret"))
		scratch.Equal(t, "exhausted by "+line, files.Gaps.Exhausted, false)
	}
}

// FuzzAnalyze checks that no text makes the analysis of a shell tool or of an MCP tool panic.
func FuzzAnalyze(f *testing.F) {
	for _, text := range []string{
		"git checkout -b a/b -; git branch -m; git push -f o :+a 'refs/*'", "gh api -X PUT repos//contents -F a=@-",
		"w -c 'jj git push -b' sh -c", "cp -t; mv a; rsync --delete a/ b; patch", "gci * -Fi a, | ri -Path:",
		`{"command": "git config -f", "files": [1, {"path": "~"}], "args": {}}`, "git clone --bare; git worktree add",
	} {
		f.Add(text)
	}

	dir := f.TempDir()
	f.Setenv("HOME", dir)
	f.Setenv("PATH", dir) // so that git is not started
	f.Fuzz(func(_ *testing.T, text string) {
		text = strings.NewReplacer("/", "_", `\`, "_", "..", "_").Replace(text) // so that no search leaves the project
		for _, tool := range []string{"Bash", "PowerShell", "mcp__a__run", "mcp__a__move_file", "mcp__git__push"} {
			files := Analyze(hook.ToolCall{Name: tool, Command: text, Input: text}, dir).ReadsAndWrites()
			files.FindAmong([]string{dir}, paths.IsFile)
		}
	})
}

func BenchmarkOrdinaryCommand(b *testing.B) {
	p := scratch.New(b)
	p.Write("src/a", "")

	for name, line := range map[string]string{
		"build":  "cd src && npm run build 2>&1 | tail -20",
		"status": "git status --short",
		"commit": "git add -A && git commit -m 'Explain the push'",
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				ofBash(p, line).Writes()
			}
		})
	}
}

// BenchmarkLargeTree asks about 200,000 files for one check, and for fifty.
func BenchmarkLargeTree(b *testing.B) {
	p := scratch.New(b)
	fill(p, "big", 200_000)
	p.Write("web/.env.local", "")

	for name, line := range map[string]string{
		"delete": "find . -name '*.pyc' -delete && rm -rf web",
		"exec":   `find big -name '*.pyc' -exec rm {} \; && rm -rf web`,
		"xargs":  "find big -type f | grep -v first | xargs gzip && rm -rf web",
		"loop":   `find big -type f | while read -r f; do rm "$f"; done && rm -rf web`,
		"folder": "rm -rf big web",
	} {
		for _, checks := range []int{1, 50} {
			b.Run(fmt.Sprint(name, "/", checks), func(b *testing.B) {
				for b.Loop() {
					effects := ofBash(p, line)
					for range checks {
						secrets := paths.Patterns{Root: p.Dir, Lines: []string{".env.*"}}
						isSecret := func(_ File, path string) bool { return secrets.Match(path) }
						if files := effects.Writes(); files.Find(p.Dir, isSecret).Found == "" {
							b.Fatalf("not found; exhausted: %v", files.Gaps.Exhausted)
						}
					}
				}
			})
		}
	}
}
