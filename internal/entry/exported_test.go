package entry

import (
	"os/exec"
	"strings"
	"testing"
)

func TestPlaceTakesTheSystemsFolderFirst(t *testing.T) {
	const odd = "/it's \"$HOME\" `id` \\ ‘x’"
	script := Place{Path: odd, Managed: "acme"}.inSh()
	if strings.ContainsAny(script, "'‘’") {
		t.Errorf("a quote would end the part for sh: %s", script)
	}

	for _, c := range []struct{ system, exists, want string }{
		{"linux", "true", "/etc/claude-code/acme"},
		{"darwin", "true", "/Library/Application Support/ClaudeCode/acme"},
		{"windows", "true", "C:/Program Files/ClaudeCode/acme"},
		{"linux", "false", odd},
	} {
		// No test may make the real folders, so the script's look at them is answered for it.
		cmd := exec.Command("sh", "-c", strings.Replace(script, `[ -d "$d" ]`, c.exists, 1)+`; printf %s "$d"`)
		cmd.Env = []string{"s=" + c.system}
		if got, err := cmd.Output(); err != nil || string(got) != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
