package checks

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/text"
)

// These expressions read the output of checkers and test runners.
const (
	// varying matches what differs between two runs of one failure: line numbers, times, addresses, temporary names.
	varying = `\b0x[[:xdigit:]]+|(/tmp|/var/folders)/[^\s/]+|\d{4}-\d\d-\d\dT[\d:._]+Z?|` +
		`\b\d+(\.\d+)?\s?(ms|µs|s|m)?\b`
	// noise matches a line that describes no failure: progress, a pass, a quoted line of source or a total.
	noise = `^[^\pL]*$|^[.FEsx]+$|\[\s*\d+%\]$` +
		`|^\s*(ok|PASS|\?|===|--- (PASS|SKIP):|# Subtest:|[✓✔√]|\((pass|skip|todo)\))(\s|$)` +
		`|^\S+[._](test|spec)\.\w+:$|^\s*\d+ (pass|skip|todo|expect\(\) calls)$` +
		`|\b(PASSED|SKIPPED)\b|\.\.\. ?(ok|ignored|Passed|Skipped)$|\b\d+ (passed|passing|skipped)\b` +
		`|^\s*(Compiling|Checking|Checked|Finished|[Rr]unning|collect(ed|ing)|Ran` +
		`|Time:|Duration|duration_ms:)\s` +
		`|\(node:internal/|^\s+type: 'test'$` +
		`|^\s*>?\s*\d*\s*[|│]` +
		`|^[^\pL]*(Found |Tests?:? +)?` + total
	// total matches a count of failures, such as "3 errors".
	total = `\b(\d+) (errors?|problems?|issues?|failed|failing|failures?)\b`
	// position matches the line and column after a file's name, such as ":7:" or "(7,1): ".
	position = `\(\d+,\d+\): |:\d+[:,]`
)

func outputLines(output string) []string { return text.Lines(text.WithoutEscapes(output)) }

// messageKey identifies a message by its first line, with # for what varies between runs. For example, "a_test.go:7:
// no" becomes "a_test.go:#: no".
func messageKey(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	line = strings.Join(strings.Fields(regex.Get(varying).ReplaceAllString(line, "#")), " ")
	// Bun and jest print a test's time only if it took long enough.
	return strings.TrimSuffix(strings.TrimSuffix(line, " [#]"), " (#)")
}

// compareMessages divides messages into those that an earlier run lacked and those that it had. Repeats count.
func compareMessages(messages, earlier []string) (fresh, old []string) {
	unmatched := map[string]int{}
	for _, message := range earlier {
		unmatched[messageKey(message)]++
	}

	for _, message := range messages {
		if key := messageKey(message); unmatched[key] > 0 {
			unmatched[key]--
			old = append(old, message)
		} else {
			fresh = append(fresh, message)
		}
	}
	return fresh, old
}

// failure is what a command's result says about its failures. A pass is the zero failure.
type failure struct {
	Code  int      // Code is the exit status.
	Lines []string // Lines is the output without its noise, and in valid UTF-8 so that storing leaves it the same.
	Total int      // Total is the largest count of failures that the command printed.
}

func failureOf(result proc.Result) failure {
	if !result.Failed() {
		return failure{}
	}

	f := failure{Code: result.Code}
	lines := outputLines(strings.ToValidUTF8(result.Output, "\uFFFD"))
	for _, match := range regex.Get(total).FindAllStringSubmatch(strings.Join(lines, "\n"), -1) {
		count, _ := strconv.Atoi(match[1])
		f.Total = max(f.Total, count)
	}
	f.Lines = slices.DeleteFunc(lines, regex.Get(noise).MatchString)
	return f
}

// newIn returns the lines of a failed result that f lacks, and whether anything at all is new. Another exit status or a
// higher count of failures is new even without a new line.
func (f failure) newIn(result proc.Result) (lines []string, isNew bool) {
	now := failureOf(result)
	lines, _ = compareMessages(now.Lines, f.Lines)
	return lines, lines != nil || now.Code != f.Code || now.Total > f.Total
}

// namesAnyFile reports whether output names one of the files. Tools print paths relative to all sorts of folders, so a
// file's name counts unless the folders before it lead elsewhere: for web/src/a.ts, "src/a.ts:1" counts and
// "api/a.ts:1" does not.
func namesAnyFile(output, root string, files []string) bool {
	return slices.ContainsFunc(files, func(path string) bool {
		name := filepath.Base(path)
		if !strings.Contains(output, name) {
			return false
		}

		asPath := regex.Get(`([\w./\\-]*)` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `(\W|$)`)
		return slices.ContainsFunc(asPath.FindAllStringSubmatch(output, -1), func(match []string) bool {
			printed := filepath.ToSlash(filepath.Clean(strings.ReplaceAll(match[1], `\`, "/") + name))
			printed = strings.TrimLeft(strings.ReplaceAll(printed, "../", ""), "/")
			return strings.HasSuffix(filepath.ToSlash(path), "/"+printed) ||
				strings.HasSuffix(printed, "/"+paths.Display(root, path)) && strings.HasPrefix(match[1], "/")
		})
	})
}

// relativeToRoot rewrites the paths that start the lines of a checker's output. The checker prints them relative to
// dir, and the model needs them relative to the project's root.
func relativeToRoot(output, dir, root string) string {
	lines := outputLines(output)
	for i, line := range lines {
		line = strings.TrimPrefix(line, "vet: ")
		end := regex.Get(position).FindStringIndex(line)
		if end == nil || dir == root {
			continue
		}
		if path := filepath.Join(dir, line[:end[0]]); paths.IsFile(path) {
			lines[i] = paths.Display(root, path) + line[end[0]:]
		}
	}
	return strings.Join(lines, "\n")
}

// splitDiagnostics divides the messages in a checker's output into those that its previous output, before, lacked and
// those that it had. After the first run, a total such as "Found 2 errors" is dropped.
func splitDiagnostics(output, before string) (fresh, old []string) {
	messages := slices.DeleteFunc(diagnostics(output), func(message string) bool {
		return before != "" && regex.Get(total).MatchString(message) && regex.Get(noise).MatchString(message)
	})
	return compareMessages(messages, diagnostics(before))
}

// diagnostics splits a checker's output into messages. An indented line or a quoted line of source continues the
// message above it, except that pyright indents the messages themselves.
func diagnostics(output string) (messages []string) {
	for _, line := range text.Lines(output) {
		indented := line[0] == ' ' || line[0] == '\t'
		quoted := strings.Contains(line, "|") && regex.Get(noise).MatchString(line)
		byPyright := strings.Contains(line, " - error") || strings.Contains(line, " - warning")
		continues := (indented || quoted) && !byPyright
		if continues && messages != nil {
			messages[len(messages)-1] += "\n" + line
		} else {
			messages = append(messages, line)
		}
	}
	return messages
}
