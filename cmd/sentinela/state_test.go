package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestLastRecordOfALargeLog(t *testing.T) {
	linuxOnly(t)
	t.Parallel()
	w := newWorld(t)
	record := func(command string) string {
		return fmt.Sprintf(`{"time":"2026-01-01T00:00:00Z","tool":"Bash","command":%q,"exit_code":0}`+"\n", command)
	}
	w.write("part", strings.Repeat(record("ls"), 20_000)+strings.Repeat(record(strings.Repeat("x", 8000)), 2000))
	w.write("last", record("the last one"))
	w.sh("mkdir -p .claude/logs; cat part part part part last > .claude/logs/actions.jsonl") // over 64 MiB

	var out strings.Builder
	cmd := w.command(filepath.Join(binDir, "sentinela"), "log", "--actions", "-n", "1")
	cmd.Stdout = &out
	megabytes, err := peakMemory(cmd)
	w.check(err)

	t.Logf("%.0f MB", megabytes)
	w.has(out.String(), "the last one", "!xxx")
	equal(t, "under 60 MB", megabytes > 1 && megabytes < 60, true)
}
