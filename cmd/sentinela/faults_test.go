package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"sentinela/recipes"
)

const (
	settingsFile = ".claude/settings.json"
	manifestFile = ".claude/sentinela.toml"
	lockFile     = ".claude/sentinela.lock"
	usersOwn     = "{\n  \"model\": \"opus\"\n}\n"
)

func TestModeLinkAndEncodingSurvive(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write("../dotfiles/claude.json", utf16(`{"note": "café"}`))
	w.sh("mkdir .claude; ln -s ../../dotfiles/claude.json .claude/settings.json; chmod 640 ../dotfiles/claude.json")
	w.has(w.sh("sentinela diff --recipe notify 2>&1"), "the file that changes is "+w.path("../dotfiles/claude.json"), "saved back as UTF-8")
	w.sh("sentinela apply --recipe notify && test -L .claude/settings.json")
	w.has(w.read("../dotfiles/claude.json"), `{"note": "café", "hooks"`)
	equal(t, "mode", w.mode("../dotfiles/claude.json"), 0o640)
	equal(t, "backups that others can read", w.sh("find ~/.sentinela/backups -perm -004 -o -perm -040"), "")
	w.sh("sentinela undo")
	equal(t, "after undo", w.read(settingsFile), utf16(`{"note": "café"}`))

	w.write(settingsFile, "\uFEFF{}")
	w.has(w.sh("sentinela apply --recipe notify 2>&1"), "byte-order mark, which is kept")
}

func TestTwentyAppliesAtOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(settingsFile, usersOwn)
	var runs sync.WaitGroup
	var wanted []string
	for i := range 20 {
		flags, mark := fmt.Sprintf("--set rules.r%d.message=hi", i), fmt.Sprintf("[rules.r%d]", i)
		if all := recipes.All(); i < len(all) {
			flags, mark = "--recipe "+all[i].Name, "[recipes."+all[i].Name+"]"
		}
		wanted = append(wanted, mark)
		runs.Go(func() { equal(t, flags, w.try("sentinela apply "+flags).code, 0) })
	}
	runs.Wait()
	w.has(w.read(lockFile), wanted...)
	w.sh("sentinela diff --exit-code && sentinela remove --all")
	equal(t, "settings", w.read(settingsFile), usersOwn)
}

// withOwnMounts runs a script that may mount what nothing else sees.
func (w *world) withOwnMounts(stdin, script string) result {
	cmd := w.command("/bin/sh", "-ec", script)
	cmd.SysProcAttr = ownMounts()

	r := finish(cmd, stdin)
	if (r.code == -1 || strings.HasPrefix(r.err, "mount:")) && os.Getenv("SENTINELA_TEST_NO_SKIP") == "" {
		w.Skip("no file system of its own: " + r.err)
	}
	return r
}

func TestFullDisk(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	for _, folder := range []string{".claude", "$HOME"} {
		w := newWorld(t)
		w.write(settingsFile, usersOwn, "original", usersOwn)
		r := w.withOwnMounts("", `full="`+folder+`"; mount -t tmpfs -o size=32m none "$full"; cp original .claude/settings.json
			! cat /dev/zero > "$full/filler" 2>/dev/null
			if sentinela apply --recipe notify; then exit 9; fi
			cmp original .claude/settings.json; rm "$full/filler"; ls -A .claude
			sentinela apply --recipe notify >/dev/null; sentinela doctor`)
		w.has(r.err, "no space left", "Nothing was written", "No faults found")
		equal(t, "left behind", r.out, "settings.json\n")
	}
}

func TestReadOnlyFolder(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	w := newWorld(t)
	w.write(settingsFile, usersOwn)
	w.sh("chmod a+rx ../.. ../../..; chmod -R a+rwX ..; chmod a-w .claude")
	apply := func() result {
		cmd := w.command("/bin/sh", "-c", "sentinela apply --recipe notify")
		cmd.SysProcAttr = unprivileged()
		return finish(cmd, "")
	}
	w.has(apply().err, "cannot write .claude/", "permission denied", "Nothing was written")
	equal(t, "settings", w.read(settingsFile), usersOwn)
	w.sh("chmod a+w .claude")
	equal(t, "the next run", apply().code, 0)
}

func TestTheHookIsReplacedUnderRunningHooks(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.apply("[recipes.push-guard]")
	command, push := w.commandLine("PreToolUse", "push-guard"), w.payload("PreToolUse", bash("git push origin main"))
	done := make(chan struct{})
	go func() {
		defer close(done)
		// A program with another time is another build, and is copied in.
		r := w.try(`cp "$(command -v sentinela)" ../build; for day in $(seq 10 29); do
			touch -t 202001${day}0000 ../build; ../build apply; test ! ~/.sentinela/bin/hook -nt ../build -a ! ~/.sentinela/bin/hook -ot ../build; done`)
		equal(t, "replacing", r.code, 0)
	}()
	for running := true; running; {
		select {
		case <-done:
			running = false
		case <-time.After(time.Millisecond):
		}
		w.has(w.start(command, push).out, "protected branch")
	}
}

func TestOlderProgramKeepsANewerHook(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.check(build(w.path("../newer"), "-ldflags=-X sentinela/internal/sys/version.Current=99.0.0", "."))
	w.sh("sentinela apply --recipe notify")
	w.has(w.sh("../newer doctor"), "not-installed: the installed hook program is older")
	w.has(w.sh("../newer apply; sentinela apply --recipe todo 2>&1"), "newer (99.0.0)")
	w.has(w.sh("~/.sentinela/bin/hook --version"), "99.0.0")
}
