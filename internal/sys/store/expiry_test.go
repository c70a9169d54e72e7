package store

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func emptyHome(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	return home
}

func TestOnlyUnusedStateExpires(t *testing.T) {
	home := emptyHome(t)
	kept := map[Text]bool{
		SharedText("unused"):                          false,
		SharedText("used"):                            true,
		SharedText("of a project").About(home):        true,
		SharedText("of none").About(home + "-absent"): false,
	}
	for text := range kept {
		_ = text.Set("x")
	}
	unlock, _ := Lock("old", time.Second)
	unlock()

	files, _ := filepath.Glob(filepath.Join(home, homeName, "*", "*"))
	for _, file := range files {
		_ = os.Chtimes(file, time.Time{}, time.Now().Add(-400*day))
	}
	SharedText("used").Equals("x")
	_ = SessionValue[bool]("new", "x").Set(true)

	for text, want := range kept {
		if got := text.Get() == "x"; got != want {
			t.Errorf("%+v: kept is %v, want %v", text, got, want)
		}
	}
	if locks, _ := os.ReadDir(filepath.Join(home, homeName, locksFolder)); len(locks) > 0 {
		t.Errorf("an old lock stayed: %v", locks)
	}
}

func TestALongListOfFilesIsStoredSmall(t *testing.T) {
	emptyHome(t)
	files := map[string]int{}
	for i := range 5000 {
		files[fmt.Sprintf("/home/someone/projects/application/generated/file-%d.txt", i)] = i
	}

	value := SessionValue[map[string]int]("s", "files")
	if err := value.Set(files); err != nil || len(value.Get()) != len(files) {
		t.Fatalf("read back %d files; error %v", len(value.Get()), err)
	}
	if size := len(value.file.Get()); size > 50<<10 {
		t.Errorf("the value takes %d bytes", size)
	}
}
