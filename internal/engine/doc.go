// Package engine runs checks over one call from the client, and merges their answers into one reply. It knows no
// particular recipe: a recipe is data with a Run method, and the engine owns the order, the deadlines and the failures.
//
// # Recipes, instances and checks
//
// A [Recipe] declares one kind of check, such as push-guard. Its options are the fields of a struct, from which the
// manifest's keys, the flags, the schema, the wizard's form and the reference all derive. The same struct is a
// [Runner], which names the events to run on and answers a call:
//
//	type options struct {
//		Tool string `help:"The tool to refuse"`
//	}
//
//	func (o *options) Hooks() []engine.Hook { return []engine.Hook{engine.Guarding(o.Tool)} }
//
//	func (o *options) Run(pass *engine.Pass) (hook.Reply, error) {
//		return engine.Deny("%s is not used in this project.", pass.Tool.Name), nil
//	}
//
//	var Recipe = &engine.Recipe{Name: "no-tool", Default: &options{Tool: "WebFetch"}, Example: &options{Tool: "Task"}}
//
// An [Instance] is a recipe with the options that a manifest gives it, held as text. The generator, the wizard and the
// command line work with instances. Each of a team's own rules is an instance of one recipe, [RuleRecipe].
//
// A [Check] is the form that runs: a copy of the recipe's struct with those options filled in. The hook builds its
// checks straight from the lock.
//
// # Calls and passes
//
// A [Call] is one event from the client. It computes on demand, and once for all checks, what is costly to know, such
// as the effects of a shell command. Each check gets the call inside a [Pass] of its own, which adds a context and
// access to the check's session state. The check's answer becomes a [Result], and the results together a [Report].
//
// A probe is a call that only asks what would happen, as `sentinela try`, `replay` and `doctor` do. In a probe only
// guards and rules run, and they must not start the user's programs or write files.
//
// # Stages
//
// The client runs all the hooks of an event at once, in no order. Sentinela installs one entry for an event, so that
// [Run] can order the checks by [Stage]: [Rewrite], [Judge], [Reformat], [Verify] and [Announce]. A guard therefore
// sees a command as a rule has rewritten it, and tests run after the formatter. The first two stages are quick, and
// share [QuickDeadline]. The others may start the user's programs, and each of their checks has its own deadline.
//
// [Report.Reply] merges the results: deny beats ask, and ask beats allow.
//
// # Failure
//
// A check fails when it returns an error, panics or misses its deadline. That never costs another check its answer.
// A guard fails closed: the call is denied, and the reason says how to repair the guard. Any other check fails open:
// the call goes on, and the user is told. A check in watch mode ([Watchable]) blocks nothing, even when it fails.
package engine
