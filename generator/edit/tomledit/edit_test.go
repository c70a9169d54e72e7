package tomledit

import (
	"testing"

	"sentinela/generator/edit/tree"
)

func check(t *testing.T, cases map[string]string, edit func(*Document)) {
	t.Helper()
	for before, want := range cases {
		d := Parse("", before)
		edit(d)
		if d.Err != nil {
			t.Errorf("%q: %v", before, d.Err)
		} else if d.Text != want {
			t.Errorf("%q became %q, want %q", before, d.Text, want)
		}
	}
}

func TestAddFollowsTheLayout(t *testing.T) {
	check(t, map[string]string{
		"":                                    "\n[a]\nb = [\n  \"x\",\n]\n",
		"[a] # why":                           "[a] # why\nb = [\n  \"x\",\n]\n",
		"a.c = 1\n[z]\n":                      "a.c = 1\na.b = [\n  \"x\",\n]\n[z]\n",
		"[a.c]\n":                             "[a.c]\n\n[a]\nb = [\n  \"x\",\n]\n",
		"a.b = ['w'] # why":                   "a.b = ['w', \"x\"] # why",
		"a.b = ['w',]":                        "a.b = ['w', \"x\"]",
		"a.b = [\r\n\t'w' # ],\r\n]":          "a.b = [\r\n\t'w', # ],\r\n\t\"x\",\r\n]",
		"a.b = [\n 'w',\n # 1\n # 2\n]\n":     "a.b = [\n 'w',\n # 1\n # 2\n \"x\",\n]\n",
		"a = { b = [ # why\n'w'], c = 0x10 }": "# why\na = { b = [\"w\", \"x\"], c = 16 }",
	}, func(d *Document) { d.Add([]string{"a"}, tree.ParseJSON(`{"b": ["x"]}`), Expanded) })
}

func TestAddToAListOfTables(t *testing.T) {
	check(t, map[string]string{
		"[[a]]\nk = 1\n[z]\n": "[[a]]\nk = 1\n[z]\n\n[[a]]\nk = 2\n\n[[a.b]]\n",
		"a = [{ k = 1 }]":     "a = [{ k = 1 }, { b = [{}], k = 2 }]",
	}, func(d *Document) {
		d.Add([]string{"a"}, tree.ParseJSON(`[{"b": [{}], "k": 2}]`), Expanded)
	})
}

func TestDeleteItems(t *testing.T) {
	check(t, map[string]string{
		"a = [\n  'w', # stays\n  'x', # goes\n]\n": "a = [\n  'w', # stays\n]\n",
		"a = ['x', 'y']":            "a = [\"y\"]",
		"# stays\na = ['x']\nb = 1": "# stays\nb = 1",
		"a = ['y']":                 "a = ['y']",
	}, func(d *Document) {
		d.DeleteItems([]string{"a"}, func(item *tree.Value) bool { return item.Text == "x" }, Compact)
	})
}
