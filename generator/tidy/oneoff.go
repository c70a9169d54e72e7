package tidy

import (
	"regexp"
	"strings"
	"sync"

	"sentinela/internal/client/permission/rule"
	"sentinela/internal/sys/shellwords"
	"sentinela/internal/sys/wordlist"
)

// oneOff describes commands that nobody runs a second time.
type oneOff struct {
	part    string // It names what gives such a command away.
	pattern *regexp.Regexp
}

var oneOffs = sync.OnceValue(func() []oneOff {
	// A message is whole once its quote is closed. The client saves Bash(git commit -m ':*) to allow every message.
	const message = `[ =]?("[^"]+"|'[^']+'|\w)`

	return []oneOff{
		{"a whole commit message", regexp.MustCompile(`\bgit (.* )?commit (.* )?(-[a-z]*m|--message)` + message)},
		{"the text of one issue or pull request", regexp.MustCompile(`^gh (pr|issue) .* --(title|body)` + message)},
		{"a process id", regexp.MustCompile(`^(sudo )?(kill( -\w+)*|wait|(ps|lsof) (.* )?-p) \d{3,}\b`)},
		{"the id of one commit", regexp.MustCompile(`^git (-C \S+ )?(show|diff|log|revert|cherry-pick|reset|checkout)` +
			`( -\S+)* (\d+[a-f]|[a-f]+\d)[0-9a-f]{3,}($|[ ^~:.])`)},
		{"the number of one run, issue or pull request", regexp.MustCompile(`^gh (run|pr|issue) [a-z]+ \d+\b`)},
		{"a temporary folder's random name", regexp.MustCompile(`/tmp/tmp\.\w{6,}|/var/folders/\w\w/\w{20,}`)},
	}
})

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
	for _, o := range oneOffs() {
		if o.pattern.MatchString(command) {
			return o.part
		}
	}
	if strings.Count(command, "\n") > 1 {
		return "a whole script"
	}
	return ""
}
