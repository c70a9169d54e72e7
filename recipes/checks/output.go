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

// outputPatterns read what checkers and test runners print.
type outputPatterns struct {
	varying  *regexp.Regexp // differs between two runs of one failure: line numbers, times, addresses, temporary names
	noise    *regexp.Regexp // a line that tells of no failure: progress, a pass, a quoted line of source, a total
	total    *regexp.Regexp // a count of failures
	position *regexp.Regexp // follows a file's name
}

var compiled struct {
	sync.Once
	outputPatterns
}

func patterns() *outputPatterns {
	compiled.Do(func() {
		const total = `\b(\d+) (errors?|problems?|issues?|failed|failing|failures?)\b`
		compiled.outputPatterns = outputPatterns{
			varying: regexp.MustCompile(`\b0x[[:xdigit:]]+|(/tmp|/var/folders)/[^\s/]+|\d{4}-\d\d-\d\dT[\d:._]+Z?|` +
				`\b\d+(\.\d+)?\s?(ms|µs|s|m)?\b`),
			noise: regexp.MustCompile(strings.Join([]string{
				`^[^\pL]*$`, `^[.FEsx]+$`, `\[\s*\d+%\]$`,
				`^\s*(ok|PASS|\?|===|--- (PASS|SKIP):|# Subtest:|[✓✔√])(\s|$)`,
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

// gist is a line of output without what varies.
func gist(line string) string {
	return strings.Join(strings.Fields(patterns().varying.ReplaceAllString(line, "#")), " ")
}

// failure is how a command ended, in a form that is the same on every run until something else goes wrong.
type failure struct {
	Code  int            // 0 for a pass
	Lines map[string]int // how often each gist came
	Total int            // the largest count of failures that it printed
}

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
			f.Lines[gist(line)]++
		}
	}
	return f
}

// newSince returns the lines of a failed result that f lacks, and whether anything at all is new.
func (f failure) newSince(result proc.Result) (lines []string, isNew bool) {
	seen := map[string]int{}
	for _, line := range outputLines(result.Output) {
		if patterns().noise.MatchString(line) {
			continue
		}
		key := gist(line)
		if seen[key]++; seen[key] > f.Lines[key] {
			lines = append(lines, line)
		}
	}
	return lines, lines != nil || result.Code != f.Code || failureOf(result).Total > f.Total
}

// namesAny reports whether output mentions one of the files. Tools print paths from all sorts of folders, so a name
// counts unless the path that it ends leads elsewhere.
func namesAny(output, root string, files []string) bool {
	return slices.ContainsFunc(files, func(path string) bool {
		name := filepath.Base(path)
		if !strings.Contains(output, name) {
			return false
		}

		mention := regexp.MustCompile(`([\w./\\-]*)` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `(\W|$)`)
		return slices.ContainsFunc(mention.FindAllStringSubmatch(output, -1), func(match []string) bool {
			printed := filepath.ToSlash(filepath.Clean(strings.ReplaceAll(match[1], `\`, "/") + name))
			printed = strings.TrimLeft(strings.ReplaceAll(printed, "../", ""), "/")
			return strings.HasSuffix(filepath.ToSlash(path), "/"+printed) ||
				strings.HasSuffix(printed, "/"+paths.Shown(root, path)) && strings.HasPrefix(match[1], "/")
		})
	})
}

// fromRoot rewrites the paths that start the lines of a checker's output, from its folder to the project's.
func fromRoot(output, dir, root string) string {
	lines := outputLines(output)
	for i, line := range lines {
		line = strings.TrimPrefix(line, "vet: ")
		end := patterns().position.FindStringIndex(line)
		if end == nil || dir == root {
			continue
		}
		if path := filepath.Join(dir, line[:end[0]]); paths.IsFile(path) {
			lines[i] = paths.Shown(root, path) + line[end[0]:]
		}
	}
	return strings.Join(lines, "\n")
}

// splitDiagnostics parts a checker's messages into those that its last output lacked, and the rest.
func splitDiagnostics(output, before string) (fresh, old []string) {
	earlier := map[string]int{}
	for _, message := range diagnostics(before) {
		earlier[firstGist(message)]++
	}

	for _, message := range diagnostics(output) {
		key := firstGist(message)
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

func firstGist(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	return gist(line)
}

// diagnostics joins an indented or quoted line to the message above it. Pyright indents the messages too.
func diagnostics(output string) (messages []string) {
	for _, line := range text.Lines(output) {
		indented := line[0] == ' ' || line[0] == '\t'
		quoted := strings.Contains(line, "|") && patterns().noise.MatchString(line)
		byPyright := strings.Contains(line, " - error") || strings.Contains(line, " - warning")
		if (indented || quoted) && !byPyright && messages != nil {
			messages[len(messages)-1] += "\n" + line
		} else {
			messages = append(messages, line)
		}
	}
	return messages
}
