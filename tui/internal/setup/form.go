package setup

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sentinela/internal/engine"
)

// Form is a few questions whose answers change the draft together, or not at all.
type Form struct {
	Title     string
	About     string
	Questions []*Question
	// Try, if set, judges the answers so far, for example by trying a rule on the user's sample command.
	Try func() Verdict

	save func() error
}

// Question is one field of a form. Its answer is text, and one of the choices if it has any.
type Question struct {
	Label       string
	Help        string
	Placeholder string
	Choices     []Choice
	Multiline   bool // The answer has one value on each line.
	Long        bool // The answer is one line, which may be longer than the screen.
	Answer      string

	check func(answer string) error
}

// Choice is one possible answer, with an optional explanation.
type Choice struct{ Value, Note string }

// Verdict is the result of [Form.Try]: one word, such as "deny", and an explanation.
type Verdict struct {
	Word string // Word is "" if nothing could be tried.
	Tone Tone
	Text string
}

// Tone is how a verdict should look.
type Tone int

// The tone selects the colour of a verdict's word.
const (
	Neutral Tone = iota
	Good
	Bad
)

func choices(values ...string) (all []Choice) {
	for _, value := range values {
		all = append(all, Choice{Value: value})
	}
	return all
}

// Check returns an [AnswerError] if the answer is not valid.
func (q *Question) Check(answer string) error {
	if q.check == nil {
		return nil
	}
	if err := q.check(answer); err != nil {
		return &AnswerError{Question: q, Err: err}
	}
	return nil
}

// AnswerError is a fault in one question's answer.
type AnswerError struct {
	Question *Question
	Err      error
}

func (e *AnswerError) Error() string { return e.Question.Label + ": " + e.Err.Error() }

// Save checks the answers and puts them in the draft.
func (f *Form) Save() error {
	for _, q := range f.Questions {
		if err := q.Check(q.Answer); err != nil {
			return err
		}
	}
	return f.save()
}

// optionQuestion asks for one option of a recipe or rule. It keeps the initial answer, to tell whether it was edited.
type optionQuestion struct {
	*Question
	option  engine.Option
	initial string
}

const (
	yes = "yes"
	no  = "no"
)

// askOption returns the question for an option, in the form that suits its kind, with values as the initial answer.
func askOption(option engine.Option, values []string) optionQuestion {
	q := optionQuestion{option: option, Question: &Question{Label: option.Name, Help: option.Help + "."}}
	q.Answer = strings.Join(values, ", ")

	switch {
	case option.Kind == engine.Switch:
		q.Choices = choices(yes, no)
		q.Answer = no
		if slices.Equal(values, []string{"true"}) {
			q.Answer = yes
		}
	case len(option.Choices) > 0:
		q.Choices = choices(option.Choices...)
	case option.Kind == engine.Names:
		q.Help += " Put commas between them."
		q.Long = true
	case option.IsList():
		q.Help += " One on each line."
		q.Multiline = true
		q.Answer = strings.Join(values, "\n")
	}

	if len(option.Example) > 0 && q.Choices == nil {
		q.Placeholder = "such as " + option.Example[0]
	}
	q.initial = q.Answer
	q.check = func(answer string) error {
		_, err := q.parse(answer)
		return err
	}
	return q
}

// parse turns an answer into the option's values.
func (q optionQuestion) parse(answer string) ([]string, error) {
	switch {
	case q.option.Kind == engine.Switch:
		return []string{strconv.FormatBool(answer == yes)}, nil
	case !q.Multiline:
		return q.option.Parse(strings.ReplaceAll(strings.TrimSpace(answer), "\n", ","))
	}

	values := []string{}
	for line := range strings.Lines(answer) {
		line = strings.TrimSpace(line)
		if line != "" {
			values = append(values, line)
		}
	}
	return values, q.option.CheckAll(values)
}

// withAnswers returns a copy of the item with the edited answers as its values. An answer that matches the manifest
// leaves no value, so that nothing is written for it.
func withAnswers(item Item, questions []optionQuestion) (Item, error) {
	earlier := item.values
	item.values = engine.Values{}
	maps.Copy(item.values, earlier)

	for _, q := range questions {
		if q.Answer == q.initial {
			continue
		}
		values, err := q.parse(q.Answer)
		if err != nil {
			return item, &AnswerError{Question: q.Question, Err: err}
		}

		switch name := q.option.Name; {
		case slices.Equal(values, item.instance.Value(name)):
			delete(item.values, name)
		case len(values) == 0 && len(q.option.Default) == 0:
			item.values[name] = nil // A nil value takes the key out of the manifest.
		default:
			item.values[name] = values
		}
	}
	return item, nil
}

// validateOptions returns an error if an item's options do not fit together. The error is an [AnswerError] if one of
// the questions asks for the option at fault.
func validateOptions(item Item, questions []optionQuestion) error {
	err := item.planned().Validate()
	for _, q := range questions {
		if err != nil && q.option.Name == engine.OptionAtFault(err) {
			return &AnswerError{Question: q.Question, Err: err}
		}
	}
	return err
}

// OptionsForm asks for the options of a recipe or rule. Saving it ticks the item.
func (d *Draft) OptionsForm(item *Item) *Form {
	form := &Form{Title: item.Name + ": " + item.Summary, About: item.Details}

	var questions []optionQuestion
	for _, option := range item.instance.Recipe.Options() {
		q := askOption(option, item.planned().Value(option.Name))
		questions = append(questions, q)
		form.Questions = append(form.Questions, q.Question)
	}

	answered := func() (Item, error) {
		edited, err := withAnswers(*item, questions)
		if err == nil {
			err = validateOptions(edited, questions)
		}
		return edited, err
	}

	if item.Kind == Rule {
		example := askExample()
		form.Questions = append(form.Questions, example)
		form.Try = func() Verdict { return d.tryRule(answered, example.Answer) }
	}

	form.save = func() error {
		edited, err := answered()
		if err == nil {
			item.values = edited.values
			item.choice = wanted
		}
		return err
	}
	return form
}

// QuestionAt returns the index of the question that an error is about, or -1.
func (f *Form) QuestionAt(err error) int {
	if fault, placed := errors.AsType[*AnswerError](err); placed {
		return slices.Index(f.Questions, fault.Question)
	}
	return -1
}
