package recipes

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"sentinela/recipes/hook"
	"sentinela/recipes/hook/settings"
	"sentinela/recipes/internal/store"
)

var todo = Recipe{
	Name:    "todo",
	Summary: "Tells the model what is open in TODO.md",
	Details: "It counts unticked checkboxes under any list marker and at any depth, outside code fences and comments. Of a file " +
		"without checkboxes it gives the first lines. With no such file it is silent.",
	Options: []Option{
		{Name: "file", Kind: Path, Default: []string{"TODO.md"}, Example: []string{"docs/tasks.md"},
			Help: "The list; letter case does not matter"},
		{Name: "limit", Kind: Number, Default: []string{"5"}, Example: []string{"10"}, Help: "How many items to give the model"},
	},
	hooks: func(Use) []Hook { return on("SessionStart", "") },
	run:   runTodo,
	suggest: func(dir string) (string, Values) {
		if path := findTodo(dir, "TODO.md"); path != "" {
			return "found " + filepath.Base(path), nil
		}
		return "", nil
	},
}

func findTodo(root, name string) string {
	path := store.Resolve(root, filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")))
	if isFile(path) {
		return path
	}
	for _, other := range fileNames(filepath.Dir(path)) {
		if strings.EqualFold(other, filepath.Base(path)) {
			return filepath.Join(filepath.Dir(path), other)
		}
	}
	return ""
}

func runTodo(c *call) (hook.Reply, error) {
	root := c.root()
	path := findTodo(root, c.text("file"))
	if path == "" {
		return hook.Reply{}, nil
	}
	data, err := settings.ReadFile(path)
	if err != nil {
		return hook.Reply{}, err
	}
	list, name := readTodo(settings.Decode(data)), plain(shown(root, path))
	summary, items := fmt.Sprintf("%s has %s", name, count(len(list.open), "open item")), list.open
	switch {
	case len(list.open) > 0:
	case list.closed+len(list.prose) == 0:
		summary = name + " is empty"
	case list.closed == 0:
		summary, items = fmt.Sprintf("%s has no checkboxes to count, but %s of text", name, count(len(list.prose), "line")), list.prose
	case len(list.bullets) > 0:
		summary, items = fmt.Sprintf("%s, and %s without a checkbox", summary, count(len(list.bullets), "item")), list.bullets
	}
	reply := hook.Reply{Context: summary + ".\n" + listing(items[:min(len(items), c.number("limit"))], len(items), 2*maxOutput)}
	if c.Source != "compact" {
		reply.Message = summary + "."
	}
	return reply, nil
}

type todoList struct {
	open    []string
	closed  int
	prose   []string // every other line, less the title
	bullets []string // those of them that are list items
}

func readTodo(text string) (list todoList) {
	const marker = `(?:[-*+•]|\d+[.)])`
	checkbox := regexp.MustCompile(`^(?:` + marker + `\s*)*\[\s*([^\]\s]?)\s*\](?:\*\*)?(?:\s+|$|([^(\[:]))(.*)`)
	bullet := regexp.MustCompile(`^` + marker + `\s`)
	opening := regexp.MustCompile("^(`{3,}|~{3,})[^`~]*$")
	fence, inComment := "", false
	for i, line := range lines(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\u00a0", " ")) {
		line = strings.TrimSpace(strings.TrimLeft(line, "> \t"))
		unmarked := strings.TrimSpace(bullet.ReplaceAllString(line, ""))
		switch item, opens := checkbox.FindStringSubmatch(line), opening.FindStringSubmatch(unmarked); {
		case fence != "":
			if strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == "" {
				fence = ""
			}
		case inComment || strings.HasPrefix(line, "<!--"):
			inComment = !strings.Contains(line, "-->")
		case opens != nil:
			fence = opens[1]
		case item != nil && item[1] == "" && (item[2] == "" || !strings.HasPrefix(line, "[]")), // not a type such as []string
			item != nil && strings.ContainsAny(item[1], "/>!?"): // under way, put off or flagged
			list.open = append(list.open, "- "+item[2]+item[3])
		case item != nil && strings.ContainsAny(item[1], "xX-~✓✔"):
			list.closed++
		case line != "" && (i > 0 || line[0] != '#'):
			if list.prose = append(list.prose, line); bullet.MatchString(line) {
				list.bullets = append(list.bullets, line)
			}
		}
	}
	return list
}
