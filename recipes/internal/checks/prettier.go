package checks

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
	"sentinela/recipes/internal/engine"
	"sentinela/recipes/internal/paths"
	"sentinela/recipes/internal/proc"
	"sentinela/recipes/internal/script"
	"sentinela/recipes/internal/store"
	"sentinela/recipes/internal/text"
)

// Prettier declares the recipe.
var Prettier = &engine.Recipe{
	Name:    "prettier",
	Summary: "Formats edited files with your prettier",
	Details: "It uses the nearest node_modules, else PATH, and never downloads. Config and ignore files apply, " +
		"unsupported files pass silently, and a syntax error reaches the model. With a plugin that drops " +
		"unused imports, choose `stop`: otherwise an import added in one edit is gone before the next edit " +
		"uses it.",
	Default: &prettier{When: "edit"},
	Example: &prettier{When: "stop"},
	Suggest: suggestPrettier,
}

type prettier struct {
	When string `choices:"edit stop" help:"Format after each edit, or once at the end of the turn, on Stop"`
}

func (o *prettier) Hooks(engine.Format) []engine.Hook {
	hooks := []engine.Hook{{Event: "PostToolUse", Matcher: "Write|Edit", Stage: engine.Reformat}}
	if o.When == "stop" {
		hooks = append(hooks, engine.Hook{Event: "Stop", Stage: engine.Reformat})
	}
	return hooks
}

func (*prettier) Missing(_, dir string) string {
	if nodeTool("prettier", dir, dir) == nil {
		return noPrettier
	}
	return ""
}

const noPrettier = "prettier is not installed, so edits are not formatted. Install it: npm install --save-dev prettier"

func (o *prettier) Run(pass *engine.Pass) (hook.Reply, error) {
	edited := editedFiles(pass)
	if pass.Event != "Stop" && len(edited) == 0 {
		return hook.Reply{}, nil
	}
	unlock, err := lockFiles(pass, false)
	if err != nil {
		return hook.Reply{}, err
	}
	defer unlock()
	switch queue := formatQueue(pass); {
	case pass.Event == "Stop":
		edited = queued(queue)
		err = queue.Set("")
	case o.When == "stop":
		return hook.Reply{}, queue.Set(strings.Join(append(queued(queue), edited...), "\x00"))
	}
	reply, formatErr := format(pass, edited)
	if pass.StopHookActive { // the agent has been sent back once already
		reply = hook.Reply{Message: cmp.Or(reply.Message, reply.Context)}
	}
	return reply, errors.Join(err, formatErr)
}

func formatQueue(pass *engine.Pass) store.Note {
	return store.SessionNote(pass.Session, "files to format")
}

func queued(queue store.Note) []string {
	edited := strings.Split(queue.Get(), "\x00")
	slices.Sort(edited)
	return slices.DeleteFunc(slices.Compact(edited), func(path string) bool { return !paths.IsFile(path) })
}

// HoldFiles returns once no file is being formatted or is due to be, and keeps it so until unlock.
func HoldFiles(pass *engine.Pass) (unlock func(), err error) {
	if queue := formatQueue(pass); pass.Event == "Stop" && queue.Get() != "" {
		// The prettier hook is starting too, but there is no telling which of us gets the lock first.
		unlock, err := lockFiles(pass, false)
		if err != nil {
			return nil, err
		}
		call := *pass.Call
		call.Probe = true // what there is to say is for the prettier hook to say
		if reply, err := format(&engine.Pass{Call: &call, Check: pass.Check, Context: pass.Context}, queued(queue)); err == nil && reply == (hook.Reply{}) {
			_ = queue.Set("")
		}
		unlock()
	}
	return lockFiles(pass, true)
}

func format(pass *engine.Pass, edited []string) (hook.Reply, error) {
	root := paths.Physical(pass.Root())
	// Files that share a prettier and its ignore files are formatted in one run.
	runs := map[string][]string{}
	for _, path := range edited {
		command := nodeTool("prettier", filepath.Dir(path), root)
		if command == nil {
			return pass.Once(noPrettier), nil
		}
		key := strings.Join(slices.Concat(command, []string{"--write", "--ignore-unknown"}, ignoreFlags(filepath.Dir(path), root)), "\x00")
		runs[key] = append(runs[key], "./"+paths.Shown(root, path))
	}
	var syntaxErrors []string
	for command, names := range runs {
		result, err := proc.Command{Args: append(strings.Split(command, "\x00"), names...), Dir: root, Timeout: time.Minute, Context: pass.Context}.Run()
		switch {
		case err != nil:
			return hook.Reply{}, err
		case result.TimedOut:
			return hook.Reply{}, errors.New("prettier did not finish within a minute")
		case result.Failed() && strings.Contains(result.Output, "SyntaxError"):
			syntaxErrors = append(syntaxErrors, result.Output)
		case result.Failed():
			return pass.Once("prettier could not run: " + text.Trim(result.Output, 500)), nil
		}
	}
	if len(syntaxErrors) == 0 {
		return hook.Reply{}, nil
	}
	return hook.Reply{Context: fmt.Sprintf("prettier found a syntax error:\n%s", text.Trim(strings.Join(syntaxErrors, "\n"), text.MaxOutput))}, nil
}

// ignoreFlags names the ignore files above a folder, since prettier looks only where it is started.
// The nearest .prettierignore goes last: prettier 2 reads no other.
func ignoreFlags(dir, root string) (flags []string) {
	for _, name := range []string{".gitignore", ".prettierignore"} {
		for _, dir := range slices.Backward(script.Upward(dir, root)) {
			if path := filepath.Join(dir, name); paths.IsFile(path) {
				flags = append(flags, "--ignore-path="+path)
			}
		}
	}
	return flags
}

func suggestPrettier(dir string) (string, engine.Values) {
	for _, name := range paths.Names(dir) {
		if strings.HasPrefix(name, ".prettierrc") || strings.HasPrefix(name, "prettier.config.") {
			return "found " + name, nil
		}
	}
	if manifest := packageJSON(dir); manifest.Get("prettier").Exists() || manifest.Get("devDependencies.prettier").Exists() {
		return "package.json has prettier", nil
	}
	return "", nil
}

func packageJSON(dir string) gjson.Result { return gjson.Parse(text.ReadFile(dir, "package.json")) }
