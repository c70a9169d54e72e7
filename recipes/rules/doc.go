// Package rules implements the rules that a team writes under [rules] in its manifest. A rule is a set of conditions on
// an event, and one action that is taken when all of the conditions hold:
//
//	[rules.use-pnpm]
//	commands = ["npm install"]
//	unless = ["npm --dry-run"]
//	deny = "Use pnpm."
//
// Every rule is an instance of the one [Recipe], whose options are the fields of [Rule]. The client's event and matcher
// follow from the conditions, unless the rule gives them.
//
// A rule is used at three moments. When a manifest is applied, [Rule.Validate] refuses a rule that cannot work, and
// [Rule.SelfTest] tries the rule on its own examples. When the client calls the hook, [Rule.Run] has an evaluator test
// the conditions, the cheapest first, and then takes the action. On a machine without sentinela, the entry in the
// settings searches the payload for [Rule.FallbackPattern] instead.
//
// Conditions are tested against what a call would do, as package effects works it out, and not against the text of the
// call. So `cd web && npm install` meets the rule above, and `echo "npm install"` does not. Rules that deny or ask
// match commands generously (see package pattern). Rules that allow or rewrite match them word for word, since a wrong
// match there would skip a permission prompt or change a command.
package rules
