package tidy

import (
	"strings"

	"sentinela/internal/client/permission/rule"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/wordlist"
)

// oneOff describes commands that nobody runs a second time.
type oneOff struct {
	part    string // It names what gives such a command away.
	pattern string
}

// A message is whole once its quote is closed. The client saves Bash(git commit -m ':*) to allow every message.
const message = `[ =]?("[^"]+"|'[^']+'|\w)`

var oneOffs = []oneOff{
	{"a whole commit message", `\bgit (.* )?commit (.* )?(-[a-z]*m|--message)` + message},
	{"the text of one issue or pull request", `^gh (pr|issue) .* --(title|body)` + message},
	{"a process id", `^(sudo )?(kill( -\w+)*|wait|(ps|lsof) (.* )?-p) \d{3,}\b`},
	{"the id of one commit", `^git (-C \S+ )?(show|diff|log|revert|cherry-pick|reset|checkout)` +
		`( -\S+)* (\d+[a-f]|[a-f]+\d)[0-9a-f]{3,}($|[ ^~:.])`},
	{"the number of one run, issue or pull request", `^gh (run|pr|issue) [a-z]+ \d+\b`},
	{"a temporary folder's random name", `/tmp/tmp\.\w{6,}|/var/folders/\w\w/\w{20,}`},
}

// oneOffPart names what ties a rule to a single occasion, or returns "" for a rule that may be of use again.
func oneOffPart(r rule.Rule) string {
	if r.Tool != "Bash" {
		return ""
	}
	command, _ := r.Prefix()
	command = strings.TrimSuffix(command, " *")

	first, _, _ := strings.Cut(command, " ")
	if wordlist.Has("for while until do done if then elif else fi case esac", first) {
		if _, err := shellwords.Parse(command); err != nil {
			return "a fragment of a loop or a condition"
		}
	}
	if strings.HasPrefix(command, "__NEW_LINE_") {
		return "a fragment of a script"
	}

	// A star is most likely a wildcard that someone chose, but in text of many lines it is a bullet.
	if strings.Contains(command, "*") && !strings.Contains(command, "\n") {
		return ""
	}
	for _, o := range oneOffs {
		if regex.Matches(command, o.pattern) {
			return o.part
		}
	}
	if strings.Count(command, "\n") > 1 {
		return "a whole script"
	}
	return ""
}
