package lockfile

import (
	"encoding/hex"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest"
	"sentinela/generator/manifest/layers"
	"sentinela/internal/lock"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/store"
)

// A pin holds its files a line at a time, so that an update shows in review as the source's own diff would.
const (
	pinPrefix = "pinned "
	commitKey = "commit"
	sumKey    = "sum" // The sum shows that no merge has mixed the lines of two updates.
	fileKey   = "file"
	lineKey   = "line"
)

// pinSections returns a section for each pin, such as [pinned preset:safe].
func pinSections(pins []layers.Pin) (sections []lock.Section) {
	for _, pin := range pins {
		var fields []lock.Field
		if pin.Commit != "" {
			fields = append(fields, textField(commitKey, pin.Commit))
		}
		fields = append(fields, textField(sumKey, sum(pin.Files)))

		for _, file := range pin.Files {
			if file.Path != "" {
				fields = append(fields, textField(fileKey, file.Path))
			}
			for line := range strings.Lines(file.Text) {
				fields = append(fields, textField(lineKey, strings.TrimSuffix(line, "\n")))
			}
		}
		sections = append(sections, lock.Section{Name: pinPrefix + pin.Name, Fields: fields})
	}
	return sections
}

// sum returns a short hash of a pin's files.
func sum(files []layers.File) string {
	texts := lists.Map(files, func(file layers.File) string { return file.Path + "\x00" + file.Text + "\x00" })
	return store.Key(strings.Join(texts, ""))
}

// decodePins reads the pins by name. A pin whose sum is wrong loses its files, and keeps its commit.
func decodePins(sections []lock.Section) map[string]layers.Pin {
	pins := map[string]layers.Pin{}
	for _, section := range sections {
		name, isPin := strings.CutPrefix(section.Name, pinPrefix)
		if !isPin {
			continue
		}

		// An earlier release left a URL's credential in the name.
		name = manifest.Source{Git: name}.Public().Git
		pin := layers.Pin{Name: name}
		commit := section.Get(commitKey).Str
		// The commit is passed to git as a ref, so nothing but a hash is accepted.
		if _, notHash := hex.DecodeString(commit); notHash == nil {
			pin.Commit = commit
		}
		if files := pinnedFiles(section); sum(files) == section.Get(sumKey).Str {
			pin.Files = files
		}
		pins[name] = pin
	}
	return pins
}

// pinnedFiles puts a pin's files together from its lines. A preset has one file, without a path.
func pinnedFiles(section lock.Section) (files []layers.File) {
	var path string
	var text strings.Builder
	finishFile := func() {
		if text.Len() > 0 {
			files = append(files, layers.File{Path: path, Text: text.String()})
		}
		text.Reset()
	}

	for _, field := range section.Fields {
		switch value := tree.ParseJSON(field.JSON).Text; field.Key {
		case fileKey:
			finishFile()
			path = value
		case lineKey:
			text.WriteString(value + "\n")
		}
	}
	finishFile()
	return files
}

// Copies returns the files that the pins in a lock's text bring into the project. The lock may be damaged.
func Copies(text string) (files []layers.File) {
	if !strings.Contains(text, "\n"+lock.FilesKey+" = ") {
		return nil
	}
	for _, side := range lock.Salvage(text) {
		for _, pin := range decodePins(side.Sections) {
			files = append(files, pin.Copies()...)
		}
	}
	return files
}
