// Package recipes is the catalogue of hooks and the code that runs when the client calls one.
// Start with [All] for the catalogue and [Main] for a call. A recipe is one file here and one line in catalogue.go.
package recipes

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"sentinela/recipes/hook"
	"sentinela/recipes/internal/effects/shell"
)

// Recipe is one kind of hook. Its flags, manifest keys, wizard form and reference entry all derive from this.
type Recipe struct {
	Name    string
	Summary string
	Details string // for the reference
	Options []Option

	hooks func(Use) []Hook
	run   func(*call) (hook.Reply, error)

	// The rest is optional.
	check   func(Use) error                              // refuses options that cannot work together
	suggest func(dir string) (why string, values Values) // sees in a project a reason to offer the recipe
	detect  func(dir string) Values                      // finds options that apply writes into the manifest
	missing func(u Use, dir string) string               // names what the recipe needs and cannot find
	canary  func(Use) (hook.ToolCall, bool)              // makes a call that the guard must object to
}

// Hook is one entry in the settings file.
type Hook struct {
	Event   string
	Matcher string
	Timeout int // in seconds; 0 leaves the client's default
	// Guard is set if a failure must block the call.
	Guard bool
	// Mentions is an extended regular expression over the payload: the calls that a guard refuses when it is not installed.
	Mentions string
}

// Values maps an option's name to its values. An option that is not a list has one.
type Values map[string][]string

// Use is a recipe with options, or a rule.
type Use struct {
	Recipe *Recipe
	Name   string // the recipe's, or the rule's own
	Values Values // only those that were given
}

// With returns a use of the recipe.
func (r *Recipe) With(values Values) Use { return Use{r, r.Name, values} }

// Suggest says why the project at dir may want the recipe, or "", and which options would suit it.
func (r *Recipe) Suggest(dir string) (why string, values Values) {
	if r.suggest == nil {
		return "", nil
	}
	return r.suggest(dir)
}

// IsRule reports whether this is one of the team's own rules.
func (u Use) IsRule() bool { return u.Recipe.Name == ruleName }

// ID tells uses apart: it is a recipe's name, or "rules." and a rule's.
func (u Use) ID() string {
	if u.IsRule() {
		return "rules." + u.Name
	}
	return u.Name
}

// Hooks lists the entries that the use needs.
func (u Use) Hooks() []Hook { return u.Recipe.hooks(u) }

// Events lists the events of [Use.Hooks].
func (u Use) Events() (events []string) {
	for _, h := range u.Hooks() {
		events = append(events, h.Event)
	}
	return events
}

// Check says why the use cannot work, if its options do not fit together.
func (u Use) Check() error {
	if u.Recipe.check == nil {
		return nil
	}
	return u.Recipe.check(u)
}

// Detect returns values, found in the project at dir, for options that were not given.
func (u Use) Detect(dir string) Values {
	found := Values{}
	if u.Recipe.detect != nil {
		for name, values := range u.Recipe.detect(dir) {
			if len(values) > 0 && len(u.Values[name]) == 0 {
				found[name] = values
			}
		}
	}
	return found
}

// Missing names what the use needs and cannot find from the project at dir, or returns "".
func (u Use) Missing(dir string) string {
	if u.Recipe.missing == nil {
		return ""
	}
	return u.Recipe.missing(u, dir)
}

// Flags returns the options that differ from their defaults as shell words, each after a space.
func (u Use) Flags() string {
	var flags strings.Builder
	if u.IsRule() {
		flags.WriteString(" --name=" + shell.Quote(u.Name))
	}
	for _, option := range u.Recipe.Options {
		values := u.Value(option.Name)
		if slices.Equal(values, option.Default) {
			continue
		}
		if len(values) == 0 {
			values = []string{""}
		}
		for _, value := range values {
			fmt.Fprintf(&flags, " --%s=%s", option.Name, shell.Quote(value))
		}
	}
	return flags.String()
}

// ParseFlags is the reverse of [Use.Flags]. It returns the words that this version does not understand,
// and fails on text that is more than words.
func (r *Recipe) ParseFlags(flags string) (u Use, unknown []string, ok bool) {
	args, ok := shell.Split(flags)
	u, unknown = r.parseArgs(args)
	return u, unknown, ok
}

func (r *Recipe) parseArgs(args []string) (u Use, unknown []string) {
	u = r.With(Values{})
	for _, arg := range args {
		name, value, _ := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		i := slices.IndexFunc(r.Options, func(o Option) bool { return o.Name == name })
		switch {
		case u.IsRule() && name == "name":
			u.Name = value
		case i >= 0 && r.Options[i].IsList() && value == "" && strings.HasSuffix(arg, "="):
			u.Values[name] = []string{}
		case i < 0 || r.Options[i].Check(value) != nil:
			unknown = append(unknown, arg)
		case r.Options[i].IsList():
			u.Values[name] = append(u.Values[name], value)
		default:
			u.Values[name] = []string{value}
		}
	}
	return u, unknown
}

// Quote makes s one word of a hook's command line.
func Quote(s string) string { return shell.Quote(s) }

// ParseShell reads a command line as the guards do, within their limits on size and nesting.
func ParseShell(line string) (*syntax.File, error) { return shell.Parse(line) }

// on declares a recipe whose entries do not depend on its options.
func on(event, matcher string) []Hook { return []Hook{{Event: event, Matcher: matcher}} }

// allowing returns a hook whose timeout, if the client's default is too short, leaves room for a child process.
func allowing(seconds int, event, matcher string) Hook {
	const margin = 15
	h := Hook{Event: event, Matcher: matcher}
	if seconds+margin > 600 || event == "SessionEnd" || event == "MessageDisplay" || event == "UserPromptSubmit" {
		h.Timeout = seconds + margin
	}
	return h
}
