// Package scratch gives a test a project and a home folder of its own, in an environment built from nothing. Only tests
// import it.
//
// The code under test reads the home folder and git's configuration, so a test must never see the developer's own.
// [New] makes three sibling folders in a temporary directory: project, home and bin. Methods take names relative to the
// project, and fail the test on any error:
//
//	p := scratch.New(t)
//	p.Write("main.go", "package main")
//	p.Program("../bin/gofmt", "exit 1")
//	p.Has(p.Sh("git status --short"), "?? main.go", "!go.mod")
package scratch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
)

// Project is a git repository with one empty commit on main. Its path has a space and a quote in it, to expose mistakes
// in quoting.
type Project struct {
	testing.TB
	Dir string
}

// New creates a Project. It replaces the environment of the process until the test ends, so the test cannot be
// parallel. PATH holds ../bin, git's folder and the system's programs.
func New(t testing.TB) *Project {
	t.Helper()
	root := filepath.Join(paths.Physical(t.TempDir()), "it's here")
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}

	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		t.Setenv(name, "") // This makes the test restore the variable when it ends.
		_ = os.Unsetenv(name)
	}
	t.Setenv("HOME", filepath.Join(root, "home"))
	t.Setenv("PATH", filepath.Join(root, "bin")+":"+filepath.Dir(git)+":/usr/bin:/bin")
	t.Setenv("LANG", "C.UTF-8")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CEILING_DIRECTORIES", root)

	p := &Project{TB: t, Dir: filepath.Join(root, "project")}
	p.Write("../home/.gitconfig", "[user]\nname = test\nemail = test@example.invalid\n"+
		"[init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n")
	p.check(os.MkdirAll(p.Dir, 0o755))
	p.Sh("git init -q && git commit -q --allow-empty -m first")
	return p
}

func (p *Project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// Path returns the absolute path for a name relative to the project's root.
func (p *Project) Path(name string) string { return filepath.Clean(paths.Join(p.Dir, name)) }

// Names returns the paths of files relative to the project's root, separated by spaces.
func (p *Project) Names(files []string) string {
	return strings.Join(lists.Map(files, func(path string) string {
		name, _ := filepath.Rel(p.Dir, path)
		return filepath.ToSlash(name)
	}), " ")
}

// Write creates files and their folders. Its arguments alternate between a name and the content of that file.
func (p *Project) Write(pairs ...string) {
	p.Helper()
	for i := 0; i < len(pairs); i += 2 {
		p.check(os.MkdirAll(filepath.Dir(p.Path(pairs[i])), 0o755))
		p.check(os.WriteFile(p.Path(pairs[i]), []byte(pairs[i+1]), 0o644))
	}
}

// Read returns a file's content, or "".
func (p *Project) Read(name string) string {
	data, _ := os.ReadFile(p.Path(name))
	return string(data)
}

// Program creates an executable shell script.
func (p *Project) Program(name, script string) {
	p.Helper()
	p.Write(name, "#!/bin/sh\n"+script+"\n")
	p.check(os.Chmod(p.Path(name), 0o755))
}

// Link creates a symlink.
func (p *Project) Link(name, target string) {
	p.Helper()
	p.check(os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	p.check(os.Symlink(target, p.Path(name)))
}

// Sh runs a script that must succeed, at the project's root, and returns its output.
func (p *Project) Sh(script string) string {
	p.Helper()
	// The variables that proc adds are taken away again, so that the script's git behaves as a user's does.
	args := []string{"env", "-u", "GIT_OPTIONAL_LOCKS", "-u", "NO_COLOR", "bash", "-ec", script}
	result, err := proc.Command{Args: args, Dir: p.Dir, Timeout: 10 * time.Minute, Lightweight: true}.Run()
	if err != nil || result.Code != 0 {
		p.Fatalf("%s\nstatus %d, error %v\n%s", script, result.Code, err, result.Output)
	}
	return result.Output
}

// Has is [Has] for the project's test.
func (p *Project) Has(text string, parts ...string) {
	p.Helper()
	Has(p, text, parts...)
}

// Has checks that text contains each part. A part that starts with "!" names text that must be absent.
func Has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == negated {
			t.Errorf("want %q, in:\n%.3000s", part, text)
		}
	}
}

// Equal checks that got equals want. What names the value in the message of a failure.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// Needs returns the value of a variable that .ci/tools sets. If the variable is not set, it skips the test, or fails it
// under SENTINELA_TEST_NO_SKIP. Call it before [New], which clears the environment.
func Needs(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" && os.Getenv("SENTINELA_TEST_NO_SKIP") != "" {
		t.Fatalf("%s is not set", variable)
	}
	if value == "" {
		t.Skipf("%s is not set; .ci/tools sets it", variable)
	}
	return value
}
