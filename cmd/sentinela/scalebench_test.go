package main

import (
	"fmt"
	"strings"
	"testing"
)

// Each of these reports time and peak memory at a usual size and at ten times it. For rules, see BenchmarkCall and
// BenchmarkApply.

func BenchmarkScaleLayers(b *testing.B) {
	w := newBench(b)
	for _, layers := range []int{6, 60} {
		for i := range layers {
			name := fmt.Sprint("layer", i)
			permissions := "settings.permissions.allow = [" + numbered("'Bash("+name+" run-%d)', ", 20) + "]\n"
			w.write(".claude/"+name, permissions+strings.ReplaceAll(teamRules(5), "rule-", name+"-"))
		}

		manifest := "version = 2\nextends = [" + numbered("'layer%d', ", layers) + "]"
		reset := func() { w.write(settingsFile, "{}", lockFile, "", manifestFile, manifest) }
		w.measure(fmt.Sprint(layers), "exec sentinela apply", "", "+", reset)
	}
}

func BenchmarkScaleSettings(b *testing.B) {
	w := newBench(b)
	for _, count := range []int{1000, 10_000} {
		for name, settings := range map[string]string{
			"permissions": `{"permissions": {"allow": [` + numbered("\"Bash(tool-%d run *)\",\n", count) + `"Read"]}}`,
			"env":         `{"env": {` + numbered("\"KEY_%d\": \"1\",\n", count) + `"CI": "1"}}`,
		} {
			reset := func() {
				w.sh("rm -rf .claude ~/.sentinela/notes")
				w.write(settingsFile, settings)
			}
			w.measure(fmt.Sprint("import/", name, "/", count), "exec sentinela import", "", "+", reset)
		}
	}
}

func BenchmarkScaleTranscripts(b *testing.B) {
	w := newBench(b)
	result := `{"type":"user","message":{"content":"` + strings.Repeat("a line of output ", 300) + `"}}` + "\n"

	for _, calls := range []int{2000, 20_000} { // 10 and 100 MB
		var transcript strings.Builder
		for i := range calls {
			transcript.WriteString(w.shellRecord(fmt.Sprint(i), fmt.Sprint(ordinary, i)) + "\n" + result)
		}
		w.writeTranscript(transcript.String())
		w.measure(fmt.Sprint("replay/", calls), "exec sentinela replay", "", "000 tool calls")
	}
}

func BenchmarkScaleRepository(b *testing.B) {
	w := newBench(b)
	w.apply(threeGuards + "[recipes.work-guard]")

	for _, files := range []int{5000, 50_000} {
		w.commitFiles(files)
		w.shellCall(fmt.Sprint("ordinary/", files), ordinary, "")
		w.shellCall(fmt.Sprint("rm/", files), "rm -rf src", "")
		w.shellCall(fmt.Sprint("find/", files), "find . -name '*.orig' -delete", "")
	}
}

func BenchmarkScaleRedirections(b *testing.B) {
	w := newBench(b)
	for _, count := range []int{3000, 30_000} {
		w.shellCall(fmt.Sprint(count), "make"+numbered(" >f%d", count), "")
	}
}
