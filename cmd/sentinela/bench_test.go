package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// bench times command lines against the floor: an empty Go program, started the same way.
type bench struct {
	*world
	b *testing.B
}

func newBench(b *testing.B) bench {
	w := newWorld(b)
	w.write("../floor.go", "package main\n\nfunc main() {}\n")
	w.check(build(w.path("../home/floor"), w.path("../floor.go")))
	w.withRemote()
	w.sh("git switch -qc topic; git push -qu origin topic main")
	w.write("src/a.js", "")
	w.apply(threeGuards + teamRules(50))
	return bench{w, b}
}

const threeGuards = "[recipes.push-guard]\n[recipes.protect-files]\n[recipes.config-guard]\n"

// teamRules returns rules of which none matches the commands that are timed. One in five is about a path.
func teamRules(count int) string {
	var manifest strings.Builder
	for i := range count {
		condition := fmt.Sprintf("commands = ['tool%d run', 'npm publish']", i)
		if i%5 == 0 {
			condition = fmt.Sprintf("paths = ['generated%d/']", i)
		}
		fmt.Fprintf(&manifest, "[rules.rule-%d]\n%s\ndeny = 'Ask the platform team before you do this.'\n", i, condition)
	}
	return manifest.String()
}

// expressionRules returns rules with regular expressions, on each kind of call in turn. None matches either.
func expressionRules(count int) string {
	conditions := []string{
		"paths = ['src/**/*.js']\ncontent = '\\bforbidden%d\\('",
		"matcher = 'Bash'\ninput.command = '(?i)drop\\s+table\\s+t%d'",
		"matcher = 'WebFetch'\ninput.url = '^https?://host%d\\.'",
		"prompt = '(?i)deploy\\s+service%d'",
	}

	var manifest strings.Builder
	for i := range count {
		condition := fmt.Sprintf(conditions[i%len(conditions)], i)
		fmt.Fprintf(&manifest, "[rules.expression-%d]\n%s\ndeny = 'Ask the platform team.'\n", i, condition)
	}
	return manifest.String()
}

// commitFiles fills src, a hundred files to a folder, and leaves the repository packed and its index fresh.
func (w *world) commitFiles(count int) {
	w.sh(fmt.Sprintf(`git config gc.auto 0 # which would go on in the background
		for d in $(seq %d); do mkdir -p src/$d; seq -f "$d %%g" 100 | split -l1 - src/$d/; done
		git add . && git commit -qm files && git gc -q && sleep 1 && git status --short`, count/100))
}

// shellCall times all that the client starts before a shell command, which is one entry.
func (w bench) shellCall(name, command, want string) {
	equal(w, "entries", gjson.Get(w.read(settingsFile), "hooks.PreToolUse.#.hooks|@flatten|#").Int(), 1)
	w.measure(name, w.commandLine("PreToolUse", "push-guard"), w.payload("PreToolUse", bash(command)), want)
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

// measure alternates the floor and the command line, whose output must hold want. If given, before runs untimed ahead
// of each round.
func (w bench) measure(name, commandLine, payload, want string, before ...func()) {
	w.b.Run(name, func(b *testing.B) {
		w := w.in(b)
		w.write("../payload", payload)
		var times [2][]time.Duration
		start := func(line string) *exec.Cmd {
			cmd := w.command("/bin/sh", "-c", "exec <../payload; "+line)
			cmd.Env = append([]string{"CLAUDE_PROJECT_DIR=" + w.project}, cmd.Env...)
			return cmd
		}
		for b.Loop() {
			for _, prepare := range before {
				prepare()
			}
			for i, line := range []string{"exec ~/floor", commandLine} {
				cmd, began := start(line), time.Now()
				out, err := cmd.Output()
				times[i] = append(times[i], time.Since(began))
				if err != nil || i == 1 && (!strings.Contains(string(out), want) || want == "" && len(out) > 0) {
					b.Fatalf("%v: %.500s", err, out)
				}
			}
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(times[0]), "floor-ms")
		b.ReportMetric(median(times[1]), "ms")
		b.ReportMetric(median(times[1])/median(times[0]), "x-floor")
		if megabytes, err := peakMemory(start(commandLine)); err == nil {
			b.ReportMetric(megabytes, "MB")
		}
	})
}

const ordinary = "cd src && npm run build 2>&1 | tail -20"

func BenchmarkCall(b *testing.B) {
	w := newBench(b)
	w.shellCall("ordinary", ordinary, "")
	w.shellCall("redirect", "npm test > test.log 2>&1", "")
	w.shellCall("commit", `git add -A && git commit -m "Explain the push"`, "")
	w.shellCall("push", "git push", "")
	w.shellCall("push-denied", "git push origin HEAD:main", "protected branch")
	w.measure("edit", w.commandLine("PreToolUse", "push-guard"), w.payload("PreToolUse", w.edit("src/a.js")), "")

	w.apply(threeGuards + "[recipes.work-guard]\n" + teamRules(30) + expressionRules(20))
	w.shellCall("four-guards/ordinary", ordinary, "")
	w.shellCall("four-guards/push", "git push", "")
	w.measure("four-guards/edit", w.commandLine("PreToolUse", "push-guard"), w.payload("PreToolUse", w.edit("src/a.js")), "")

	for _, rules := range []int{0, 500, 5000} {
		w.apply(threeGuards + teamRules(rules))
		w.shellCall(fmt.Sprint("rules/", rules), ordinary, "")
	}
}

func BenchmarkGrowth(b *testing.B) {
	w := newBench(b)
	for _, kilobytes := range []int{10, 100, 1000} {
		body := strings.Repeat("git push origin main; $x\n", kilobytes*40)
		w.shellCall(fmt.Sprintf("heredoc/%dkB", kilobytes), "cat > notes <<'EOF'\n"+body+"EOF", "")
	}
	for _, commands := range []int{10, 100, 1000} {
		w.shellCall(fmt.Sprint("commands/", commands), strings.Repeat(ordinary+"; cd ..\n", commands), "")
		w.shellCall(fmt.Sprint("pipes/", commands), strings.Repeat("npm ls | sort | grep x | head -1\n", commands), "")
	}

	w.sh(`git rev-parse HEAD | awk '{ for (i = 0; i < 5000; i++) print "create refs/heads/b" i, $1 }' | git update-ref --stdin`)
	w.shellCall("5000-loose-branches", "git push origin topic", "")
	w.sh("git pack-refs --all")
	w.shellCall("5000-packed-branches", "git push origin topic", "")
}

func BenchmarkOtherGuards(b *testing.B) {
	modules := needs(b, "NODE_TOOLS")
	node, err := exec.LookPath("node")
	w := newBench(b)
	w.check(err)
	w.write("../hook.py", `import json, re, sys
if re.search(r"git\s+push.*\b(main|master)\b", json.load(sys.stdin)["tool_input"]["command"]):
    sys.exit(2)
`)
	payload := w.payload("PreToolUse", bash(ordinary))
	w.measure("python", "exec python3 ../hook.py", payload, "")
	w.measure("cc-safety-net", "exec '"+node+"' '"+modules+"/.bin/cc-safety-net' hook --coding-cli", payload, "")
}

func BenchmarkApply(b *testing.B) {
	w := newBench(b)
	for _, permissions := range []int{100, 1000, 10_000} {
		settings := "{\n  \"permissions\": {\n    \"allow\": [\n" + strings.Repeat("      \"Bash(npm run some-script:*)\",\n", permissions) + "      \"Read\"\n    ]\n  }\n}\n"
		w.measure(fmt.Sprint("permissions/", permissions), "exec sentinela apply --recipe notify", "", "+", func() { w.write(settingsFile, settings, manifestFile, "version = 2") })
	}
	for _, rules := range []int{10, 100, 1000} {
		reset := func() { w.write(settingsFile, "{}", lockFile, "", manifestFile, "version = 2\n"+teamRules(rules)) }
		w.measure(fmt.Sprint("rules/", rules), "exec sentinela apply", "", "+", reset)
	}
}
