package store

import (
	"regexp"
	"slices"
	"strings"
)

// credentials are the shapes that Redact knows. A pattern is compiled only for text that has one of its hints,
// because every hook call is a new process. What a pattern captures is kept.
var credentials = []struct{ hints, pattern string }{
	{"private", `()-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|$)`},
	{"sk- sk_ rk_ whsec_", `()\b(?:sk-[\w-]{16,}|[sr]k_(?:live|test)_\w{10,}|whsec_\w{16,})`},
	{"ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat-", `()\b(?:gh[pousr]_\w{16,}|github_pat_\w{20,}|glpat-[\w-]{16,})`},
	{"akia asia", `()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`},
	{"xox xapp- hooks.slack", `()(?:\b(?:xox[a-z]|xapp)-[\w-]{10,}|hooks\.slack\.com/services/[\w/]+)`},
	{"aiza ya29. npm_ pypi- hf_ sg.", `()\b(?:AIza[\w-]{30,}|ya29\.[\w-]{20,}|npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|hf_[A-Za-z0-9]{30,}|SG\.[\w-]{16,}\.[\w-]{16,})`},
	{"eyj", `()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`},
	{"://", `(://[^\s:/@]*:)[^\s/?]+(@)`},
	{"authorization", `(?i)(authorization["']?\s*[:=]\s*["']?(?:(?:bearer|basic|token)\s+)?)[^\s"']{6,}`},
	{"bearer", `(?i)(\bbearer\s+)[\w.~+/=-]{16,}`},
	{"curl", `((?:\s-u|--user)[ =]?["']?[^\s:"']+:)[^\s"']+`},
	{"pass _pwd secret token key", `((?:(?i:passw(?:or)?d|passphrase|db_pass|_pwd|secret(?:_key_base)?|token|(?:api|access|account|secret|private)[_-]?key)|_KEY|_PASS)` +
		`\\?["']?[ \t]*(?::=|=>|[:=])[ \t]*|aws_secret_access_key +)(?:\\?"[^"\n]+"|'[^'\n]+'|[^\s"'=]{3}[^\s"']*[^\s"'&;])`},
	{"password", `(?i)(\bpassword is:? +)\S*\d\S*`},
	{"mysql mariadb", `(\b(?:mysql|mariadb)\w* (?:-[^\n;|&]*? )?-p)\S+`},
	{"login sshpass", `(\b(?:(?:docker|podman) login|sshpass) [^\n;|&]*?\B-p +)\S+`},
	{"--pass --token --secret --api", `(--(?:password|token|secret|api-key) +)(?:"[^"\n]+"|'[^'\n]+'|[^\s-]\S{4,})`},
}

// Redact hides the common shapes of credentials in text.
func Redact(text string) string {
	lower := strings.ToLower(text)
	for _, shape := range credentials {
		if slices.ContainsFunc(strings.Fields(shape.hints), func(hint string) bool { return strings.Contains(lower, hint) }) {
			text = regexp.MustCompile(shape.pattern).ReplaceAllString(text, "${1}[REDACTED]${2}")
		}
	}
	return text
}
