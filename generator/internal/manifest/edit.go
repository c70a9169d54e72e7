package manifest

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"

	"sentinela/generator/internal/jsonedit"
	"sentinela/recipes"
)

func tablePath(use recipes.Use) []string {
	if use.IsRule() {
		return []string{"rules", use.Name}
	}
	return []string{"recipes", use.Name}
}

var errInline = errors.New("sentinela cannot make this change inside an inline table; write it as [recipes.NAME] or [rules.NAME]")

// Set makes the manifest hold the use and its values. Options that the use does not give stay as they are,
// and one that it gives as nil is taken out.
func Set(text string, use recipes.Use) (string, error) {
	table := tablePath(use)
	entries, err := scan(text)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.under(table) }) {
		if i := slices.IndexFunc(entries, func(e entry) bool { return slices.Equal(e.path, table[:1]) }); i >= 0 && entries[i].kind == unstable.InlineTable {
			return "", &Error{entries[i].offset, errInline}
		}
		text = insertLine(text, len(text), "")
		text = insertLine(text, len(text), "["+dotted(table)+"]")
	}
	for _, option := range use.Recipe.Options {
		switch values, given := use.Values[option.Name]; {
		case given && values == nil:
			text, err = remove(text, append(table, option.Name))
		case given && option.Kind == recipes.Table:
			text, err = setRows(text, table, option, values)
		case given:
			if entries, err = scan(text); err == nil {
				text = setOption(text, entries, table, option, values)
			}
		}
		if err != nil {
			return "", err
		}
	}
	return text, nil
}

func setOption(text string, entries []entry, table []string, option recipes.Option, values []string) string {
	path, value := append(slices.Clip(table), option.Name), literal(option, values)
	var last entry // of the table's entries
	for _, e := range entries {
		switch {
		case slices.Equal(e.path, path) && slices.Equal(e.values, values):
			return text
		case slices.Equal(e.path, path):
			text = text[:e.from] + value + text[e.to:]
			for _, comment := range slices.Backward(e.comments) {
				if e.lineTo > 0 {
					text = insertLine(text, e.lineFrom, strings.TrimRight(comment, "\r"))
				}
			}
			return text
		case e.under(table) && len(e.header) <= len(table): // a key cannot go under the header of an inner table
			last = e
		}
	}
	switch {
	case last.lineTo > 0 && last.kind != unstable.InlineTable:
		line := text[last.lineFrom:]
		margin := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		return insertLine(text, last.lineTo, margin+dotted(path[len(last.header):])+" = "+value)
	case last.kind == unstable.InlineTable:
		return text[:last.from+1] + " " + option.Name + " = " + value + " " + text[last.from+1:]
	}
	keyStart := strings.LastIndexAny(text[:last.offset], "{,\n") + 1
	return text[:last.to] + ", " + strings.TrimLeft(text[keyStart:last.offset], " \t") + option.Name + " = " + value + text[last.to:]
}

// Remove takes a use out. Comments on lines of their own stay.
func Remove(text string, use recipes.Use) (string, error) { return remove(text, tablePath(use)) }

func remove(text string, path []string) (string, error) {
	entries, err := scan(text)
	if err != nil {
		return "", err
	}
	var holder entry
	for _, e := range entries {
		if e.lineTo > 0 {
			holder = e
		} else if e.under(path) && !holder.under(path) {
			return "", &Error{e.offset, errInline}
		}
	}
	for _, e := range slices.Backward(entries) {
		if e.lineTo == 0 || !e.under(path) {
			continue
		}
		before := text[:e.lineFrom]
		if blank := newline(text); e.kind == unstable.Table && strings.HasSuffix("\n"+strings.TrimPrefix(before, "\uFEFF"), "\n"+blank) {
			before = strings.TrimSuffix(before, blank)
		}
		text = before + text[e.lineTo:]
	}
	return text, nil
}

func newline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func insertLine(text string, offset int, line string) string {
	before := text[:offset]
	if strings.TrimPrefix(before, "\uFEFF") != "" && !strings.HasSuffix(before, "\n") {
		before += newline(text)
	}
	return before + line + newline(text) + text[offset:]
}

func dotted(path []string) string {
	parts := slices.Clone(path)
	for i, part := range parts {
		if strings.ContainsFunc(part, func(r rune) bool {
			return r > unicode.MaxASCII || r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
		}) {
			parts[i] = quote(part)
		}
	}
	return strings.Join(parts, ".")
}

// literal spells an option's values in TOML.
func literal(option recipes.Option, values []string) string {
	if option.Kind == recipes.Number || option.Kind == recipes.Switch {
		return values[0]
	}
	if option.Kind == recipes.Table {
		return tableLiteral(values)
	}
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = quote(value)
	}
	if option.IsList() {
		return "[" + strings.Join(quoted, ", ") + "]"
	}
	return quoted[0]
}

func quote(s string) string {
	if strings.ContainsAny(s, `"\`) && !strings.Contains(s, "'") && !strings.ContainsFunc(s, unicode.IsControl) {
		return "'" + s + "'"
	}
	return strings.ReplaceAll(jsonedit.String(s), "\x7f", `\u007f`) // TOML's escapes are JSON's, and DEL's
}
