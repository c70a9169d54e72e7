package setup

import (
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
	Choices     []string
	Notes       map[string]string // They explain the choices.
	Multiline   bool              // The answer has one value on each line.
	Long        bool              // The answer is one line, which may be longer than the screen.
	Answer      string

	check func(answer string) error
	// A question for an option of a recipe or rule keeps its initial answer, to tell whether it was edited.
	option  *engine.Option
	initial string
}

// Verdict is the result of [Form.Try]: one word, such as "deny", and an explanation.
type Verdict struct {
	Word string // Word is "" if nothing could be tried.
	Text string
}

// Check returns an error if the answer is not valid.
func (q *Question) Check(answer string) error {
	if q.check == nil {
		return nil
	}
	return faultIn(q.Label, q.check(answer))
}

// faultIn makes an error, if there is one, name the question or option at fault, if that is known.
func faultIn(label string, err error) error {
	if err == nil || label == "" {
		return err
	}
	return engine.Faultf(label, "%s: %w", label, err)
}

// QuestionAt returns the index of the question that an error is about, or -1.
func (f *Form) QuestionAt(err error) int {
	return slices.IndexFunc(f.Questions, func(q *Question) bool { return q.Label == engine.OptionAtFault(err) })
}

// Save checks the answers and puts them in the draft.
func (f *Form) Save() error {
	for _, q := range f.Questions {
		if err := q.Check(q.Answer); err != nil {
			return err
		}
	}
	return f.save()
}

const (
	yes = "yes"
	no  = "no"
)

// askOption returns the question for an option, in the form that suits its kind, with values as the initial answer.
func askOption(option engine.Option, values []string) *Question {
	q := &Question{Label: option.Name, Help: option.Help + ".", option: &option}
	q.Answer = strings.Join(values, ", ")

	switch {
	case option.Kind == engine.Switch:
		q.Choices = []string{yes, no}
		q.Answer = no
		if slices.Equal(values, []string{"true"}) {
			q.Answer = yes
		}
	case len(option.Choices) > 0:
		q.Choices = option.Choices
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
func (q *Question) parse(answer string) ([]string, error) {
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

// withAnswers returns a copy of the item with the edited answers as its values, or an error if they do not fit
// together. An answer that matches the manifest leaves no value, so that nothing is written for it.
func (f *Form) withAnswers(item Item) (*Item, error) {
	earlier := item.values
	item.values = engine.Values{}
	maps.Copy(item.values, earlier)

	for _, q := range f.Questions {
		if q.option == nil || q.Answer == q.initial {
			continue
		}

		switch values, err := q.parse(q.Answer); {
		case err != nil:
			return nil, faultIn(q.Label, err)
		case slices.Equal(values, item.instance.Value(q.Label)):
			delete(item.values, q.Label)
		case len(values) == 0 && len(q.option.Default) == 0:
			item.values[q.Label] = nil // A nil value takes the key out of the manifest.
		default:
			item.values[q.Label] = values
		}
	}

	err := item.planned().Validate()
	return &item, faultIn(engine.OptionAtFault(err), err)
}

// OptionsForm asks for the options of a recipe or rule. Saving it ticks the item.
func (d *Draft) OptionsForm(item *Item) *Form {
	form := &Form{Title: item.Name + ": " + item.Summary, About: item.Details}
	for _, option := range item.instance.Recipe.Options() {
		form.Questions = append(form.Questions, askOption(option, item.planned().Value(option.Name)))
	}

	answered := func() (*Item, error) { return form.withAnswers(*item) }
	if item.Kind == Rule {
		d.askExample(form, answered)
	}
	form.save = func() error {
		edited, err := answered()
		if err == nil {
			item.values = edited.values
			item.choice = new(true)
		}
		return err
	}
	return form
}
