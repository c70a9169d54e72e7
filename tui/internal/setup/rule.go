package setup

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/engine/trial"
	"sentinela/recipes"
	"sentinela/recipes/rules"
)

// RuleForm asks for the commonest kind of rule: commands or paths, and one action. Once the rule is in the list, its
// other keys can be set through its options.
func (d *Draft) RuleForm() *Form {
	name := &Question{
		Label:       "name",
		Help:        "What the manifest and the log call it.",
		Placeholder: "such as use-pnpm",
		check:       d.checkRuleName,
	}
	action := &Question{
		Label: "action",
		Help: "`deny` blocks the call, `ask` leaves it to you, `context` tells the model, `message` tells you, " +
			"and `rewrite` replaces the command's start.",
		Choices: []string{"deny", "ask", "context", "message", "rewrite"},
		Answer:  "deny",
	}
	text := &Question{
		Label:       "text",
		Help:        "The reason, and what to do instead. For `rewrite`, the command's new start.",
		Placeholder: "such as Use pnpm.",
		check:       engine.Option{Kind: engine.Text}.Check,
	}

	form := &Form{Title: "A new rule", Questions: []*Question{name}}
	for _, option := range rules.Recipe.Options() {
		if slices.Contains([]string{"commands", "unless", "paths"}, option.Name) {
			form.Questions = append(form.Questions, askOption(option, nil))
		}
	}
	form.Questions = append(form.Questions, action, text)

	// A missing name or text gets a placeholder, so that the rule can be tried before it is complete.
	answered := func() (*Item, error) {
		rule := ruleItem(engine.Instance{Recipe: rules.Recipe, Name: cmp.Or(strings.TrimSpace(name.Answer), "new")})
		rule.values = engine.Values{action.Answer: {cmp.Or(strings.TrimSpace(text.Answer), "…")}}
		rule, err := form.withAnswers(*rule)
		if rule != nil && len(rule.values) == 1 { // With only its action, a rule would match every call.
			return nil, faultIn("commands", errors.New("give a command, or else a path"))
		}
		return rule, err
	}
	example := d.askExample(form, answered)
	example.Help += " The rule keeps it as a test."

	form.save = func() error {
		rule, err := answered()
		if err == nil {
			rule.keepExample(example.Answer, form.Try())
			d.add(rule)
		}
		return err
	}
	return form
}

// checkRuleName returns an error for a name that is empty, taken or not valid.
func (d *Draft) checkRuleName(name string) error {
	name = strings.TrimSpace(name)
	if name == "" {
		return errors.New("must not be empty")
	}
	if slices.ContainsFunc(d.Items, func(item *Item) bool { return item.Kind == Rule && item.Name == name }) {
		return fmt.Errorf("there is a rule called %s already; choose another name, or edit its options", name)
	}

	_, err := recipes.Find("rules." + name)
	return err
}

// keepExample stores a command that was tried in the rule's catches or passes list, which apply checks from then on.
func (i *Item) keepExample(command string, verdict Verdict) {
	if verdict.Word == "" || i.values["paths"] != nil {
		return
	}

	key := "catches"
	if verdict.Word == string(engine.Passed) {
		key = "passes"
	}
	i.values[key] = []string{strings.TrimSpace(command)}
	// An example whose verdict depends on this project's state fails that check, and is not kept.
	if i.planned().Validate() != nil {
		delete(i.values, key)
	}
}

// askExample ends a rule's form with a question for a command, on which the form tries the rule that answered returns.
func (d *Draft) askExample(form *Form, answered func() (*Item, error)) *Question {
	example := &Question{
		Label:       "try",
		Help:        "A shell command to try the rule on. It is never run.",
		Placeholder: "such as cd web && npm install left-pad",
	}
	form.Questions = append(form.Questions, example)
	form.Try = func() Verdict {
		if strings.TrimSpace(example.Answer) == "" {
			return Verdict{Text: "Type a command under `try`, and see here what the rule does with it."}
		}
		rule, err := answered()
		if err != nil {
			return Verdict{Text: err.Error()}
		}
		return d.tryRule(rule.planned(), example.Answer)
	}
	return example
}

// tryRule judges a shell command as the installed hook would. The command is never run.
func (d *Draft) tryRule(rule engine.Instance, command string) Verdict {
	call := hook.ToolCall{Name: "Bash", Command: command}
	payload, err := hook.Read(strings.NewReader(hook.NewPayload(rule.Events()[0], d.State.Project, call, command)))
	if err != nil {
		return Verdict{Text: err.Error()}
	}

	result := trial.Result{Verdict: string(engine.Passed)}
	if results := trial.Run([]engine.Instance{rule}, nil, payload, d.State.Project); len(results) > 0 {
		result = results[0]
	}
	return Verdict{result.Verdict, cmp.Or(result.Reason, "The rule does not match this command.")}
}
