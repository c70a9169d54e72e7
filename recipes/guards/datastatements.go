package guards

import (
	"slices"
	"strings"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/regex"
	"sentinela/internal/sys/wordlist"
)

// statementsFor returns all that a database's client may take for statements: its arguments, the files that they name
// with -f, and its standard input.
func statementsFor(client *shell.Command) string {
	var texts []string
	for i, arg := range client.Args[1:] {
		option := client.Args[i]
		switch {
		case strings.HasPrefix(arg, "--") && !strings.HasPrefix(arg, "-- "):
			option, arg, _ = strings.Cut(arg, "=")
		case strings.HasPrefix(arg, "-") && len(arg) > 2 && arg[1] != '-':
			option, arg = arg[:2], arg[2:]
		}
		if arg != "" && wordlist.Has("-f --file", option) {
			arg = client.Input(arg)
		}
		texts = append(texts, arg)
	}
	return strings.Join(append(texts, client.Input("")), "\n;")
}

// wipesInSQL reports whether a statement drops what holds rows, or deletes every row. Dropping an index or a view loses
// no data, and neither does a transaction that ends in ROLLBACK.
func wipesInSQL(text string) (wipes bool) {
	// Strings, comments and psql's own commands are no part of a statement. A bracket ends a word, as in WHERE(id = 1).
	blanks := regex.Get(`'[^']*'?|--.*|(?s:/\*.*?(\*/|$))|\\.*|\(`)

	wipedBeforeBegin, inTransaction := false, false
	for statement := range strings.SplitSeq(blanks.ReplaceAllLiteralString(strings.ToLower(text), " "), ";") {
		words := strings.Fields(statement)
		if len(words) == 0 {
			continue
		}

		hasObject := len(words) > 1
		switch words[0] {
		case "begin", "commit":
			wipedBeforeBegin, inTransaction = wipes, words[0] == "begin"
		case "rollback":
			if inTransaction && !hasObject {
				wipes = wipedBeforeBegin
			}
		case "drop":
			wipes = wipes || hasObject && wordlist.Has("table database schema keyspace owned", words[1])
		case "alter":
			wipes = wipes || strings.Contains(strings.Join(words, " "), " drop column ")
		case "truncate":
			wipes = wipes || hasObject
		case "delete":
			wipes = wipes || hasObject && !slices.Contains(words, "where")
		}
	}
	return wipes
}

func wipesInMongo(text string) bool {
	compact := strings.Join(strings.Fields(text), "")
	calls := []string{".dropDatabase(", ".drop()", ".deleteMany({})", ".deleteMany()", ".remove({})"}
	return slices.ContainsFunc(calls, func(call string) bool { return strings.Contains(compact, call) })
}

// wipesInRedis looks at the client's standard input, which comes last in the text. The table covers the arguments.
func wipesInRedis(text string) bool {
	input := "\n" + strings.ToLower(text[strings.LastIndex(text, "\n;")+1:])
	return strings.Contains(strings.ReplaceAll(input, "\n;", "\n"), "\nflush")
}
