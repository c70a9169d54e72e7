package main

import (
	"fmt"
	"os"
	"strings"
)

const (
	pushToMain   = "git push origin main"
	pushSeen     = "protected branch"
	pastTheLimit = "past the size limits"
)

// runCapped starts the entry of an event under the caps. It returns the reason given, and any crash.
func (w *world) runCapped(event, payload string) string {
	r := w.start(caps+w.commandLine(event, "bin/hook"), payload)
	return parseAnswer(r.out).reason + r.err
}

func (w *world) guardCapped(command string) string {
	return w.runCapped("PreToolUse", w.payload("PreToolUse", bash(command)))
}

func inputLimit(w *world) {
	w.apply("[recipes.push-guard]")
	w.has(w.guardCapped(strings.Repeat("x", 32<<20)), "over the limit of 32 MiB")
}

func commandLimits(w *world) {
	w.apply("[recipes.push-guard]\n[recipes.protect-files]")
	fill := func(unit string, mebibytes float64) string {
		return strings.Repeat(unit, int(mebibytes*(1<<20))/len(unit))
	}
	heredoc := func(mebibytes float64) string {
		return "cat > file <<'EOF'\n" + fill("a = f(b, $c);\n", mebibytes) + "EOF"
	}

	for name, test := range map[string]struct{ command, want string }{
		"a here-document":     {heredoc(3.9), pushSeen},
		"a longer one":        {heredoc(4.1), pastTheLimit},
		"words":               {"echo " + strings.Repeat("x ", 90_000), pushSeen},
		"more words":          {"echo " + strings.Repeat("x ", 110_000), pastTheLimit},
		"statements":          {fill(":;", 3.9), pastTheLimit},
		"a nested script":     {"sh -c '" + fill("x ", 3.9) + "'", pastTheLimit},
		"files":               {"rm " + fill("x ", 0.5), pastTheLimit},
		"a chain":             {":" + strings.Repeat("&&:", 4900), pushSeen},
		"a longer chain":      {":" + strings.Repeat("&&:", 5100), pastTheLimit},
		"brackets":            {strings.Repeat("$(", 100_000), pastTheLimit},
		"steps":               {"for a in {1..999}; do for b in {1..999}; do :; done; done", pastTheLimit},
		"a doubling value":    {"a=x; for n in {1..99}; do a=$a$a; done; echo $a", "cannot"},
		"redirections":        {"make" + numbered(" >f%d", 20_000), pushSeen},
		"shared redirections": {"{ " + strings.Repeat("make; ", 5000) + "}" + numbered(" <f%d", 5000), pastTheLimit},
	} {
		w.has(name+": "+w.guardCapped(test.command+"\n"+pushToMain), test.want)
	}
}

func nestingLimit(w *world) {
	w.apply("[recipes.push-guard]")
	for i := range 40 {
		w.write(fmt.Sprint("s", i), fmt.Sprint("sh s", i+1))
	}
	w.has(w.guardCapped("sh s0"), "limit of 32")
}

func scriptLimits(w *world) {
	w.apply("[recipes.push-guard]")
	for command, size := range map[string]int{"sh ../script": 256 << 10, ". ../script": 32 << 10} {
		w.write("../script", padded(size, pushToMain))
		w.has(w.guardCapped(command), pushSeen)

		w.write("../script", padded(size+1, pushToMain))
		equal(w, command+" past the limit", w.guardCapped(command), "")
	}
}

func loopLimit(w *world) {
	w.apply("[recipes.push-guard]")
	const loop = "for b in {1..%d} main; do :; done; git push origin $b"

	w.has(w.guardCapped(fmt.Sprintf(loop, 1999)), `protected branch "main"`)
	w.has(w.guardCapped(fmt.Sprintf(loop, 2000)), "cannot")
}

// searchLimits reaches one folder of 1,000 files many times, which is quicker than making them all.
func searchLimits(w *world) {
	w.sh("mkdir files links; seq 1000 | split -l1 - files/; git add .; git commit -qm files")
	for i := range 510 {
		w.check(os.Symlink("../files", w.path(fmt.Sprint("links/", i))))
	}

	w.apply("[recipes.protect-files]")
	w.has(w.guardCapped("rm links/*/*.orig"), "too many")
}
