package entry

import (
	"strings"

	"github.com/tidwall/gjson"

	"sentinela/internal/sys/shellwords"
	"sentinela/templates"
)

// These forms are in teams' files, byte for byte: they never change.

const (
	format1NoticeStart = "[ -x ~/.sentinela/bin/sentinela ] || "
	format1GuardExec   = `; [ -x "$h" ] && exec "$h"`
)

// Format1Observer returns the command of a companion that never blocks.
func Format1Observer(companion, flags string) string {
	return templates.Fill("observer", "name", companion, "flags", flags)
}

// Format1Guard returns the command of the guard called name. Without its companion, it refuses the payloads that match
// mentions, if there are any.
func Format1Guard(companion, flags, name, mentions string) string {
	absent := "exit 0"
	if mentions != "" {
		why := name + " cannot check this call: sentinela is not installed. " +
			"Ask the user to install it and run: sentinela apply"
		absent = templates.Fill("guard-absent", "mentions", shellwords.Quote(mentions), "why", shellwords.Quote(why))
	}
	return templates.Fill("guard", "name", companion, "flags", flags, "absent", absent)
}

// Format1Notice returns the command that shows a message to a user who lacks sentinela.
func Format1Notice(message string) string {
	return templates.Fill("notice", "reply", shellwords.Quote(noticeReply(message)))
}

func parseFormat1(line string) (Command, bool) {
	if strings.HasPrefix(line, format1NoticeStart) {
		_, quoted, _ := strings.Cut(line, "printf %s '")
		reply := strings.ReplaceAll(strings.TrimSuffix(quoted, "'"), `'\''`, "'")
		return Command{Kind: Notice, Message: gjson.Get(reply, "systemMessage").Str}, true
	}

	rest, guard := strings.CutPrefix(line, "h=")
	rest, found := strings.CutPrefix(rest, Folder)
	nameEnd := strings.IndexAny(rest, " ;")
	if !found || nameEnd <= 0 {
		return Command{}, false
	}

	for _, flags := range possibleFlags(rest[nameEnd:], guard) {
		if _, areWords := shellwords.Split(flags); areWords {
			return Command{Kind: Companion, Names: []string{rest[:nameEnd]}, Guard: guard, Flags: flags}, true
		}
	}
	return Command{}, false
}

// possibleFlags returns the stretches of what follows a companion's name that may be its flags. A semicolon inside a
// value leaves a quote open, so the first that parses is the right one.
func possibleFlags(rest string, guard bool) (candidates []string) {
	const most = 20

	if !guard {
		if flags, found := strings.CutSuffix(rest, " || true"); found {
			return []string{flags}
		}
		return nil
	}

	rest, found := strings.CutPrefix(rest, format1GuardExec)
	for i := 0; found && i < len(rest) && len(candidates) < most; i++ {
		tail := rest[i:]
		if tail == "; exit 0" || strings.HasPrefix(tail, "; ! grep ") && strings.HasSuffix(tail, "exit 2; }") {
			candidates = append(candidates, rest[:i])
		}
	}
	return candidates
}
