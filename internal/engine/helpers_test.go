package engine_test

import (
	"fmt"
	"regexp"
	"testing"

	"sentinela/internal/client/hook"
	"sentinela/internal/effects/shell"
	"sentinela/internal/engine"
	"sentinela/internal/engine/enginetest"
	"sentinela/internal/sys/scratch"
)

func TestFirstTime(t *testing.T) {
	call := enginetest.Bash(t, scratch.New(t).Path("."), "ls")

	call.Probe = true
	scratch.Equal(t, "in a probe", call.FirstTime("a"), true)
	call.Probe = false
	scratch.Equal(t, "after a probe", call.FirstTime("a"), true)
	scratch.Equal(t, "again", call.FirstTime("a"), false)
	scratch.Equal(t, "another key", call.FirstTime("b"), true)
	call.Session = "another"
	scratch.Equal(t, "another session", call.FirstTime("a"), true)
}

func TestMayRetry(t *testing.T) {
	pass := &engine.Pass{
		Call:  enginetest.Call(t, scratch.New(t).Path("."), hook.Stop),
		Check: says(engine.Hook{}, hook.Reply{}),
	}

	for i, step := range []struct{ sentBack, reset, want bool }{
		{want: true},
		{sentBack: true, want: true},
		{sentBack: true, want: false},
		{want: true}, // A new turn starts the count again.
		{sentBack: true, want: true},
		{sentBack: true, reset: true, want: true},
	} {
		pass.StopHookActive = step.sentBack
		if step.reset {
			scratch.Equal(t, "reset", pass.ResetRetries(), nil)
		}
		if got, err := pass.MayRetry(2); got != step.want || err != nil {
			t.Errorf("step %d: got %v, %v", i, got, err)
		}
	}
}

func TestNumberOptions(t *testing.T) {
	option := engine.Option{Kind: engine.Number, Min: 1}
	for value, want := range map[string]bool{
		"1": true, "86400": true, "0": false, "86401": false, "07": false, "+7": false, "x": false,
	} {
		scratch.Equal(t, value, option.Check(value) == nil, want)
	}
}

func TestKeywords(t *testing.T) {
	for pattern, want := range map[string]string{
		"*.pem": "[.pem]", "keys/id_rsa-2": "[id_rsa-2]", "*.{js,ts}": "[js ts]", "!a": "[]", "añejo": "[ejo]",
	} {
		scratch.Equal(t, pattern, fmt.Sprint(engine.Keywords([]string{pattern})), want)
	}
}

func TestFallbackPatternForAPath(t *testing.T) {
	expressions := engine.PathExpressions([]string{".env"})
	pattern := regexp.MustCompile(engine.PayloadPattern(engine.FileTools, expressions...))

	for payload, want := range map[string]bool{
		`{"command":"cat .env"}`:                            true,
		`{"file_path":"/p/.env"}`:                           true,
		`{"command":"*** Begin Patch\n*** Add File: .env"}`: true,
		`{"command":"*** Begin Patch\n+see .env"}`:          false,
		`{"command":"grep process.env"}`:                    false,
	} {
		scratch.Equal(t, payload, pattern.MatchString(payload), want)
	}
}

func TestMayBeBranch(t *testing.T) {
	for _, c := range []struct {
		pattern, branch string
		want            bool
	}{
		{"refs/heads/main", "main", true},
		{"release/*", "release/1/fix", true},
		{"release/*", "release/" + shell.Unknown, true},
		{"main", "release/" + shell.Unknown, false},
	} {
		scratch.Equal(t, c.pattern+" "+c.branch, engine.MayBeBranch(c.pattern, c.branch), c.want)
	}
}
