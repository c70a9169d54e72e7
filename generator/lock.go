package generator

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"sentinela/generator/internal/jsonedit"
	"sentinela/generator/internal/manifest"
	"sentinela/recipes"
	"sentinela/recipes/hook/settings"
	"sentinela/recipes/lock"
)

// lockOf resolves a manifest. It holds only the options that were given, so a version with more options sees no drift.
func lockOf(m manifest.Manifest) (file lock.File) {
	for _, key := range m.Keys() {
		if *key.Value != "" {
			file.Top.Fields = append(file.Top.Fields, lock.Field{Key: key.Name, JSON: jsonedit.String(*key.Value)})
		}
	}

	for _, use := range m.Uses {
		section := sectionOf(use)
		if m.WithoutSentinela == manifest.Warn {
			section.Refuse = ""
		}
		file.Sections = append(file.Sections, section)
	}
	return file
}

func sectionOf(use recipes.Use) lock.Section {
	section := lock.Section{Name: "recipes." + use.Name}
	if use.IsRule() {
		section.Name = use.ID()
	}

	for _, option := range use.Recipe.Options {
		if values := use.Values[option.Name]; values != nil {
			section.Fields = append(section.Fields, lock.Field{Key: option.Name, JSON: readableJSON(option, values)})
		}
	}
	for _, h := range use.Hooks() {
		section.Refuse = cmp.Or(section.Refuse, h.Mentions)
	}
	return section
}

// readableJSON spells values as a reviewer would write them.
func readableJSON(option recipes.Option, values []string) string {
	if option.Kind == recipes.Number || option.Kind == recipes.Switch {
		return values[0]
	}
	if !option.IsList() {
		return jsonedit.String(values[0])
	}

	if option.Kind == recipes.Table {
		var members []string
		for key, value := range recipes.Rows(values) {
			members = append(members, jsonedit.String(key)+": "+jsonedit.String(value))
		}
		return "{" + strings.Join(members, ", ") + "}"
	}

	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = jsonedit.String(value)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// lockAfter returns the lock's new bytes. Line endings and a byte-order mark that a checkout gave it are no drift.
func (s *State) lockAfter(m manifest.Manifest) []byte {
	if m.Version < manifest.Format2 || len(m.Uses) == 0 {
		return nil
	}

	before := strings.TrimPrefix(settings.Decode(s.lock), "\uFEFF")
	after := lockOf(m).String()
	if strings.Contains(before, "\r\n") {
		after = strings.ReplaceAll(after, "\n", "\r\n")
	}
	return edited(s.lock, before, after)
}

// readLock finds what the lock holds. If it is unusable and entries need it, that is what its last good copy holds.
func (s *State) readLock(needed bool) {
	file, err := lock.Parse(settings.Decode(s.lock))
	if err == nil {
		err = unworkable(file)
	}
	if err != nil && s.lock != nil {
		s.LockError = s.lockError(err)
	}
	if err != nil && needed {
		file, err = lock.Parse(lock.MemoryOf(s.Lock).LastGood())
	}

	if err == nil {
		s.inForce = &file
		s.locked, _ = usesOf(file)
	}
}

// unworkable finds the damage that leaves a lock readable, as the hook does: a rule that a merge left without its action.
func unworkable(file lock.File) error {
	uses, unknown := usesOf(file)
	for _, use := range uses {
		if err := use.Check(); err != nil && unknown == nil {
			return fmt.Errorf("the lock is damaged: %s cannot work: %w", use.ID(), err)
		}
	}
	return nil
}

func (s *State) lockError(err error) error {
	fault := &FileError{Path: s.Lock, Name: s.Name(s.Lock), Line: 1, Column: 1, Err: err}
	if damage, placed := errors.AsType[*lock.Error](err); placed {
		fault.Line = damage.Line
		fault.Err = errors.New("the lock is damaged: " + damage.Problem)
	}
	return fault
}

// usesOf returns a lock's recipes and rules, and names what this version does not know of them.
func usesOf(file lock.File) (uses []recipes.Use, unknown []string) {
	for _, section := range file.Sections {
		if !strings.HasPrefix(section.Name, "recipes.") && !strings.HasPrefix(section.Name, "rules.") {
			continue
		}
		use, err := recipes.Find(strings.TrimPrefix(section.Name, "recipes."))
		if err != nil {
			unknown = append(unknown, section.Name)
			continue
		}

		use.Format = manifest.Format2
		for _, field := range section.Fields {
			switch option, err := use.Recipe.Option(field.Key); {
			case lock.IsAnnotation(field.Key):
			case err != nil || !fits(option, field.Values()):
				unknown = append(unknown, section.Name+"."+field.Key)
			default:
				use.Values[field.Key] = field.Values()
			}
		}
		uses = append(uses, use)
	}
	return uses, unknown
}

func fits(option recipes.Option, values []string) bool {
	return (option.IsList() || len(values) == 1) && option.CheckAll(values) == nil
}
