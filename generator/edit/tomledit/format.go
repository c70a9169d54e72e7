package tomledit

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sentinela/generator/edit/jsonedit"
	"sentinela/generator/edit/tree"
	"sentinela/internal/sys/text"
)

// Style is how new values are laid out.
type Style int

// The styles.
const (
	Compact  Style = iota // Each value takes one line.
	Expanded              // A list has an item on each line, so that branches merge, and a table has a header.
)

const indent = "  "

// Literal spells a value on one line.
func Literal(v *tree.Value) string {
	switch {
	case v.Kind == tree.String:
		return quote(v.Text)
	case !v.IsContainer():
		return v.Text
	case v.IsEmpty():
		return v.JSON()
	}

	parts := make([]string, len(v.Children))
	for i, child := range v.Children {
		parts[i] = Literal(child)
		if v.Kind == tree.Table {
			parts[i] = dotted(child.Key) + " = " + parts[i]
		}
	}
	if v.Kind == tree.Table {
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// literal spells a value that follows a key. Only in the expanded style does a list or a text take several lines.
func (s Style) literal(v *tree.Value) string {
	// The parser reads CRLF within such a text as LF, so a text with a CR of its own stays on one line.
	if s == Expanded && v.Is(tree.String) && strings.Contains(strings.TrimSpace(v.Text), "\n") &&
		!strings.Contains(v.Text, "\r") {
		return quoteLines(v.Text)
	}
	if s == Compact || len(v.Items()) == 0 {
		return Literal(v)
	}
	return "[\n" + itemLines(indent, v.Children) + "]"
}

// itemLines spells each item on a line of its own, with a comma after it.
func itemLines(margin string, items []*tree.Value) string {
	var lines strings.Builder
	for _, item := range items {
		lines.WriteString(margin + Literal(item) + ",\n")
	}
	return lines.String()
}

// hasHeader reports whether a value is written under [a] or [[a]], and not after a key.
func (s Style) hasHeader(v *tree.Value) bool {
	return s == Expanded && (len(v.Members()) > 0 || allTables(v.Items()))
}

func allTables(items []*tree.Value) bool {
	return len(items) > 0 && !slices.ContainsFunc(items, func(item *tree.Value) bool { return !item.Is(tree.Table) })
}

// keyLines spells the members that need no header, each after a prefix.
func (s Style) keyLines(prefix string, members []*tree.Value) string {
	var lines strings.Builder
	for _, member := range members {
		if !s.hasHeader(member) {
			lines.WriteString(prefix + dotted(member.Key) + " = " + s.literal(member) + "\n")
		}
	}
	return lines.String()
}

// sections spells the members of the table at path that need a header.
func (s Style) sections(path []string, members []*tree.Value) string {
	var out strings.Builder
	for _, member := range members {
		if !s.hasHeader(member) {
			continue
		}

		inner := append(slices.Clip(path), member.Key)
		if member.Is(tree.Table) {
			out.WriteString(s.table(inner, member.Children))
		} else {
			out.WriteString(s.listItems(inner, member.Children))
		}
	}
	return out.String()
}

// table spells the table at path. A table that only leads to other tables gets no header.
func (s Style) table(path []string, members []*tree.Value) string {
	lines := s.keyLines("", members)
	if lines != "" || len(members) == 0 {
		lines = "\n[" + dotted(path...) + "]\n" + lines
	}
	return lines + s.sections(path, members)
}

// listItems spells a list of tables, each under a [[header]].
func (s Style) listItems(path []string, tables []*tree.Value) string {
	var out strings.Builder
	for _, table := range tables {
		out.WriteString("\n[[" + dotted(path...) + "]]\n")
		out.WriteString(s.keyLines("", table.Children))
		out.WriteString(s.sections(path, table.Children))
	}
	return out.String()
}

// dotted spells a path as a TOML key, and quotes the names that need it.
func dotted(path ...string) string {
	names := slices.Clone(path)
	for i, name := range names {
		if name == "" || !text.HasOnly(name, "-_") {
			names[i] = quote(name)
		}
	}
	return strings.Join(names, ".")
}

// quote spells a string. It prefers single quotes where they save escapes, as in a regular expression.
func quote(text string) string {
	fitsSingleQuotes := utf8.ValidString(text) && !strings.Contains(text, "'") &&
		!strings.ContainsFunc(text, unicode.IsControl)
	if fitsSingleQuotes && strings.ContainsAny(text, `"\`) {
		return "'" + text + "'"
	}
	return escape(text)
}

// escape spells a string in double quotes. TOML escapes what JSON does, and DEL too.
func escape(text string) string { return strings.ReplaceAll(jsonedit.String(text), "\x7f", `\u007f`) }

// quoteLines spells a string as lines between triple quotes. TOML drops the line break after the opening ones.
func quoteLines(text string) string {
	isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isControl) && !strings.Contains(text+"'", "'''") {
		return "'''\n" + text + "'''"
	}

	lines := strings.Split(text, "\n")
	for i, line := range lines {
		escaped := escape(line)
		lines[i] = escaped[1 : len(escaped)-1]
	}
	return `"""` + "\n" + strings.Join(lines, "\n") + `"""`
}
