package generator

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sentinela/generator/edit/tree"
	"sentinela/generator/lockfile"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/ownership"
	"sentinela/internal/client/settings"
	"sentinela/internal/lock"
)

// drawTable draws from few keys and values, so that two tables overlap in every way.
func drawTable(t *rapid.T, depth int) *tree.Value {
	scalars := []string{`1`, `2.5e3`, `true`, `"x"`, `"it's \"é\"\n"`}
	table := tree.NewTable()
	for _, key := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c.d", "", "e = f"}), 0, 4).Draw(t, "keys") {
		var value *tree.Value
		switch kind := rapid.IntRange(0, 2).Draw(t, "kind"); {
		case kind == 0 && depth > 0:
			value = drawTable(t, depth-1)
		case kind == 1:
			items := rapid.SliceOfN(rapid.SampledFrom(append(scalars, `{"k": [{"l": 1}]}`, `[]`)), 0, 4).Draw(t, "items")
			value = tree.ParseJSON("[" + strings.Join(items, ",") + "]")
		default:
			value = tree.ParseJSON(rapid.SampledFrom(scalars).Draw(t, "scalar"))
		}
		table.Put(value.Named(key))
	}
	return table
}

func drawText(t *rapid.T, table *tree.Value) string {
	text := table.With([]string{"theirs"}, tree.NewString("")).JSON()
	var indented bytes.Buffer
	_ = json.Indent(&indented, []byte(text), "", rapid.SampledFrom([]string{"  ", "\t"}).Draw(t, "indent"))

	spaced := strings.NewReplacer("[]", "[\n]", "{}", "{ }").Replace(indented.String())
	layouts := []string{text, indented.String() + "\n", spaced, strings.ReplaceAll(spaced, "\n", "\r\n")}
	return rapid.SampledFrom(layouts).Draw(t, "layout")
}

// throughLock returns a ledger as another machine would read it.
func throughLock(t *rapid.T, ledger ownership.Ledger) (ownership.Ledger, string) {
	joined := layers.Join(layers.Stack{Layers: []*layers.Layer{{}}}, nil)
	text := lockfile.Encode(joined, ledger).String()
	file, err := lock.Parse(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return lockfile.Decode(file).Ledger, text
}

func TestAnySeriesOfManifestsGivesTheFileBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original := drawText(t, drawTable(t, 2))
		text := original
		var ledger ownership.Ledger

		for range rapid.IntRange(1, 4).Draw(t, "applies") {
			wanted := drawTable(t, 2)
			var locked string
			text, ledger = ownership.Reconcile(text, wanted, ledger)
			ledger, locked = throughLock(t, ledger)

			root, faults := settings.Parse(text)
			if file := tree.FromNode(root); len(faults) > 0 || !tree.Equal(tree.Merge(file, wanted), file) {
				t.Fatalf("%s is not in\n%s", wanted.JSON(), text)
			}
			again, sameLedger := ownership.Reconcile(text, wanted, ledger)
			if _, lockedAgain := throughLock(t, sameLedger); again != text || lockedAgain != locked {
				t.Fatalf("drift:\n%s\n%s\n%s\n%s", text, again, locked, lockedAgain)
			}
		}

		if restored := ownership.Leave(text, ledger); restored != original {
			t.Fatalf("got\n%s\nwant\n%s\nfrom\n%s", restored, original, text)
		}
	})
}

func TestSettingsComeBackFromTheManifestAsTheyWentIn(t *testing.T) {
	starts := []string{
		"version = 2", "version = 2\r\n[settings] # why\r\n[recipes.todo]\r\n", "version = 2\nsettings = { z = 1 }\n",
		"version = 2\nsettings.a.a = [\n  1 # why\n]\n", "version = 2\n[[settings.b]]\nk = 1\n[settings.a.b]\n  z = 1",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom(starts).Draw(t, "start")
		parsed, _ := manifest.Parse("", text)
		want := tree.Merge(tree.NewTable(), parsed.Settings)

		editor := manifest.Edit(text)
		for _, member := range append(drawTable(t, 2).Members(), drawTable(t, 2).Members()...) {
			editor.SetSetting([]string{member.Key}, member)
			want = want.With([]string{member.Key}, member)
		}

		edited, err := editor.Text, editor.Err
		if err == nil {
			parsed, err = manifest.Parse("", edited)
		}
		if err != nil || !tree.Equal(tree.Merge(tree.NewTable(), parsed.Settings), want) {
			t.Fatalf("%v: want %s in\n%s", err, want.JSON(), edited)
		}
	})
}

func TestMain(m *testing.M) {
	// These are defaults: the command line can give others.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500")); err != nil {
		panic(err)
	}
	m.Run()
}
