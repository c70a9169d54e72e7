package tui

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/huh"

	"sentinela/internal/client/settings"
	"sentinela/tui/internal/setup"
)

// RunAccessible is [Run] for a screen reader: it asks numbered questions, one after another, and never redraws.
// The end of the input cancels it.
func RunAccessible(in io.Reader, out io.Writer, dir string, scope settings.Scope) (*Plans, error) {
	draft, err := setup.Open(dir, scope)
	if err != nil {
		return nil, err
	}

	d := &dialogue{draft: draft, in: &answerReader{Reader: in}, out: out}
	d.tellFindings()
	for !d.in.ended && !d.done {
		d.menu()
	}
	return d.plan, d.err
}

// dialogue is the state of one run of [RunAccessible].
type dialogue struct {
	outcome
	draft *setup.Draft
	in    *answerReader
	out   io.Writer
}

// answerReader gives huh one byte at a time, since each of huh's prompts drops what it has read ahead. It also records
// the end of the input, which huh would take for a default answer, and gives empty lines from there on.
type answerReader struct {
	io.Reader
	ended bool
}

func (a *answerReader) Read(p []byte) (int, error) {
	if !a.ended {
		if n, err := a.Reader.Read(p[:1]); n > 0 || err == nil {
			return n, nil
		}
	}
	a.ended = true
	return copy(p, "\n"), nil
}

func (d *dialogue) say(format string, args ...any) {
	fmt.Fprintln(d.out, printable(fmt.Sprintf(format, args...)))
}

// ask prompts for one field, and reports whether an answer was given.
func (d *dialogue) ask(field huh.Field) bool {
	err := field.WithTheme(theme()).RunAccessible(d.out, d.in)
	d.say("")
	return err == nil && !d.in.ended
}

// action is one line of a menu.
type action struct {
	text string
	do   func()
}

// offer shows a numbered menu and performs the chosen action. An empty answer chooses the first.
func (d *dialogue) offer(title string, actions []action) {
	var options []huh.Option[int]
	for i, a := range actions {
		options = append(options, huh.NewOption(printable(a.text), i))
	}

	picked := 0
	if d.ask(huh.NewSelect[int]().Title(title + " Enter alone picks 1.").Options(options...).Value(&picked)) {
		actions[picked].do()
	}
}

// tellFindings prints what the opening screen shows: the project's facts and doctor's findings.
func (d *dialogue) tellFindings() {
	for _, fact := range d.draft.Facts {
		d.say("%s: %s", fact.Name, cmp.Or(strings.ReplaceAll(fact.Value, "\n", "; "), fact.None))
	}

	d.say("Doctor: %s", d.draft.Diagnosis())
	for _, f := range d.draft.Findings {
		d.say("%s in %s, line %d: %s", f.Severity, f.File, f.Line, strings.Replace(f.Message, "\n", ". Fix: ", 1))
	}
	d.say("")
}

// menu lists the ticked items and performs one action of the main menu.
func (d *dialogue) menu() {
	d.say("Ticked, in the %s scope:", d.draft.State.Scope)
	ticked := d.draft.Chosen(false)
	for _, item := range ticked {
		d.say("  %s", d.caption(item))
	}
	if len(ticked) == 0 {
		d.say("  nothing")
	}

	d.offer("What next?", []action{
		{"Preview", d.preview},
		{"Tick or untick", func() { d.offerToggle(d.draft.Listed(false)) }},
		{"Set options", d.setOptions},
		{"Add a rule", func() { d.fillForm(d.draft.RuleForm()) }},
		{"Add a permission rule", func() { d.fillForm(d.draft.PermissionForm()) }},
		{"Remove, tidy or share permission rules", func() { d.offerToggle(d.draft.Listed(true)) }},
		{"Change the scope", func() { d.fillForm(d.draft.ScopeForm()) }},
		{"Quit without writing", d.cancel},
	})
}

func (d *dialogue) caption(item *setup.Item) string {
	text := item.Label() + ": " + item.Summary
	if reason := d.draft.Reason(item); reason != "" {
		text += " (" + reason + ")"
	}
	return text
}

// offerToggle lets the user tick or untick one of the items.
func (d *dialogue) offerToggle(items []*setup.Item) {
	actions := []action{{"Go back", func() {}}}
	for _, item := range items {
		verb := "Tick "
		if d.draft.Ticked(item) {
			verb = "Untick "
		}

		actions = append(actions, action{verb + d.caption(item), func() {
			if err := d.draft.Toggle(item); err != nil {
				d.say("%v", err)
			}
		}})
	}
	d.offer("Which one?", actions)
}

func (d *dialogue) setOptions() {
	actions := []action{{"Go back", func() {}}}
	for _, item := range d.draft.Items {
		if item.HasOptions() {
			actions = append(actions, action{item.Name, func() { d.fillForm(d.draft.OptionsForm(item)) }})
		}
	}
	d.offer("Whose options?", actions)
}

// fillForm asks a form's questions in turn, and then saves the answers. If the form has a verdict, the user hears it
// and decides whether to save.
func (d *dialogue) fillForm(form *setup.Form) {
	d.say("%s", form.Title)
	for _, q := range form.Questions {
		if !d.askQuestion(q) {
			return
		}
	}

	again := action{"Go through the questions again", func() { d.fillForm(form) }}
	discard := action{"Discard the answers", func() {}}
	save := func() {
		if err := form.Save(); err != nil {
			d.say("%v", err)
			d.offer("What next?", []action{discard, again})
		}
	}
	if form.Try == nil {
		save()
		return
	}

	if verdict := form.Try(); verdict.Word != "" {
		d.say("Verdict: %s. %s", verdict.Word, verdict.Text)
	}
	d.offer("What next?", []action{{"Save", save}, again, discard})
}

// askQuestion asks one question until the answer is valid. It returns false if the input ends first.
func (d *dialogue) askQuestion(q *setup.Question) bool {
	d.say("%s", q.Help)
	if q.Choices != nil {
		var options []huh.Option[string]
		for _, c := range q.Choices {
			options = append(options, huh.NewOption(printable(strings.TrimSpace(c+" "+q.Notes[c])), c))
		}
		title := q.Label + ", now " + q.Answer + ":"
		return d.ask(huh.NewSelect[string]().Title(title).Options(options...).Value(&q.Answer))
	}

	if q.Answer != "" {
		d.say("Enter alone keeps: %s. A lone dash clears it.", strings.ReplaceAll(q.Answer, "\n", ", "))
	}
	var lines []string
	for {
		line := ""
		if !d.ask(huh.NewInput().Title(q.Label + ": ").Value(&line)) {
			return false
		}
		if line != "" {
			lines = append(lines, line)
		}
		if line == "" || line == "-" || !q.Multiline {
			break
		}
		d.say("Another line, or Enter alone to go on.")
	}

	answer := cmp.Or(strings.Join(lines, "\n"), q.Answer)
	if answer == "-" {
		answer = ""
	}
	if err := q.Check(answer); err != nil {
		d.say("%v", err)
		return d.askQuestion(q)
	}
	q.Answer = answer
	return true
}

// preview reads out what the plan would change, and asks for confirmation.
func (d *dialogue) preview() {
	plan, err := d.draft.Plan()
	if err != nil {
		d.say("This cannot be written: %v", err)
		d.offer("What next?", []action{{"Quit", func() { d.finish(nil, err) }}, {"Go back", func() {}}})
		return
	}
	if plan.IsEmpty() {
		d.finish(plan, nil)
		return
	}

	verbs := map[setup.Mark]string{setup.Added: "add ", setup.Removed: "remove ", setup.Changed: "change "}
	for _, section := range d.draft.Describe(plan) {
		d.say("%s:", section.Title)
		for _, line := range section.Lines {
			text := strings.Join(append([]string{line.Text}, line.Details...), ". ")
			if line.Name != "" {
				text = verbs[line.Mark] + line.Name + ". " + text
			}
			d.say("  %s", text)
		}
	}
	d.confirm(plan)
}

func (d *dialogue) confirm(plan *Plans) {
	d.offer("Write these changes?", []action{
		{"Write", func() { d.finish(plan, nil) }},
		{"Read the diff", func() {
			for line := range strings.Lines(plan.Diff()) {
				d.say("%s", strings.TrimRight(line, "\r\n"))
			}
			d.confirm(plan)
		}},
		{"Go back", func() {}},
	})
}
