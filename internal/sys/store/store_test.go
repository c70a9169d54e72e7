package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func setHome(t *testing.T, dir string) string {
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
	return dir
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o600))
}

type record struct {
	Time string `json:"time"`
}

func times(t *testing.T, path string) (all []string) {
	t.Helper()
	for r, err := range Records[record](path) {
		check(t, err)
		all = append(all, r.Time)
	}
	return all
}

func TestAppendAfterDamage(t *testing.T) {
	setHome(t, t.TempDir())
	for name, test := range map[string]struct{ log, want string }{
		"empty":                     {"", "new"},
		"cut last line":             {`{"time":"a"}` + "\n" + `{"time":"b`, "a new"},
		"no last newline":           {`{"time":"a"}`, "a new"},
		"written on from a cut one": {`{"time":"a","x":"cu{"time":"b"}` + "\n", "b new"},
		"a record quoted in a text": {`{"time":"a","x":"{\"time\":\"b\"}"}` + "\n", "a new"},
		"saved by an editor":        {"\ufeff" + `{"time":"a"}` + "\r\n\r\nnull\r\n" + `{"time": "b"}`, "a b new"},
		"zeros after a crash":       {strings.Repeat("\x00", 200_000) + `{"time":"a"}` + "\n", "a new"},
		"a long record":             {`{"time":"a","x":"` + strings.Repeat("x", 200_000) + `"}` + "\n", "a new"},
	} {
		project := t.TempDir()
		path := filepath.Join(project, "log")
		write(t, path, test.log)
		check(t, Append(project, "log", record{"new"}))

		if got := strings.Join(times(t, path), " "); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
		if text, _ := os.ReadFile(path); !strings.HasSuffix("\n"+string(text), "\n"+`{"time":"new"}`+"\n") {
			t.Errorf("%s: the new record has no line of its own", name)
		}
	}
}

func TestRotationKeepsThreeOlderFilesInOrder(t *testing.T) {
	setHome(t, t.TempDir())
	project := t.TempDir()
	path := filepath.Join(project, "log")
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		check(t, Append(project, "log", record{name}))
		check(t, os.Truncate(path, maxLogSize))
	}

	if got := times(t, path); !slices.Equal(got, []string{"b", "c", "d", "e"}) {
		t.Errorf("got %q", got)
	}
}

func TestALogMustBeAFile(t *testing.T) {
	var err error
	for _, failure := range Records[record](t.TempDir()) {
		err = failure
	}
	if err == nil || !strings.Contains(err.Error(), "is not a file") {
		t.Errorf("got %v", err)
	}
}

func TestUnusableHome(t *testing.T) {
	blocked := t.TempDir()
	write(t, filepath.Join(blocked, ".sentinela"), "a file in the folder's place")

	for home, want := range map[string]string{blocked: "cannot write to " + blocked, "": "set HOME"} {
		setHome(t, home)
		project := t.TempDir()
		t.Chdir(project)

		_, lockErr := RequireLock("x", time.Second)
		failures := map[string]error{"lock": lockErr, "stored": SharedText("x").Set("x"), "check": CheckHome()}
		for what, err := range failures {
			if _, typed := errors.AsType[*HomeError](err); !typed || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", what, err, want)
			}
		}

		if err := Append(project, "~/.sentinela/logs/log", record{"a"}); err == nil {
			t.Errorf("a log in home %q was written", home)
		}
		if left, _ := os.ReadDir(project); len(left) > 0 {
			t.Errorf("%s was written to the working folder", left[0].Name())
		}
		check(t, Append(project, "log", record{"a"}))
	}
}

func TestCheckHomeLeavesNothing(t *testing.T) {
	home := setHome(t, t.TempDir())
	check(t, CheckHome())
	if left, _ := os.ReadDir(home); len(left) > 0 {
		t.Errorf("it left %s", left[0].Name())
	}
}

func TestLock(t *testing.T) {
	setHome(t, t.TempDir())
	unlock, err := Lock("x", time.Minute)
	check(t, err)
	if _, err := Lock("x", 20*time.Millisecond); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a lock that is held: got %v", err)
	}

	unlock()
	unlock, err = Lock("x", time.Minute)
	check(t, err)
	unlock()
}

func TestANoteIsNeverSeenHalfWritten(t *testing.T) {
	setHome(t, t.TempDir())
	stored := sessionText("session", "x")
	texts := []string{strings.Repeat("a", 50_000), strings.Repeat("b", 20_000)}
	check(t, stored.Set(texts[0]))

	var writers sync.WaitGroup
	for _, text := range texts {
		writers.Go(func() {
			for range 200 {
				err := stored.Set(text)
				if got := stored.Get(); err != nil || !slices.Contains(texts, got) {
					t.Errorf("read %d bytes, error %v", len(got), err)
					return
				}
			}
		})
	}
	writers.Wait()

	if files, _ := os.ReadDir(filepath.Dir(stored.path)); len(files) != 1 {
		t.Errorf("%d files are left", len(files))
	}
}

func TestANewSessionForgetsOldOnes(t *testing.T) {
	setHome(t, t.TempDir())
	for session, days := range map[string]int{"old": 31, "recent": 29} {
		stored := sessionText(session, "x")
		write(t, stored.path, "kept")
		check(t, os.Chtimes(filepath.Dir(stored.path), time.Time{}, time.Now().AddDate(0, 0, -days)))
	}

	check(t, sessionText("new", "x").Set(""))
	if old, recent := sessionText("old", "x").Get(), sessionText("recent", "x").Get(); old != "" || recent != "kept" {
		t.Errorf("old %q, recent %q", old, recent)
	}
}

func TestIgnoreChangesNoFileOfTheUsers(t *testing.T) {
	for _, test := range []struct{ existing, dir, file, want string }{
		{"", "logs", "logs/.gitignore", ownIgnoreFile + "/a\\*\n"},
		{"logs/other", "logs", "logs/.gitignore", ownIgnoreFile + "/a\\*\n"},
		{"logs/.gitignore", "logs", ".git/info/exclude", "/logs/a\\*\n"},
		{"", ".", ".git/info/exclude", "/a\\*\n"},
		{".git/info/exclude", ".", ".git/info/exclude", "mine\n/a\\*\n"},
	} {
		project := t.TempDir()
		write(t, filepath.Join(project, ".git/HEAD"), "")
		if test.existing != "" {
			write(t, filepath.Join(project, test.existing), "mine")
		}

		folder, err := OpenFolder(project, test.dir)
		check(t, err)
		check(t, errors.Join(folder.Ignore(Literal("a*")), folder.Ignore(Literal("a*")), folder.Close()))

		if got, _ := os.ReadFile(filepath.Join(project, test.file)); string(got) != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestANoteHoldsOnlyItsOwnText(t *testing.T) {
	setHome(t, t.TempDir())
	stored := SharedText("lock")
	if !stored.Equals("") || stored.Equals("x") {
		t.Error("a stored that was never set is not empty")
	}

	long := strings.Repeat("a line of the lock\n", 1000)
	check(t, stored.Set(long))
	for text, want := range map[string]bool{long: true, "": false, long[1:]: false, long + "x": false, long[:len(long)-1] + "x": false} {
		if stored.Equals(text) != want {
			t.Errorf("a text of %d bytes: want %v", len(text), want)
		}
	}
}
