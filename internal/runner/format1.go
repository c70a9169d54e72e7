package runner

import (
	"io"
	"os"
	"slices"
	"strings"

	"sentinela/internal/engine"
)

// ServeRecipe answers for an entry of format 1, which names one recipe and gives its options as flags.
func ServeRecipe(catalogue engine.Catalogue, recipe *engine.Recipe, args []string, stdin io.Reader, stdout io.Writer) {
	check, unknown := checkOfFlags(recipe, args)
	if catalogue.Skips(engine.SkipNames(os.Getenv(engine.SkipVariable)), check) {
		_, _ = io.Copy(io.Discard, stdin)
		return
	}

	s := server{
		catalogue: catalogue,
		self:      engine.Result{Check: check, Hook: engine.Hook{Guard: isGuard(check)}},
		load:      func(*engine.Call) setup { return setup{checks: []*engine.Check{check}, unknown: unknown} },
		stdout:    stdout,
	}
	s.serve(stdin)
}

func checkOfFlags(recipe *engine.Recipe, args []string) (*engine.Check, []string) {
	name, values, unknown := ParseFlags(recipe, args)
	check := recipe.New(name, engine.Format1)
	check.Scope = strings.Join(args, " ") // the entry does not say, but the client runs equal ones only once
	for option, given := range values {
		check.Set(option, given)
	}
	return check, unknown
}

// ParseFlags reads a companion's arguments. It returns those that this version does not understand.
func ParseFlags(recipe *engine.Recipe, args []string) (name string, values engine.Values, unknown []string) {
	name = recipe.Name
	values = engine.Values{}
	if len(args) == 0 {
		return name, values, nil
	}

	options := recipe.Options()
	for _, arg := range args {
		key, value, _ := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		i := slices.IndexFunc(options, func(o engine.Option) bool { return o.Name == key && o.Since <= engine.Format1 })

		switch {
		case recipe.Name == engine.RuleRecipe && key == "name":
			name = value
		case i >= 0 && options[i].IsList() && value == "" && strings.HasSuffix(arg, "="):
			values[key] = []string{}
		case i < 0 || options[i].Check(value) != nil:
			unknown = append(unknown, arg)
		case options[i].IsList():
			values[key] = append(values[key], value)
		default:
			values[key] = []string{value}
		}
	}
	return name, values, unknown
}
