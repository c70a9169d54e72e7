package setup

import (
	"fmt"

	"sentinela/generator"
	"sentinela/generator/doctor"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/text"
)

// maintenanceGroup is the heading of the fix and import items.
const maintenanceGroup = "Upkeep"

// offerMaintenance adds the fix item if doctor can fix something, and the import item if there is something to import.
func (d *Draft) offerMaintenance(joined layers.Joined) error {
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
			Summary: fmt.Sprintf("Fixes %s in the settings", text.Count(len(d.fixable()), "fault")),
			Story:   "A matcher written `bash` never fires. It becomes `Bash`, and the hook starts running.",
			Details: "Only what has one right answer is fixed. The preview names each hook that starts running.",
			// If Claude Code discards the settings file, nothing else can be written until it is fixed.
			recommended: d.State.Discarded(),
		})
	}

	// If an import cannot be planned, it is not offered, and the preview says what is wrong.
	imported, err := d.layersAfter(generator.Request{Import: true})
	if err == nil && imported.Settings.JSON() != joined.Settings.JSON() {
		d.Items = append(d.Items, &Item{
			Kind:    Import,
			Name:    "import",
			Group:   maintenanceGroup,
			Summary: "Copies your existing settings into sentinela.toml",
			Story:   "Someone deletes a deny rule from the settings, and `sentinela diff` now shows it.",
			Details: "The settings do not change. From then on, deleting a line of the manifest deletes the setting.",
		})
	}
	return nil
}

// fixable returns the findings in this scope's settings file that doctor can fix.
func (d *Draft) fixable() []doctor.Finding {
	file := d.State.Name(d.State.Settings)
	return lists.Filter(d.Findings, func(f doctor.Finding) bool { return f.Fixable && f.File == file })
}
