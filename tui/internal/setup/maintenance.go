package setup

import (
	"fmt"

	"sentinela/generator"
	"sentinela/generator/doctor"
)

// maintenanceGroup is the heading of the fix and import items.
const maintenanceGroup = "Upkeep"

// offerMaintenance adds the fix item if doctor can fix something, and the import item if there is something to import.
func (d *Draft) offerMaintenance(resolved *generator.Resolved) error {
	fixes, err := doctor.Fixes(d.dir, d.State.Scope)
	if err != nil {
		return err
	}

	if len(fixes) > 0 {
		d.fix = fixes[0]
		d.Items = append(d.Items, &Item{
			Kind:    Fix,
			Name:    "fix",
			Group:   maintenanceGroup,
			Summary: fmt.Sprintf("Fixes %d of doctor's findings", len(d.fixable())),
			Story:   "A matcher written `bash` never fires. It becomes `Bash`, and the hook starts running.",
			Details: "Only what has one right answer is fixed. The preview names each hook that starts running.",
		})
	}

	if d.canImport(resolved) {
		d.Items = append(d.Items, &Item{
			Kind:    Import,
			Name:    "import",
			Group:   maintenanceGroup,
			Summary: "Puts your existing settings in the manifest",
			Story:   "Someone deletes a deny rule from the settings, and `sentinela diff` now shows it.",
			Details: "The settings do not change. From then on, deleting a line of the manifest deletes the setting.",
		})
	}
	return nil
}

// fixable returns the findings in this scope's settings file that doctor can fix.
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
	return err == nil && after.Settings != now.Settings // After an error, the preview says what is wrong.
}

// whyRequired says why an item must stay ticked, or returns "". Only import can be required: a permission rule that the
// manifest lacks has to be imported before it can be removed.
func (d *Draft) whyRequired(required *Item) string {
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
