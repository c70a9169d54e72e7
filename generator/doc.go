// Package generator turns a manifest, sentinela.toml, into a Claude Code settings file and a lock.
//
// Every command that writes goes through the same three steps:
//
//	target, err := generator.Locate(".", settings.Project)
//	state, err := generator.Read(target)                     // 1. Read.
//	plan, err := state.Plan(generator.Request{Set: recipes}) // 2. Plan.
//	notes, err := plan.Apply()                               // 3. Write.
//
// # Manifest and layers
//
// A [Target] names the files of one scope, and a [State] holds their contents. A [Request] is a change to the
// manifest, which is applied to a draft in memory (package manifest). The draft is then joined with the presets, files
// and git sources that it extends (package layers). The result lists every instance, which is a recipe or rule with its
// options, and the values under [settings].
//
// # Plan
//
// [State.Plan] works out the new bytes of each file, and writes nothing. Package ownership puts the manifest's values
// into the settings text and records which are sentinela's. Package handlers adds the entries that start the hook
// program. Package lockfile encodes what the hook program and the next plan will need. All edits are splices, so the
// bytes that belong to the user stay as they are. A plan is refused if the client would not load its result, and it
// carries warnings about whatever else may surprise the user. [Plan.Diff] is the preview.
//
// # Write
//
// [Plan.Apply] is the only writer. It installs the hook program (package install), checks that no file has changed
// since it was read, makes a backup, and replaces all of the files or none (package transaction). [Undo] makes a plan
// from the latest backup, and [Finish] completes a write that was killed halfway.
package generator
