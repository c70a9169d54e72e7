package generator

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sentinela/internal/client/settings"
)

// scratch is a project in a home of its own. Its plans are written without the hook program or backups.
type scratch struct {
	testing.TB
	Target
	root string
}

func newScratch(t testing.TB) *scratch {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "CLAUDE") || strings.HasPrefix(name, "GIT_") || strings.HasPrefix(name, "XDG_") {
			t.Setenv(name, "") // so that it is put back
			_ = os.Unsetenv(name)
		}
	}
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	t.Setenv("GIT_CEILING_DIRECTORIES", root)

	s := &scratch{TB: t, root: root}
	s.onAnotherMachine()
	s.write("project/README", "")
	return s.in(settings.Project)
}

func (s *scratch) in(scope settings.Scope) *scratch {
	target, err := Locate(s.path("project"), scope)
	s.must(err)
	return &scratch{TB: s.TB, Target: target, root: s.root}
}

func (s *scratch) onAnotherMachine() {
	home := s.TempDir()
	s.Setenv("HOME", home)
	s.Setenv("USERPROFILE", home)
}

func (s *scratch) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scratch) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.root, name)
}

func (s *scratch) write(name, text string) {
	s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	s.must(os.WriteFile(s.path(name), []byte(text), 0o644))
}

const absent = "(no file)"

func (s *scratch) read(name string) string {
	data, err := os.ReadFile(s.path(name))
	if err != nil {
		return absent
	}
	return string(data)
}

func (s *scratch) replace(name, old, with string) {
	s.Helper()
	s.has(s.read(name), old)
	s.write(name, strings.Replace(s.read(name), old, with, 1))
}

func (s *scratch) git(dir string, args ...string) (string, error) {
	identity := []string{"-C", s.path(dir), "-c", "user.name=test", "-c", "user.email=test@example.invalid"}
	out, err := exec.Command("git", append(identity, args...)...).CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// commit records all of a folder, in a repository that it starts if need be.
func (s *scratch) commit(dir string) {
	s.Helper()
	for _, args := range [][]string{{"init", "-q", "-b", "main"}, {"add", "-A"}, {"commit", "-qm", "change"}} {
		if out, err := s.git(dir, args...); err != nil {
			s.Fatal(out)
		}
	}
}

// plan reads the files, and plans a request against them.
func (s *scratch) plan(request Request) (*Plan, error) {
	state, err := Read(s.Target)
	if err != nil {
		return nil, err
	}
	return state.Plan(request)
}

// do carries a request out, after which there must be no drift.
func (s *scratch) do(request Request) (warnings string) {
	s.Helper()
	plan, err := s.plan(request)
	s.must(err)
	for _, change := range plan.Changes {
		if change.After == nil {
			s.must(os.Remove(change.Path))
		} else {
			s.write(change.Path, string(change.After))
		}
	}
	s.must(plan.saveWithheld())
	s.must(plan.saveLockCopy())

	s.hasNoDrift()
	return strings.Join(plan.Warnings, "\n")
}

func (s *scratch) hasNoDrift() {
	s.Helper()
	plan, err := s.plan(Request{})
	s.must(err)
	if len(plan.Changes) > 0 {
		s.Fatalf("drift:\n%s", plan.Diff())
	}
}

func (s *scratch) apply(manifest string) (warnings string) {
	s.Helper()
	s.write(s.Manifest, "version = 2\n"+manifest)
	return s.do(Request{})
}

func (s *scratch) refuses(request Request, parts ...string) {
	s.Helper()
	if _, err := s.plan(request); err == nil {
		s.Errorf("no refusal; want %q", parts)
	} else {
		s.has(err.Error(), parts...)
	}
}

// has looks for each part in text. One that starts with "!" must be missing.
func (s *scratch) has(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if part, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, part) == unwanted {
			s.Errorf("%q: found is %v, in\n%s", part, unwanted, text)
		}
	}
}

func (s *scratch) holds(name, want string) {
	s.Helper()
	if got := s.read(name); got != want {
		s.Errorf("%s is\n%s\nwant\n%s", filepath.Base(name), got, want)
	}
}
