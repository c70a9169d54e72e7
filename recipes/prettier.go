package recipes

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/proc"
	"sentinela/recipes/internal/store"
)

var prettier = Recipe{
	Name:    "prettier",
	Summary: "Formats edited files with your prettier",
	Details: "It uses the nearest node_modules, else PATH, and never downloads. Config and ignore files apply, unsupported files pass " +
		"silently, and a syntax error reaches the model. With a plugin that drops unused imports, choose `stop`: otherwise an import " +
		"added in one edit is gone before the next edit uses it.",
	Options: []Option{{
		Name: "when", Kind: Text, Choices: []string{"edit", "stop"}, Default: []string{"edit"}, Example: []string{"stop"},
		Help: "Format after each edit, or once at the end of the turn, on Stop",
	}},
	hooks: func(u Use) []Hook {
		if u.text("when") == "stop" {
			return append(on("PostToolUse", "Write|Edit"), Hook{Event: "Stop"})
		}
		return on("PostToolUse", "Write|Edit")
	},
	run:     runPrettier,
	suggest: suggestPrettier,
	missing: func(_ Use, dir string) string {
		if nodeTool("prettier", dir, dir) == nil {
			return noPrettier
		}
		return ""
	},
}

const noPrettier = "prettier is not installed, so edits are not formatted. Install it: npm install --save-dev prettier"

func runPrettier(c *call) (hook.Reply, error) {
	names0 := c.edited()
	if c.Event != "Stop" && len(names0) == 0 {
		return hook.Reply{}, nil
	}
	unlock, err := c.lockFiles(false)
	if err != nil {
		return hook.Reply{}, err
	}
	defer unlock()
	switch queue := formatQueue(c); {
	case c.Event == "Stop":
		names0 = queued(queue)
		err = queue.Set("")
	case c.text("when") == "stop":
		return hook.Reply{}, queue.Set(strings.Join(append(queued(queue), names0...), "\x00"))
	}
	reply, formatErr := format(c, names0)
	if c.StopHookActive { // the agent has been sent back once already
		reply = hook.Reply{Message: cmp.Or(reply.Message, reply.Context)}
	}
	return reply, errors.Join(err, formatErr)
}

func formatQueue(c *call) store.Note { return store.SessionNote(c.Session, "files to format") }

func queued(queue store.Note) []string {
	names0 := strings.Split(queue.Get(), "\x00")
	slices.Sort(names0)
	return slices.DeleteFunc(slices.Compact(names0), func(path string) bool { return !isFile(path) })
}

// holdFiles returns once no file is being formatted or is due to be, and keeps it so until unlock.
func (c *call) holdFiles() (unlock func(), err error) {
	if queue := formatQueue(c); c.Event == "Stop" && queue.Get() != "" {
		// The prettier hook is starting too, but there is no telling which of us gets the lock first.
		unlock, err := c.lockFiles(false)
		if err != nil {
			return nil, err
		}
		quiet := *c
		quiet.dry = true // what there is to say is for the prettier hook to say
		if reply, err := format(&quiet, queued(queue)); err == nil && reply == (hook.Reply{}) {
			_ = queue.Set("")
		}
		unlock()
	}
	return c.lockFiles(true)
}

func format(c *call, names0 []string) (hook.Reply, error) {
	root := paths.Physical(c.root())
	// Files that share a prettier and its ignore files are formatted in one run.
	runs := map[string][]string{}
	for _, path := range names0 {
		command := nodeTool("prettier", filepath.Dir(path), root)
		if command == nil {
			return c.once(noPrettier), nil
		}
		key := strings.Join(slices.Concat(command, []string{"--write", "--ignore-unknown"}, ignoreFlags(filepath.Dir(path), root)), "\x00")
		runs[key] = append(runs[key], "./"+shown(root, path))
	}
	var syntaxErrors []string
	for command, names := range runs {
		result, err := proc.Command{Args: append(strings.Split(command, "\x00"), names...), Dir: root, Timeout: time.Minute}.Run()
		switch {
		case err != nil:
			return hook.Reply{}, err
		case result.TimedOut:
			return hook.Reply{}, errors.New("prettier did not finish within a minute")
		case result.Failed() && strings.Contains(result.Output, "SyntaxError"):
			syntaxErrors = append(syntaxErrors, result.Output)
		case result.Failed():
			return c.once("prettier could not run: " + trim(result.Output, 500)), nil
		}
	}
	if len(syntaxErrors) == 0 {
		return hook.Reply{}, nil
	}
	return hook.Reply{Context: fmt.Sprintf("prettier found a syntax error:\n%s", trim(strings.Join(syntaxErrors, "\n"), maxOutput))}, nil
}

// ignoreFlags names the ignore files above a folder, since prettier looks only where it is started.
// The nearest .prettierignore goes last: prettier 2 reads no other.
func ignoreFlags(dir, root string) (flags []string) {
	for _, name := range []string{".gitignore", ".prettierignore"} {
		for _, dir := range slices.Backward(upward(dir, root)) {
			if path := filepath.Join(dir, name); isFile(path) {
				flags = append(flags, "--ignore-path="+path)
			}
		}
	}
	return flags
}

func suggestPrettier(dir string) (string, Values) {
	for _, name := range fileNames(dir) {
		if strings.HasPrefix(name, ".prettierrc") || strings.HasPrefix(name, "prettier.config.") {
			return "found " + name, nil
		}
	}
	if manifest := packageJSON(dir); manifest.Get("prettier").Exists() || manifest.Get("devDependencies.prettier").Exists() {
		return "package.json has prettier", nil
	}
	return "", nil
}

func packageJSON(dir string) gjson.Result { return gjson.Parse(readText(dir, "package.json")) }
