package handlers

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sentinela/generator/edit/jsonedit"
	"sentinela/generator/manifest"
	"sentinela/internal/client/settings"
	"sentinela/internal/engine"
	"sentinela/recipes"
)

func TestMain(m *testing.M) {
	// These are defaults: the command line can give others.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500")); err != nil {
		panic(err)
	}
	m.Run()
}

func wantedFor(instances ...engine.Instance) []Handler {
	entries, _ := ForClaude(manifest.Manifest{Instances: instances}, settings.Project, nil)
	return entries
}

func ourHandlers(text string) []settings.Handler {
	return slices.DeleteFunc(settings.Handlers(settings.Root(text).Member("hooks")), func(h settings.Handler) bool {
		return !strings.Contains(h.Command(), ".sentinela/bin/")
	})
}

func drawEntries(t *rapid.T) []Handler {
	var instances []engine.Instance
	for _, recipe := range rapid.SliceOfNDistinct(rapid.SampledFrom(recipes.All()), 1, 4, rapid.ID).Draw(t, "recipes") {
		values := engine.Values{}
		for _, option := range recipe.Options() {
			if rapid.Bool().Draw(t, option.Name) {
				values[option.Name] = option.Example
			}
		}
		instances = append(instances, recipe.With(values))
	}
	return wantedFor(instances...)
}

// drawSettings returns a sound settings file in one of many layouts.
func drawSettings(t *rapid.T) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	some := func(least int, items ...string) string {
		return strings.Join(rapid.Permutation(items).Draw(t, "order")[:rapid.IntRange(least, len(items)).Draw(t, "count")], ",")
	}
	groups := func() string {
		return "[" + some(1, `{"matcher":"Bash","hooks":[{"type":"command","command":"a && b > c \u0026"}]}`, `{"hooks":[],"note":1}`) + "]"
	}
	hooks := `"hooks":{` + some(1, `"PreToolUse":`+groups(), `"Stop":`+groups(), `"Stop":`+groups(), `"Future.Event":`+groups(), `"Session\u0053tart":`+groups()) + "}"
	compact := "{" + some(1, hooks, `"z":12345678901234567890.50`, `"é \"}":["\/","\ud83d\ude00",[],{}]`, `"permissions":{"allow":["Bash(x)"]}`) + "}"
	var laidOut bytes.Buffer
	_ = json.Indent(&laidOut, []byte(compact), "", pick("  ", "    ", "\t", ""))
	text := pick(compact, laidOut.String(), laidOut.String(), strings.ReplaceAll(laidOut.String(), ",\n", " ,\n\n"), strings.ReplaceAll(compact, `":`, `" : `))
	return pick("", "\uFEFF", "\n") + strings.ReplaceAll(text+pick("", "\n", " \n\n"), "\n", pick("\n", "\r\n"))
}

func onlyInserts(before, after string) bool {
	for i := range len(before) {
		at := strings.IndexByte(after, before[i])
		if at < 0 {
			return false
		}
		after = after[at+1:]
	}
	return true
}

// checkMerged checks that text is sound, holds exactly the entries, and that merging again changes nothing.
func checkMerged(t rapid.TB, text string, entries []Handler) {
	_, faults := settings.Parse(text)
	var got, want []string
	for _, entry := range ourHandlers(text) {
		got = append(got, entry.Event.Key+entry.Command())
	}
	for _, entry := range entries {
		want = append(want, string(entry.Event)+entry.line)
	}
	slices.Sort(got)
	slices.Sort(want)
	if len(faults) > 0 || !slices.Equal(got, want) || Merge(text, entries) != text {
		t.Fatalf("faults %v, entries %q, want %q, in\n%s", faults, got, want, text)
	}
}

func TestMergeOnlyInsertsAndRemovalRestores(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original := drawSettings(t)
		text := original
		for range rapid.IntRange(1, 3).Draw(t, "applies") {
			entries := drawEntries(t)
			text = Merge(text, entries)
			checkMerged(t, text, entries)
			if !onlyInserts(original, text) {
				t.Fatalf("bytes were lost:\n%q\n%q", original, text)
			}
			if body := strings.TrimLeft(text, "\n"); strings.Contains(original, ",\r\n") && strings.Count(body, "\n") != strings.Count(body, "\r\n") {
				t.Fatalf("mixed line endings: %q", text)
			}
		}
		if restored := Merge(text, nil); restored != original {
			t.Fatalf("got\n%q\nwant\n%q", restored, original)
		}
	})
}

func TestEntriesAreRecognisedAfterReformatting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		reformat := func(text string) string {
			var indented, escaped bytes.Buffer
			_ = json.Indent(&indented, []byte(strings.TrimPrefix(text, "\uFEFF")), "", "   ")
			json.HTMLEscape(&escaped, indented.Bytes())
			return escaped.String()
		}
		original, entries := drawSettings(t), drawEntries(t)
		text := reformat(Merge(original, entries))
		checkMerged(t, text, entries)
		if restored := Merge(text, nil); restored != reformat(original) {
			t.Fatalf("got\n%s\nwant\n%s", restored, reformat(original))
		}
	})
}

func TestUsersAdditionsToOurEntriesAreKept(t *testing.T) {
	guard := recipes.Catalogue.Find("protect-files")
	text := Merge("{}", wantedFor(guard.With(nil)))
	text = strings.Replace(text, `"timeout": 10`, `"timeout": 30, "statusMessage": "Checking"`, 1)
	text = strings.Replace(text, `"hooks": [`, `"hooks": [{"type": "command", "command": "mine"},`, 1)
	entries := wantedFor(guard.With(engine.Values{"reads": {"true"}}))
	text = Merge(text, entries)
	checkMerged(t, text, entries)
	ours := ourHandlers(text)[0]
	if ours.Member("timeout").Int() != 30 || ours.Member("statusMessage").Str != "Checking" || !strings.Contains(ours.Matcher(), "Read") {
		t.Errorf("our entry, with a new option:\n%s", text)
	}
	if left := settings.Handlers(settings.Root(Merge(text, nil)).Member("hooks")); len(left) != 1 || left[0].Command() != "mine" || strings.Contains(left[0].Matcher(), "Read") {
		t.Errorf("after removal: %+v", left)
	}
}

// FuzzMerge puts the JSON editor to work on any text that apply would accept.
func FuzzMerge(f *testing.F) {
	for _, seed := range []string{"", "\uFEFF\r\n", "\r\uFEFF", "{ }", `{"hooks":null}`, `{"hooks":{"Stop":null,"Stop":[]},"hooks":{"Stop":[ ]}}`, `{"a":1,}`, "{\"a\"\n:\n[1]//\n}",
		`{"":{"hooks":1},"hooks":{"PreToolUse":[{"hooks":[]}],"":0}}`} {
		f.Add(seed)
	}
	entries := wantedFor(recipes.Catalogue.Find("push-guard").With(nil), recipes.Catalogue.Find("notify").With(nil))
	f.Fuzz(func(t *testing.T, original string) {
		root, faults := settings.Parse(original)
		for _, fault := range append(faults, settings.Faults(root)...) {
			settings.Position(original, fault.Offset)
			if !root.Exists() || fault.Code == "invalid-json" || fault.Code == "bad-shape" || fault.Fatal && !fault.Doubtful {
				return
			}
		}
		text := Merge(original, entries)
		checkMerged(t, text, entries)
		withoutHooks := func(text string) string {
			edits, _ := jsonedit.Remove(settings.Root(text), func(member settings.Node) bool { return member.Key == "hooks" })
			return jsonedit.Apply(text, edits...)
		}
		restored := Merge(text, nil)
		if checkMerged(t, restored, nil); len(root.Children()) > 0 && withoutHooks(restored) != withoutHooks(original) {
			t.Fatalf("got %q, want %q", restored, original)
		}
	})
}
