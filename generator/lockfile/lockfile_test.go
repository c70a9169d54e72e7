package lockfile

import (
	"maps"
	"testing"

	"sentinela/generator/edit/tree"
	"sentinela/internal/lock"
)

const sample = `version = 2
requires = "0.2.0"

[recipes.push-guard]
branches = "main"

[rules.a from preset:safe]
commands = "npm publish"
deny = "No."

[apply]
extends = "preset:safe"
extends = {"git": "../policy", "ref": "v1"}
off = "settings.env.A"
inherited = "requires"

[settings.env]
added CI = "1"
imported "a.b" = {}

[settings.permissions.deny from preset:safe]
found = "Read(.env)"
found = "Read(.env)"

[replaced]
was env.CI = "0"
was-text . = "{}\n"

[end]
`

// FuzzDecode checks that a damaged lock is read without a panic, and that what it says is ours survives being
// rewritten.
func FuzzDecode(f *testing.F) {
	f.Add(sample)
	f.Add("<<<<<<< ours\n" + sample + "=======\n[settings]\nadded model = 1\n>>>>>>> theirs\n")

	f.Fuzz(func(t *testing.T, text string) {
		sides := lock.Salvage(text)
		Decode(sides[0]).Union(Decode(sides[len(sides)-1]))

		file, err := lock.Parse(text)
		if err != nil {
			return
		}
		ledger := Decode(file).Ledger
		again := Decode(lock.Salvage(lock.File{Sections: ledgerSections(ledger)}.String())[0]).Ledger
		if len(again.Records) != len(ledger.Records) || !maps.Equal(again.Replaced, ledger.Replaced) {
			t.Fatalf("%+v came back as %+v", ledger, again)
		}

		kept := map[[3]string]bool{}
		describe := func(leaf tree.Leaf, origin string) [3]string {
			return [3]string{leaf.Key, leaf.Value.Canonical(), origin}
		}
		for _, record := range again.Records {
			kept[describe(record.Leaf, string(record.Origin))] = true
		}
		for _, record := range ledger.Records {
			if !kept[describe(record.Leaf, string(record.Origin))] {
				t.Fatalf("%+v is lost", record)
			}
		}
	})
}
