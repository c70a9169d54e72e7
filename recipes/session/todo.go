package session

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/store"
	"sentinela/internal/sys/text"
	"sentinela/internal/sys/textfile"
)

// Todo is the recipe that gives the model the open items of a Markdown list at the start of a session.
var Todo = &engine.Recipe{
	Name:          "todo",
	Summary:       "Tells the model what is open in TODO.md",
	Job:           engine.Informs,
	Story:         "A session starts, and the model is given the open items of `TODO.md`.",
	DetectPattern: `^SessionStart .*todo\.md`,
	Details: "It counts unticked checkboxes under any list marker and at any depth, outside code fences and " +
		"comments. Of a file without checkboxes it gives the first lines. With no such file it is silent.",
	Default: &todo{File: "TODO.md", Limit: 5},
	Example: &todo{File: "docs/tasks.md", Limit: 10},
	Suggest: suggestTodo,
}

// todo holds the options of [Todo].
type todo struct {
	File  engine.FilePath `help:"The list; letter case does not matter"`
	Limit int             `help:"How many items to give the model"`
}

func (*todo) Hooks() []engine.Hook { return engine.On(hook.SessionStart, "") }

// suggestTodo offers the recipe to a project that has a TODO.md.
func suggestTodo(dir string) (string, engine.Values) {
	if path := findTodo(dir, "TODO.md"); path != "" {
		return "found " + filepath.Base(path), nil
	}
	return "", nil
}

// findTodo returns the path of the list, or "" if there is none. So that one manifest works on every system, name may
// have backslashes, and the letter case of the file's own name does not matter.
func findTodo(root, name string) string {
	path := store.Resolve(root, filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")))
	if paths.IsFile(path) {
		return path
	}
	for _, other := range paths.Names(filepath.Dir(path)) {
		if strings.EqualFold(other, filepath.Base(path)) {
			return filepath.Join(filepath.Dir(path), other)
		}
	}
	return ""
}

// Run gives the model a summary and the first items. The user sees the summary too, except after a compaction, which is
// not a new session to them.
func (o *todo) Run(pass *engine.Pass) (hook.Reply, error) {
	path := findTodo(pass.Root(), string(o.File))
	if path == "" {
		return hook.Reply{}, nil
	}
	if leadsOutside(pass.Root(), path) {
		return engine.Tell("todo: %s is a link that leads out of the project, so it was not read. If it is your "+
			"list, set todo.file to its real path.", text.Plain(paths.Display(pass.Root(), path))), nil
	}
	data, err := textfile.ReadBytes(path)
	if err != nil {
		return hook.Reply{}, err
	}

	summary, items := parseTodo(textfile.Decode(data)).summarise()
	summary = text.Plain(paths.Display(pass.Root(), path)) + " " + summary + "."
	listed := text.Listing(items[:min(len(items), o.Limit)], len(items), 2*text.MaxOutput)

	reply := hook.Reply{Context: summary + "\n" + listed}
	if pass.Source != "compact" {
		reply.Message = summary
	}
	return reply, nil
}

// leadsOutside reports whether a path in the project's repository resolves to a place outside it. A link can come with
// a clone, and may point at any of the user's files.
func leadsOutside(root, path string) bool {
	top := cmp.Or(repo.Find(root).Top, root)
	if paths.Inside(top, paths.Home()) { // A repository of dotfiles does not make the home folder part of a project.
		top = root
	}
	return paths.Inside(top, path) && !paths.Inside(paths.Physical(top), paths.Physical(path))
}

// todoList is the lines of a Markdown file, sorted by kind.
type todoList struct {
	open    []string // These are the unticked items.
	closed  int      // This counts the ticked and cancelled items.
	prose   []string // These are all other lines, less the title.
	bullets []string // These are the lines of prose that are list items.
}

// summarise returns the rest of a sentence that starts with the file's name, such as "has 3 open items", and the lines
// that are worth showing to the model.
func (l todoList) summarise() (summary string, items []string) {
	open := "has " + text.Count(len(l.open), "open item")
	switch {
	case len(l.open) > 0:
		return open, l.open
	case l.closed == 0 && len(l.prose) == 0:
		return "is empty", nil
	case l.closed == 0:
		return "has no checkboxes to count, but " + text.Count(len(l.prose), "line") + " of text", l.prose
	case len(l.bullets) > 0:
		return open + ", and " + text.Count(len(l.bullets), "item") + " without a checkbox", l.bullets
	}
	return open, nil
}

// listMarker matches the bullet or number that starts a list item.
const listMarker = `(?:[-*+•]|\d+[.)])`

// parseTodo sorts the lines of a Markdown file. A checkbox may follow any number of list markers, as in "1. - [ ]
// item".
func parseTodo(markdown string) (list todoList) {
	// The groups are the mark between the brackets, a character that touches the closing bracket, and the rest. That
	// character may not be one that makes the brackets a link, as in "[x](url)", "[x][ref]" or "[x]: url".
	checkbox := regexp.MustCompile(`^(?:` + listMarker + `\s*)*\[\s*([^\]\s]?)\s*\](?:\*\*)?(?:\s+|$|([^(\[:]))(.*)`)
	bullet := regexp.MustCompile(`^` + listMarker + `\s`)

	for i, line := range visibleLines(markdown, bullet) {
		var mark, attached, rest string
		item := checkbox.FindStringSubmatch(line)
		if item != nil {
			mark, attached, rest = item[1], item[2], item[3]
		}
		isType := attached != "" && strings.HasPrefix(line, "[]") // An example is []string.

		switch {
		case item != nil && mark == "" && !isType,
			strings.ContainsAny(mark, "/>!?"): // These marks mean under way, put off or flagged.
			list.open = append(list.open, "- "+attached+rest)
		case strings.ContainsAny(mark, "xX-~✓✔"):
			list.closed++
		case line != "" && (i > 0 || line[0] != '#'):
			list.prose = append(list.prose, line)
			if bullet.MatchString(line) {
				list.bullets = append(list.bullets, line)
			}
		}
	}
	return list
}

// visibleLines returns the lines outside code fences and HTML comments, without their indentation and quote markers.
// The expression bullet matches a list marker, after which a fence may open too.
func visibleLines(markdown string, bullet *regexp.Regexp) (visible []string) {
	opening := regexp.MustCompile("^(`{3,}|~{3,})[^`~]*$")
	markdown = strings.ReplaceAll(strings.TrimPrefix(markdown, "\uFEFF"), "\u00a0", " ")

	var fence string
	var inComment bool
	for _, line := range text.Lines(markdown) {
		line = strings.TrimSpace(strings.TrimLeft(line, "> \t"))
		opens := opening.FindStringSubmatch(strings.TrimSpace(bullet.ReplaceAllString(line, "")))

		switch {
		case fence != "":
			if strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == "" {
				fence = ""
			}
		case inComment || strings.HasPrefix(line, "<!--"):
			inComment = !strings.Contains(line, "-->")
		case opens != nil:
			fence = opens[1]
		default:
			visible = append(visible, line)
		}
	}
	return visible
}
