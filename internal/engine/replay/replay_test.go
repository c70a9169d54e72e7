package replay_test

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strconv"
	"strings"
	"testing"
	"time"

	"sentinela/internal/engine"
	"sentinela/internal/engine/replay"
	"sentinela/internal/sys/scratch"
	"sentinela/recipes"
)

// history writes transcripts as the client does.
type history struct {
	*scratch.Project
	calls int
}

// record returns the line for one call.
func (h *history) record(cwd, day, tool, input string) string {
	h.calls++
	return fmt.Sprintf(`{"parentUuid":"p%[1]d","isSidechain":false,"message":{"id":"msg_%[1]d","type":"message",`+
		`"role":"assistant","model":"example-model","content":[{"type":"tool_use","id":"toolu_%[1]d","name":%[2]q,`+
		`"input":%[3]s}],"stop_reason":"tool_use","usage":{"input_tokens":10,"cache_creation_input_tokens":0,`+
		`"cache_read_input_tokens":0,"output_tokens":1,"service_tier":"standard"}},"type":"assistant","uuid":"u%[1]d",`+
		`"timestamp":"%[4]sT12:00:00.764Z","userType":"external","cwd":%[5]q,"sessionId":"s","gitBranch":"main"}`+"\n",
		h.calls, tool, input, day, h.Path(cwd))
}

func (h *history) bash(cwd, day, command string) string {
	return h.record(cwd, day, "Bash", fmt.Sprintf(`{"command":%q}`, command))
}

func (h *history) file(start, name string) string {
	folder := regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(h.Path(start), "-")
	return h.Path("../home/.claude/projects/" + folder + "/" + name + ".jsonl")
}

func (h *history) replay(instances []engine.Instance, since time.Time) replay.Summary {
	return replay.Run(instances, replay.Query{ConfigDir: h.Path("../home/.claude"), Project: h.Dir, Since: since})
}

func instance(t testing.TB, id string, values engine.Values) engine.Instance {
	t.Helper()

	found, err := recipes.Find(id)
	found.Values = values
	if err = cmp.Or(err, found.Validate()); err != nil {
		t.Fatal(err)
	}
	return found
}

func TestReplay(t *testing.T) {
	const old, recent, worktree = "2026-01-01", "2026-02-01", ".claude/worktrees/gone"
	token := "ghp_" + "x7Kq2LmV9aRt4ZpW1cYb8NdE5sHu3JfG6oTi"
	h := &history{Project: scratch.New(t)}

	first := h.bash(".", old, "npm install a")
	h.Write("src/a.ts", "debugger\n",
		h.file(".", "one"), "\uFEFF"+first+h.bash(".", old, "echo npm install; touch ran")+"{\"type\": \"assis\n\n7\n"+
			h.record(".", recent, "Write", `{"file_path":"src/a.ts","content":"debugger\n"}`)+
			`{"type":"user","message":{"content":[{"type":"tool_use","name":"Bash","input":{"command":"npm install"}}]}}`+"\n"+
			`{"type":"user","cut":"`+strings.Repeat("x", 9000)+"\n"+`{"type":"user","whole":"`+strings.Repeat("x", 9000)+"\"}\n"+
			`{"type":"user","image":"`+strings.Repeat("x", 5<<20)+"\"}\r\n"+
			h.bash(".", recent, "git push origin main"),
		h.file(".", "one/subagents/agent-1"), h.bash("src", recent, "TOKEN="+token+" npm -g install b"),
		h.file(".", "fork"), first+h.record(".", recent, "Bash", "{}"),
		h.file(worktree, "two"), h.record(worktree, recent, "Edit", `{"file_path":"src/b.ts","new_string":"debugger"}`),
		h.file("../project-2", "other"), h.bash("../project-2", recent, "npm install"))

	instances := []engine.Instance{
		instance(t, "push-guard", nil),
		instance(t, "rules.pnpm", engine.Values{"commands": {"npm install"}, "deny": {"no"}, "mode": {"watch"}}),
		instance(t, "rules.debugger", engine.Values{"paths": {"/src/"}, "content": {"debugger"}, "ask": {"no"}}),
		instance(t, "rules.script", engine.Values{"event": {"PostToolUse"}, "paths": {"*.ts"}, "run": {"touch ran"}}),
		instance(t, "rules.hint", engine.Values{"commands": {"touch"}, "context": {"hint"}}),
		instance(t, "rules.log", engine.Values{"commands": {"git commit"}, "changed": {"a"}, "deny": {"no"}}),
		instance(t, "action-log", nil),
	}
	const listing = "find .. -not -path '*/.git/*' -printf '%p %T@\n'"
	before := h.Sh(listing)

	all := h.replay(instances, time.Time{})
	scratch.Equal(t, "counts", fmt.Sprint(all.Sessions, all.Calls, all.Damaged, all.TooLong), "3 7 3 1")
	scratch.Equal(t, "verdicts", verdicts(all),
		"push-guard map[deny:1], pnpm map[deny:2], debugger map[ask:2], script map[run:2], hint map[context:1]")
	scratch.Equal(t, "not replayed", fmt.Sprint(all.NotReplayed), "[log action-log]")
	h.Has(fmt.Sprint(all.Recipes[1]), "true", "npm install a", "TOKEN=[REDACTED] npm -g install b", "!"+token)

	between := time.Date(2026, 1, 15, 0, 0, 0, 0, time.UTC)
	scratch.Equal(t, "since", verdicts(h.replay(instances[1:2], between)), "pnpm map[deny:1]")
	scratch.Equal(t, "the files", h.Sh(listing), before)
}

func verdicts(replayed replay.Summary) string {
	var rows []string
	for _, instance := range replayed.Recipes {
		rows = append(rows, fmt.Sprint(instance.Recipe, " ", instance.Verdicts))
	}
	return strings.Join(rows, ", ")
}

// BenchmarkReplay reads 1 GB, or with -short 50 MB, under three guards and 50 rules. No two calls are the same.
// Two in five are shell lines and one an edit; each is followed by 4 kB of output, which the client records twice.
func BenchmarkReplay(b *testing.B) {
	const fileSize = 10e6
	files := 100
	if testing.Short() {
		files = 5
	}

	h := &history{Project: scratch.New(b)}
	output := strconv.Quote(strings.Repeat("\tconst value = compute(\"input\", 42) // a line of a file or of a log\n", 60))
	result := `{"type":"user","message":{"content":[{"type":"tool_result","content":` + output + `}]},` +
		`"toolUseResult":{"stdout":` + output + "}}\n"
	calls := [][2]string{
		{"Bash", `{"command":"cd src && npm run build -- --part %d 2>&1 | tail -20"}`},
		{"Read", `{"file_path":"src/file%d.ts"}`},
		{"Bash", `{"command":"git add -A && git commit -m 'Step %d' && tool0 run --force"}`},
		{"Grep", `{"pattern":"name%d"}`},
		{"Edit", `{"file_path":"src/file%d.ts","old_string":"a = 1","new_string":"a = 2\nb = compute(a)"}`},
	}

	size := 0
	for i := range files {
		var text strings.Builder
		for text.Len() < fileSize {
			call := calls[h.calls%len(calls)]
			text.WriteString(h.record(".", "2026-01-01", call[0], fmt.Sprintf(call[1], h.calls)) + result)
		}
		h.Write(h.file(".", strconv.Itoa(i)), text.String())
		size += text.Len()
	}

	instances := []engine.Instance{instance(b, "push-guard", nil), instance(b, "protect-files", nil), instance(b, "config-guard", nil)}
	for i := range 50 {
		values := []engine.Values{
			{"commands": {fmt.Sprintf("tool%d run --force", i)}},
			{"commands": {fmt.Sprintf("git push --option%d", i)}},
			{"paths": {"*.ts"}, "content": {fmt.Sprintf(`\bforbidden%d\(`, i)}},
			{"paths": {fmt.Sprintf("generated%d/", i)}},
			{"matcher": {"WebFetch"}, "input": {fmt.Sprintf(`url=host%d\.example`, i)}},
		}[i%5]
		values["deny"] = []string{"no"}
		instances = append(instances, instance(b, fmt.Sprint("rules.r", i), values))
	}

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // the collector's work counts too
	debug.FreeOSMemory()
	held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	peak := uint64(0)
	query := replay.Query{ConfigDir: h.Path("../home/.claude"), Project: h.Dir, Progress: func(int64, int64) {
		metrics.Read(held)
		peak = max(peak, held[0].Value.Uint64()-held[1].Value.Uint64())
	}}

	b.SetBytes(int64(size))
	for b.Loop() {
		replayed := replay.Run(instances, query)
		scratch.Equal(b, "calls", replayed.Calls, h.calls)
		scratch.Equal(b, "denials", replayed.Recipes[3].Count, (h.calls+2)/len(calls))
	}
	b.ReportMetric(float64(peak)/1e6, "peak-MB")
	b.ReportMetric(float64(h.calls*b.N)/b.Elapsed().Seconds(), "calls/s")
}
