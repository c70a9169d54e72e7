package main

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// writer is a command that changes several files, and what it starts from.
type writer struct {
	command string
	setUp   func(*world)
	// again is a command that ends in the same files, whether it is the first to run or comes after.
	again string
}

func writers() map[string]writer {
	const managed = "[recipes.push-guard]\n[settings]\nmodel = 'sonnet'\npermissions.deny = ['Read(./.env)']\n"
	return map[string]writer{
		"apply":   {command: "apply --recipe push-guard --set settings.model=sonnet", setUp: func(*world) {}},
		"remove":  {command: "remove --all", setUp: func(w *world) { w.apply(managed) }},
		"migrate": {command: "migrate", setUp: (*world).withFormat1Sample},
		"import":  {command: "import", setUp: func(*world) {}},
		"update":  {command: "update", setUp: (*world).withMovedSource},
		"undo":    {command: "undo", again: "undo 2>&1 || true", setUp: func(w *world) { w.apply(managed) }},
	}
}

// withMovedSource applies a manifest that extends a git source, which then gains a recipe and a setting.
func (w *world) withMovedSource() {
	w.write("../policy/team.toml", "version = 2\n[recipes.todo]\n")
	w.sh("cd ../policy; git init -qb main; git add .; git commit -qm one")
	w.apply(fmt.Sprintf("extends = [{ git = %s, ref = 'main', path = 'team.toml' }]", quote("file://"+w.path("../policy"))))

	w.write("../policy/team.toml", "version = 2\n[recipes.push-guard]\n[settings]\nmodel = 'sonnet'\n")
	w.sh("cd ../policy; git commit -qam two")
}

// files returns the manifest, the lock and the settings.
func (w *world) files() [3]string {
	return [3]string{w.read(manifestFile), w.read(lockFile), w.read(settingsFile)}
}

// prepare returns the files before and after the command, and a function that goes back to before it.
func (c writer) prepare(w *world) (before, after [3]string, reset func()) {
	w.write(settingsFile, usersOwn)
	w.sh("sentinela apply --scope user --recipe todo") // so that the hook program is in place
	c.setUp(w)
	before = w.files()
	w.sh("mkdir ../saved; cp -a .claude ~/.sentinela/backups ~/.sentinela/notes ../saved")
	reset = func() {
		w.sh("rm -rf .claude ~/.sentinela/backups ~/.sentinela/notes; cp -a ../saved/.claude .; cp -a ../saved/* ~/.sentinela")
	}

	w.sh("sentinela " + c.command)
	after = w.files()
	reset()
	return before, after, reset
}

func TestKillAtAnyStep(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	for _, name := range byEffort([]string{"remove"}, slices.Sorted(maps.Keys(writers()))) {
		c := writers()[name]
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			before, after, reset := c.prepare(w)

			halfWritten := 0
			for step, killed := 1, true; killed; step++ {
				var err error
				killed, err = killAtWrite(w.command(filepath.Join(binDir, "sentinela"), strings.Fields(c.command)...), step)
				w.check(err)

				left := w.files()
				for i := range left {
					equal(t, fmt.Sprint("a whole file, after step ", step), left[i] == before[i] || left[i] == after[i], true)
				}
				if left != before && left != after {
					halfWritten++
					w.has(w.try("sentinela diff --exit-code").err, "was cut short", "sentinela apply")
					w.has(w.try("sentinela doctor").out, "error drift", "was cut short")
				}

				leftovers := w.sh("sentinela " + cmp.Or(c.again, c.command) + " >/dev/null; find . -name '*.sentinela-*'")
				equal(t, fmt.Sprint("the next run, after step ", step), w.files(), after)
				equal(t, "left behind", strings.Contains(leftovers, ".sentinela-"), false)
				reset()
			}
			equal(t, "a kill came between two files", halfWritten > 0, true)
		})
	}
}

func TestKillWhileTheHookGoesIn(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	w := newWorld(t)

	for step := 1; !w.exists(settingsFile); step += byEffort(17, 3) {
		w.sh("rm -rf .claude ~/.sentinela")
		_, err := killAtWrite(w.command(filepath.Join(binDir, "sentinela"), "apply", "--recipe", "push-guard"), step)
		w.check(err)
		w.sh("sentinela apply --scope user --recipe push-guard; sentinela doctor --scope user")
	}
}

func TestWritersAtOnce(t *testing.T) {
	for name, c := range writers() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			_, after, _ := c.prepare(w)

			var runs sync.WaitGroup
			for range 6 {
				runs.Go(func() {
					if r := w.try("sentinela " + cmp.Or(c.again, c.command)); r.code != 0 {
						t.Errorf("%+v", r)
					}
				})
			}
			runs.Wait()
			equal(t, "the files", w.files(), after)
		})
	}
}

// A file that is mounted by itself, as containers have them, cannot be replaced by a rename.
func TestAFileThatCannotBeReplaced(t *testing.T) {
	linuxOnly(t)
	for name, c := range writers() {
		if name == "import" { // it leaves the settings alone
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			before, after, _ := c.prepare(w)

			r := w.withOwnMounts("", "mount --bind "+settingsFile+" "+settingsFile+"; sentinela "+c.command)
			w.has(r.err, "cannot replace .claude/settings.json", "mount its folder", "Nothing was written")
			equal(t, "the files", w.files(), before)
			equal(t, "left behind", w.sh("find . -name '*.sentinela-*'"), "")

			w.sh("sentinela " + c.command)
			equal(t, "once it can be", w.files(), after)
		})
	}
}
