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

// verdictPass is the verdict of a trial in which the rule did not match.
const verdictPass = "pass"

// ruleForm asks for the commonest kind of rule: commands or paths, and one action. Once the rule is in the list, its
// other keys can be set through its options.
type ruleForm struct {
	draft                       *Draft
	name, action, text, example *Question
	conditions                  []optionQuestion
}

// RuleForm asks for a new rule.
func (d *Draft) RuleForm() *Form {
	r := &ruleForm{
		draft: d,
		name: &Question{
			Label:       "name",
			Help:        "What the manifest and the log call it.",
			Placeholder: "such as use-pnpm",
			check:       d.checkRuleName,
		},
		action: &Question{
			Label: "action",
			Help: "`deny` blocks the call, `ask` leaves it to you, `context` tells the model, `message` tells you, " +
				"and `rewrite` replaces the command's start.",
			Choices: choices("deny", "ask", "context", "message", "rewrite"),
			Answer:  "deny",
		},
		text: &Question{
			Label:       "text",
			Help:        "The reason, and what to do instead. For `rewrite`, the command's new start.",
			Placeholder: "such as Use pnpm.",
			check:       engine.Option{Kind: engine.Text}.Check,
		},
		example: askExample(),
	}

	r.example.Help += " The rule keeps it as a test."

	questions := []*Question{r.name}
	for _, option := range rules.Recipe.Options() {
		if slices.Contains([]string{"commands", "unless", "paths"}, option.Name) {
			r.conditions = append(r.conditions, askOption(option, nil))
			questions = append(questions, r.conditions[len(r.conditions)-1].Question)
		}
	}

	return &Form{
		Title:     "A new rule",
		Questions: append(questions, r.action, r.text, r.example),
		Try:       func() Verdict { return d.tryRule(r.currentItem, r.example.Answer) },
		save:      r.save,
	}
}

// checkRuleName returns an error for a name that is empty, taken or not valid.
func (d *Draft) checkRuleName(name string) error {
	name = strings.TrimSpace(name)
	if name == "" {
		return errors.New("must not be empty")
	}
	if d.find(func(item *Item) bool { return item.Kind == Rule && item.Name == name }) != nil {
		return fmt.Errorf("there is a rule called %s already; choose another name, or edit its options", name)
	}

	_, err := recipes.Find("rules." + name)
	return err
}

// currentItem returns the rule as answered so far. A missing name or text gets a placeholder, so that the rule can be
// tried before it is complete.
func (r *ruleForm) currentItem() (Item, error) {
	name := cmp.Or(strings.TrimSpace(r.name.Answer), "new")
	item, err := withAnswers(*ruleItem(engine.Instance{Recipe: rules.Recipe, Name: name}), r.conditions)
	if err != nil {
		return item, err
	}
	// A rule without a condition would match every call.
	if len(item.values) == 0 {
		return item, &AnswerError{Question: r.conditions[0].Question, Err: errors.New("give a command, or else a path")}
	}

	item.values[r.action.Answer] = []string{cmp.Or(strings.TrimSpace(r.text.Answer), "…")}
	return item, validateOptions(item, r.conditions)
}

func (r *ruleForm) save() error {
	item, err := r.currentItem()
	if err != nil {
		return err
	}

	r.keepExample(&item)
	item.choice = wanted
	r.draft.add(&item)
	return nil
}

// keepExample stores the example command in the rule's catches or passes list, which apply checks from then on.
func (r *ruleForm) keepExample(item *Item) {
	verdict := r.draft.tryRule(r.currentItem, r.example.Answer)
	if verdict.Word == "" || item.values["paths"] != nil {
		return
	}

	key := "catches"
	if verdict.Word == verdictPass {
		key = "passes"
	}
	item.values[key] = []string{strings.TrimSpace(r.example.Answer)}
	// An example whose verdict depends on this project's state fails that check, and is not kept.
	if validateOptions(*item, nil) != nil {
		delete(item.values, key)
	}
}

func askExample() *Question {
	return &Question{
		Label:       "try",
		Help:        "A shell command to try the rule on. It is never run.",
		Placeholder: "such as cd web && npm install left-pad",
	}
}

// tryRule judges a shell command as the installed hook would, with the rule that answered returns. The command is never
// run.
func (d *Draft) tryRule(answered func() (Item, error), command string) Verdict {
	if strings.TrimSpace(command) == "" {
		return Verdict{Text: "Type a command under `try`, and see here what the rule does with it."}
	}
	item, err := answered()
	if err != nil {
		return Verdict{Text: err.Error()}
	}

	instance := item.planned()
	call := hook.ToolCall{Name: "Bash", Command: command}
	payload, err := hook.Read(strings.NewReader(hook.NewPayload(instance.Events()[0], d.State.Project, call, command)))
	if err != nil {
		return Verdict{Text: err.Error()}
	}

	result := trial.Result{Verdict: verdictPass}
	if results := trial.Run([]engine.Instance{instance}, nil, payload, d.State.Project); len(results) > 0 {
		result = results[0]
	}

	verdict := Verdict{Word: result.Verdict, Text: cmp.Or(result.Reason, "The rule does not match this command.")}
	switch result.Verdict {
	case string(hook.Deny):
		verdict.Tone = Bad
	case verdictPass:
		verdict.Tone = Good
	}
	return verdict
}
