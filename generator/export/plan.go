package export

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator"
	"sentinela/internal/sys/paths"
)

// checksumsFile lists what an export wrote, which is all that a later one may replace. sha256sum -c reads it.
const checksumsFile = "SHA256SUMS"

// exportFile is a file that the export should have. Nil content stands for one that it should not have.
type exportFile struct {
	name      string // It is the path from the export's folder, with slashes.
	content   []byte
	isProgram bool
	isMissing bool // It is the build for a system of which none was given.
}

func (e *exporter) add(name, text string) {
	e.files = append(e.files, exportFile{name: name, content: []byte(text)})
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// checksums returns the text of the list of checksums, in the format of sha256sum.
func checksums(files []exportFile) (text string) {
	for _, file := range files {
		if file.content != nil {
			text += checksum(file.content) + "  " + file.name + "\n"
		}
	}
	return text
}

// finish compares the gathered files with the export's folder. The list of checksums goes into the subfolder ownFolder.
func (e *exporter) finish(ownFolder string) (_ *generator.Plan, err error) {
	list := generator.Change{Path: filepath.Join(e.Dir, ownFolder, checksumsFile), Mode: 0o644}
	if list.Before, err = list.Current(); err != nil {
		return nil, err
	}
	list.After = generator.UnlessCheckedOut(list.Before, []byte(checksums(e.files)))

	written := map[string]string{}
	for line := range strings.Lines(string(list.Before)) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if !filepath.IsLocal(name) { // No export writes a name such as ../x.
			return nil, e.inTheWay(list.Path)
		}
		written[name] = sum
	}

	// A file that only an earlier export wrote is deleted.
	for _, name := range slices.Sorted(maps.Keys(written)) {
		isKnown := slices.ContainsFunc(e.files, func(f exportFile) bool { return f.name == name })
		if !isKnown && strings.HasPrefix(name, ownFolder+"/") {
			e.files = append(e.files, exportFile{name: name, isProgram: true})
		}
	}

	for _, file := range e.files {
		if err := e.planFile(file, written[file.name]); err != nil {
			return nil, err
		}
	}
	e.plan.Add(list)
	return e.plan, e.plan.Verify()
}

// planFile plans one file, which every user of the machine can read. A file that is already at the path must be the
// same, or have the checksum that the last export recorded. It refuses a file that a stranger's link leads elsewhere or
// that holds a credential, and the deletion of a build that the hooks still need.
func (e *exporter) planFile(file exportFile, writtenSum string) (err error) {
	change := generator.Change{Path: filepath.Join(e.Dir, file.name), After: file.content, IsProgram: file.isProgram}
	if err := e.state.CheckLinks(change.Path); err != nil {
		return err
	}
	if change.Before, err = change.Current(); err != nil {
		return fmt.Errorf("%w\nNothing was written", err)
	}

	change.Mode = 0o755
	if !file.isProgram {
		// Every credential in the file counts as a copy, even one that the last export put there.
		asNew := generator.Change{Path: change.Path, After: file.content}
		if _, err := e.state.CheckCopies(e.joined, asNew); err != nil {
			return err
		}
		change.Mode = 0o644
		change.After = generator.UnlessCheckedOut(change.Before, file.content)
	}

	withLF := bytes.ReplaceAll(change.Before, []byte("\r\n"), []byte("\n"))
	isAsWritten := checksum(change.Before) == writtenSum || checksum(withLF) == writtenSum
	isLinkedProgram := file.isProgram && paths.IsLink(change.Path) // A write would reach a program installed elsewhere.
	isUpToDate := change.After != nil && bytes.Equal(change.Before, change.After)
	dropsBuild := file.isMissing && writtenSum != "" && change.Before != nil
	switch {
	case dropsBuild:
		return fmt.Errorf("%s is a build that this export would lose, which turns the hooks off on that system; "+
			"give it with --binaries, or delete it yourself\nNothing was written", e.plan.Name(change.Path))
	case change.Before == nil, isUpToDate, isAsWritten && !isLinkedProgram:
		e.plan.Add(change)
	case file.content != nil: // A changed file that is no longer needed just stays.
		return e.inTheWay(change.Path)
	}
	return nil
}

// inTheWay returns the error for a file that the export would overwrite and did not write.
func (e *exporter) inTheWay(path string) error {
	return fmt.Errorf("%s is not as an export left it, and would be lost; move it, or export to another folder\n"+
		"Nothing was written", e.plan.Name(path))
}
