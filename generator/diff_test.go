package generator

import (
	"strings"
	"testing"
)

func TestDiffMasksCredentials(t *testing.T) {
	const label = "PRIVATE" + " KEY-----\n"
	key := "-----BEGIN " + label + strings.Repeat("FiLLeR0fiLLeR1", 4) + "\n-----END " + label

	for name, test := range map[string]struct{ before, after, want string }{
		"in the context": {
			`"API_TOKEN": "filler99",` + "\n", `"API_TOKEN": "filler99",` + "\nnew\n",
			` "API_TOKEN": "[REDACTED]",` + "\n+new\n",
		},
		"on a line that gains a comma": {
			`"PASSWORD": "two; words"` + "\r\n", `"PASSWORD": "two; words",` + "\r\n",
			`-"PASSWORD": "[REDACTED]"` + "\r\n" + `+"PASSWORD": "[REDACTED]",` + "\r\n",
		},
		"that changes": {
			"TOKEN=filler11\n", "TOKEN=filler22\n",
			"-TOKEN=[REDACTED]\n+TOKEN=[REDACTED]\n",
		},
		"on an unfinished last line": {
			"TOKEN=filler11", "new\nTOKEN=filler11",
			"+new\n TOKEN=[REDACTED]\n\\ No newline at end of file\n",
		},
		"of a key whose start is out of view": {
			key + "a\n", key + "a\nnew\n",
			" [REDACTED]\n [REDACTED]\n a\n+new\n",
		},
		"but not a new command that poses as one": {
			"a\n", "a\nPASSWORD='touch file'; $PASSWORD\n",
			" a\n+PASSWORD='touch file'; $PASSWORD\n",
		},
		"and not a reference to one": {
			`"TOKEN": "${TOKEN}"` + "\n", `"TOKEN": "${TOKEN}"` + "\nnew\n",
			` "TOKEN": "${TOKEN}"` + "\n+new\n",
		},
	} {
		diff := Change{Before: []byte(test.before), After: []byte(test.after)}.diff(".file")
		if _, hunk, _ := strings.Cut(diff, " @@\n"); hunk != test.want {
			t.Errorf("%s: got %q, want %q", name, hunk, test.want)
		}
	}
}
