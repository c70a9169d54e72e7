package powershell

import (
	"strings"
	"testing"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/wordlist"
)

// commands returns what the translation of a script runs, with a bar between the words of each command.
func commands(script, dir string) (string, shell.Gaps) {
	var seen []string
	gaps := shell.Walk(ToBash(script), dir, shell.Visitor{Command: func(c *shell.Command) (shell.Status, bool) {
		if !wordlist.Has(": echo printf", c.Name) {
			seen = append(seen, strings.Join(c.Args, "|"))
		}
		return shell.Unsure, false
	}})
	return strings.ReplaceAll(strings.Join(seen, "; "), shell.Unknown, "?"), gaps
}

func TestToBash(t *testing.T) {
	t.Setenv("HOME", "/home/dev")

	for script, want := range map[string]string{
		`& git push 'a b' "c d" 2>&1`:                   "git|push|a b|c d",
		"git `\r\n status # git push\r\n<# git push #>": "git|status",
		`$B = "x"; git push $b "$($b)y" $b.Name`:        "git|push|x|xy|x?",
		"git commit -m @'\na; b\n'@":                    "git|commit|-m|\na; b",
		`try { exit } catch { git push }`:               "try; catch; git|push",
		`Remove-Item -Recurse -Force $HOME\a, ~\b`:      "rm|-r|/home/dev/a|/home/dev/b",
		`Copy-Item -Destination b -Path:a -ea Stop`:     "cp|-r|a|b",
		`Set-Content a text; ni (Join-Path a b)`:        "tee|a; tee|a/b",
		`Remove-Item a -WhatIf`:                         "",
		"echo a |\n Remove-Item":                        "xargs|-I{}|rm|-r|{}; rm|-r|a",
		`iex 'git push'`:                                "eval|git push; git|push",
	} {
		got, gaps := commands(script, t.TempDir())
		if got != want || gaps.Unparsed != nil {
			t.Errorf("%s\ngot  %q, unread %q\nwant %q", script, got, gaps.Unparsed, want)
		}
	}
}

// FuzzToBash checks that any text is translated and followed without a panic, and that a string stays one word.
func FuzzToBash(f *testing.F) {
	for _, script := range []string{
		"$a = @'", "`", "$(((", "gci * -Include a, | ri -Path: >", `"$env:`, "mv -Dest", ",",
	} {
		f.Add(script)
	}

	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, script string) {
		script = strings.NewReplacer("/", "_", `\`, "_", "..", "_", "~", "_").Replace(script) // so no glob leaves dir
		commands(script, dir)

		if script == strings.ToValidUTF8(script, "") && !strings.ContainsAny(script, "'`\x00\r") {
			words, _ := shellwords.Split(strings.TrimSuffix(ToBash("show '"+script+"'"), "\n"))
			if len(words) != 2 || words[1] != script {
				t.Errorf("%q came back as %q", script, words)
			}
		}
	})
}
