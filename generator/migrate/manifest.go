package migrate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"sentinela/generator/edit/tomledit"
	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/internal/engine"
)

// The notice's message was this text, followed by the manifest's install_hint or by the default one.
const (
	noticeText = "sentinela is not installed on this machine, so its hooks are off, " +
		"and any guard refuses what it guards. "
	defaultHint = "Install it (ask your team where from), then run: sentinela apply"
)

// Upgrade gives a scope's own manifest the current version, if it is of format 1. A manifest that names no version is
// of format 1 if the settings beside it have such entries. It gets the line too, because without one an earlier
// release would convert the entries back.
func Upgrade(editor manifest.Editor, entries []Entry) {
	current := tree.ParseJSON(strconv.Itoa(manifest.Version))
	switch named := editor.Root.At(manifest.VersionKey); {
	case named == nil && len(entries) > 0:
		// The line goes first, since a comment above the first table may be about that table.
		editor.Prepend(manifest.VersionKey + " = " + current.Text)
	case named.Is(tree.Integer) && named.Text == "1":
		editor.Set([]string{manifest.VersionKey}, current, tomledit.Compact)
	}
}

// Rebuild returns the manifest from which the entries were written. If one of them could not have been written from
// any manifest, it returns that entry.
func Rebuild(entries []Entry) (rebuilt manifest.Manifest, unusable *Entry) {
	seen := map[string]engine.Values{}
	for _, old := range entries {
		instance := old.Instance
		if instance.Recipe == nil {
			if hint := strings.TrimPrefix(old.notice, noticeText); hint != defaultHint {
				rebuilt.InstallHint = hint
			}
			continue
		}

		earlier, isRepeat := seen[instance.ID()]
		disagrees := isRepeat && !maps.EqualFunc(earlier, instance.Values, slices.Equal)
		if old.hasUnknownFlags || disagrees || !slices.Contains(instance.Events(), old.EventName()) {
			return manifest.Manifest{}, &old
		}
		if !isRepeat {
			seen[instance.ID()] = instance.Values
			rebuilt.Instances = append(rebuilt.Instances, instance)
		}
	}
	return rebuilt, nil
}
