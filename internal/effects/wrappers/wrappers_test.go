package wrappers

import (
	"strings"
	"testing"
)

func TestUnwrap(t *testing.T) {
	const none = "(no wrapper)"

	for line, want := range map[string]string{
		"sudo -u me rm -r x":             "rm -r x",
		"timeout -s KILL 5 make test":    "make test",
		"timeout 5":                      "",
		"env -u A B=1 make":              "B=1 make",
		"nohup nice -n 5 make":           "nice -n 5 make",
		"exec -a name make":              "make",
		"xargs -n 1 rm -f":               "rm -f",
		"uv run --with rich pytest -x":   "pytest -x",
		"uv sync":                        none,
		"pnpm dlx prisma@latest migrate": "prisma migrate",
		"npx -y @scope/tool a":           "@scope/tool a",
		"npm test":                       none,
		"op run -- make":                 "make",
		"nix develop -c make":            "make",
		"direnv exec . make":             "make",
		"rtk proxy git status":           "git status",
		"rtk read a":                     none,
		"make test":                      none,
	} {
		words := strings.Fields(line)
		got := none
		if call, isWrapper := Unwrap(words[0], words[1:]); isWrapper {
			got = strings.Join(call.Command, " ")
		}
		if got != want {
			t.Errorf("%s starts %q, want %q", line, got, want)
		}
	}
}
