package setup

import (
	"fmt"

	"sentinela/generator"
	"sentinela/generator/doctor"
)

const upkeep = "Upkeep"

// offerUpkeep lists what can be done to the user's existing files.
func (d *Draft) offerUpkeep(resolved *generator.Resolved) error {
	fixes, err := doctor.Fixes(d.dir, d.State.Scope)
	if err != nil {
		return err
	}

	if len(fixes) > 0 {
		d.fix = fixes[0]
		d.Items = append(d.Items, &Item{
			Kind:    Fix,
			Name:    "fix",
			Group:   upkeep,
			Summary: fmt.Sprintf("Fixes %d of doctor's findings", len(d.fixable())),
			Story:   "A matcher written `bash` never fires. It becomes `Bash`, and the hook starts running.",
			Details: "Only what has one right answer is fixed. The preview names each hook that starts running.",
		})
	}

	if d.canImport(resolved) {
		d.Items = append(d.Items, &Item{
			Kind:    Import,
			Name:    "import",
			Group:   upkeep,
			Summary: "Puts your existing settings in the manifest",
			Story:   "Someone deletes a deny rule from the settings, and `sentinela diff` now shows it.",
			Details: "The settings do not change. From then on, deleting a line of the manifest deletes the setting.",
		})
	}
	return nil
}

func (d *Draft) fixable() (findings []doctor.Finding) {
	for _, f := range d.Findings {
		if f.Fixable && f.File == d.State.Name(d.State.Settings) {
			findings = append(findings, f)
		}
	}
	return findings
}

// canImport reports whether the settings hold anything that the manifest does not.
func (d *Draft) canImport(now *generator.Resolved) bool {
	after, err := d.resolveAfter(generator.Request{Import: true})
	return err == nil && after.Settings != now.Settings // after an error, the preview says what is wrong
}

// changeTo returns a plan's change to a file, which is zero if there is none.
func changeTo(plan *generator.Plan, path string) generator.Change {
	for _, change := range plan.Changes {
		if change.Path == path {
			return change
		}
	}
	return generator.Change{}
}

// requiredBy says which of the user's choices cannot be had without an item, or returns "".
func (d *Draft) requiredBy(required *Item) string {
	if required.Kind != Import {
		return ""
	}

	for _, item := range d.Items {
		if item.isChanged() && item.unmanaged {
			return "only the settings file has " + item.Name
		}
	}
	return ""
}
