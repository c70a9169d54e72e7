// Package scratch gives a test a project and a home of its own, in an environment built from nothing.
package scratch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sentinela/internal/sys/paths"
)

// Project is a git repository with one empty commit on main. Its path has a space and a quote in it.
type Project struct {
	testing.TB
	Dir string
}

// New replaces the environment of the process until the test ends, so the test cannot be parallel.
// PATH holds the system's programs and ../bin.
func New(t testing.TB) *Project {
	t.Helper()
	root := filepath.Join(paths.Physical(t.TempDir()), "it's here")
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}

	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		t.Setenv(name, "") // so that it is restored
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

// Path resolves a name from the project's root.
func (p *Project) Path(name string) string { return filepath.Clean(paths.Join(p.Dir, name)) }

// Names lists files as seen from the project's root, between spaces.
func (p *Project) Names(files []string) string {
	names := make([]string, len(files))
	for i, path := range files {
		name, _ := filepath.Rel(p.Dir, path)
		names[i] = filepath.ToSlash(name)
	}
	return strings.Join(names, " ")
}

// Write creates files, given names and contents in turn.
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
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir = p.Dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.Fatalf("%s\n%v\n%s", script, err, out)
	}
	return string(out)
}

// Has checks that text holds each part, and none of those that start with "!".
func (p *Project) Has(text string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == negated {
			p.Errorf("want %q, in:\n%.3000s", part, text)
		}
	}
}

// Equal checks one value.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// Needs returns a variable that .ci/tools sets, or skips the test. Call it before [New], which clears the variables.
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
