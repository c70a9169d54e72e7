package checks

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/proc"
	"sentinela/internal/sys/text"
)

// outputPatterns are the expressions that read the output of checkers and test runners.
type outputPatterns struct {
	// varying matches what differs between two runs of one failure: line numbers, times, addresses, temporary names.
	varying *regexp.Regexp
	// noise matches a line that describes no failure: progress, a pass, a quoted line of source or a total.
	noise *regexp.Regexp
	// total matches a count of failures, such as "3 errors".
	total *regexp.Regexp
	// position matches the line and column after a file's name, such as ":7:" or "(7,1): ".
	position *regexp.Regexp
}

var compiled struct {
	sync.Once
	outputPatterns
}

// patterns compiles the expressions on first use, so that a hook call that reads no output does not pay for them.
func patterns() *outputPatterns {
	compiled.Do(func() {
		const total = `\b(\d+) (errors?|problems?|issues?|failed|failing|failures?)\b`
		compiled.outputPatterns = outputPatterns{
			varying: regexp.MustCompile(`\b0x[[:xdigit:]]+|(/tmp|/var/folders)/[^\s/]+|\d{4}-\d\d-\d\dT[\d:._]+Z?|` +
				`\b\d+(\.\d+)?\s?(ms|µs|s|m)?\b`),
			noise: regexp.MustCompile(strings.Join([]string{
				`^[^\pL]*$`, `^[.FEsx]+$`, `\[\s*\d+%\]$`,
				`^\s*(ok|PASS|\?|===|--- (PASS|SKIP):|# Subtest:|[✓✔√]|\((pass|skip|todo)\))(\s|$)`,
				`^\S+[._](test|spec)\.\w+:$`, `^\s*\d+ (pass|skip|todo|expect\(\) calls)$`,
				`\b(PASSED|SKIPPED)\b`, `\.\.\. ?(ok|ignored|Passed|Skipped)$`, `\b\d+ (passed|passing|skipped)\b`,
				`^\s*(Compiling|Checking|Checked|Finished|[Rr]unning|collect(ed|ing)|Ran` +
					`|Time:|Duration|duration_ms:)\s`,
				`\(node:internal/`, `^\s+type: 'test'$`,
				`^\s*>?\s*\d*\s*[|│]`,
				`^[^\pL]*(Found |Tests?:? +)?` + total,
			}, "|")),
			total:    regexp.MustCompile(total),
			position: regexp.MustCompile(`\(\d+,\d+\): |:\d+[:,]`),
		}
	})
	return &compiled.outputPatterns
}

func outputLines(output string) []string { return text.Lines(text.WithoutEscapes(output)) }

// normalize replaces what varies between runs with #. For example, "a_test.go:7: no" becomes "a_test.go:#: no".
func normalize(line string) string {
	line = strings.Join(strings.Fields(patterns().varying.ReplaceAllString(line, "#")), " ")
	// Bun and jest print a test's time only if it took long enough.
	return strings.TrimSuffix(strings.TrimSuffix(line, " [#]"), " (#)")
}

// failure is a command's result in a form that stays the same from run to run until something else goes wrong.
type failure struct {
	Code  int            // Code is the exit status, which is 0 for a pass.
	Lines map[string]int // Lines counts the occurrences of each normalized line.
	Total int            // Total is the largest count of failures that the command printed.
}

// failureOf summarizes a result. A pass gives the zero failure.
func failureOf(result proc.Result) failure {
	if !result.Failed() {
		return failure{}
	}

	f := failure{Code: result.Code, Lines: map[string]int{}}
	for _, line := range outputLines(result.Output) {
		for _, match := range patterns().total.FindAllStringSubmatch(line, -1) {
			count, _ := strconv.Atoi(match[1])
			f.Total = max(f.Total, count)
		}
		if !patterns().noise.MatchString(line) {
			f.Lines[normalize(line)]++
		}
	}
	return f
}

// newIn returns the lines of a failed result that f lacks, and whether anything at all is new. Another exit status or a
// higher count of failures is new even without a new line.
func (f failure) newIn(result proc.Result) (lines []string, isNew bool) {
	seen := map[string]int{}
	for _, line := range outputLines(result.Output) {
		if patterns().noise.MatchString(line) {
			continue
		}
		key := normalize(line)
		if seen[key]++; seen[key] > f.Lines[key] {
			lines = append(lines, line)
		}
	}
	return lines, lines != nil || result.Code != f.Code || failureOf(result).Total > f.Total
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

		asPath := regexp.MustCompile(`([\w./\\-]*)` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `(\W|$)`)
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
		end := patterns().position.FindStringIndex(line)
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
	earlier := map[string]int{}
	for _, message := range diagnostics(before) {
		earlier[messageKey(message)]++
	}

	for _, message := range diagnostics(output) {
		key := messageKey(message)
		switch {
		case before != "" && patterns().total.MatchString(message) && patterns().noise.MatchString(message):
		case earlier[key] > 0:
			earlier[key]--
			old = append(old, message)
		default:
			fresh = append(fresh, message)
		}
	}
	return fresh, old
}

// messageKey identifies a message by its normalized first line.
func messageKey(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	return normalize(line)
}

// diagnostics splits a checker's output into messages. An indented line or a quoted line of source continues the
// message above it, except that pyright indents the messages themselves.
func diagnostics(output string) (messages []string) {
	for _, line := range text.Lines(output) {
		indented := line[0] == ' ' || line[0] == '\t'
		quoted := strings.Contains(line, "|") && patterns().noise.MatchString(line)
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
