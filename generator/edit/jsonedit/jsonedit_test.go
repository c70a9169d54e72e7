package jsonedit

import (
	"testing"

	"sentinela/internal/client/settings"
)

func TestAppendFollowsTheLayoutAndRemoveUndoesIt(t *testing.T) {
	for text, want := range map[string]string{
		`{}`:                   "{\n  \"new\": [\n    1\n  ]\n}",
		`{"a":1}`:              `{"a":1,"new":[1]}`,
		`{ "a": 1 }`:           `{ "a": 1, "new": [1] }`,
		"{\r\n\t\"a\": 1\r\n}": "{\r\n\t\"a\": 1,\r\n\t\"new\": [\r\n\t\t1\r\n\t]\r\n}",
	} {
		root := settings.Root(text)
		got := Apply(text, LayoutOf(text, root).Append(root, Item{Key: "new", Raw: "[1]"}))
		if got != want {
			t.Errorf("appending to %q gave %q, want %q", text, got, want)
		}

		edits, emptied := Remove(settings.Root(got), func(member settings.Node) bool { return member.Key == "new" })
		if restored := Apply(got, edits...); restored != text || emptied != (text == "{}") {
			t.Errorf("removing from %q gave %q, and emptied is %v", got, restored, emptied)
		}
	}
}

func TestInStringKeepsOtherEscapes(t *testing.T) {
	const text = `{"a": "\u00e9\/old\n"}`
	got := Apply(text, InString(settings.Root(text).Member("a"), len("é/"), len("é/old"), `"&`))
	if want := `{"a": "\u00e9\/\"&\n"}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
