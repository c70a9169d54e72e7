package export

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sentinela/generator"
	"sentinela/generator/install"
	"sentinela/generator/transaction"
	"sentinela/internal/entry"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/textfile"
)

// checksumsFile lists what an export wrote, which is all that a later one may replace. sha256sum -c reads it.
const checksumsFile = "SHA256SUMS"

// Export is a plan for an export's text files, with the executables that go with them.
type Export struct {
	*generator.Plan
	// Programs are kept out of the plan's changes, which are text and have a limit on their size.
	Programs []generator.Change

	builds []string // These are the paths that the builds of all systems would have.
}

// exportFile is a file that the export should have. Nil content stands for one to delete.
type exportFile struct {
	name      string // It is the path from the export's folder, with slashes.
	content   []byte
	isProgram bool
}

func (e *exporter) add(name, text string) {
	e.files = append(e.files, exportFile{name: name, content: []byte(text)})
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// checksums returns the text of the list of checksums, in the format of sha256sum.
func checksums(files []exportFile) (text string) {
	for _, file := range files {
		text += checksum(file.content) + "  " + file.name + "\n"
	}
	return text
}

// parseChecksums returns the sums by name, and whether the text is such a list. A name that leads out of the folder,
// such as ../x, makes it invalid.
func parseChecksums(text string) (sums map[string]string, ok bool) {
	sums = map[string]string{}
	for line := range strings.Lines(text) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if !filepath.IsLocal(name) {
			return nil, false
		}
		sums[name] = sum
	}
	return sums, true
}

// plan compares the gathered files with the export's folder. The list of checksums goes into the subfolder ownFolder.
func (e *exporter) plan(ownFolder string) (*Export, error) {
	export := &Export{Plan: &generator.Plan{Target: e.state.Target, Warnings: e.warnings}}
	export.Instances = e.joined.Instances
	export.Settings = e.Dir // A writer takes the lock for this path.

	listPath := filepath.Join(e.Dir, ownFolder, checksumsFile)
	list, err := textfile.ReadBytes(listPath)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	written, isList := parseChecksums(string(list))
	if !isList {
		return nil, export.inTheWay(listPath)
	}

	// A file that only an earlier export wrote is deleted.
	files := slices.Clone(e.files)
	for _, name := range slices.Sorted(maps.Keys(written)) {
		isWanted := slices.ContainsFunc(files, func(f exportFile) bool { return f.name == name })
		if !isWanted && strings.HasPrefix(name, ownFolder+"/") {
			files = append(files, exportFile{name: name, isProgram: true})
		}
	}

	for _, system := range entry.Systems() {
		export.builds = append(export.builds, filepath.Join(e.Dir, ownFolder, system.Program()))
	}
	for _, file := range files {
		if err := e.checkFile(file, export.builds); err != nil {
			return nil, err
		}
		if err := export.addFile(filepath.Join(e.Dir, file.name), file, written[file.name]); err != nil {
			return nil, err
		}
	}
	export.addText(listPath, list, []byte(checksums(e.files)))
	return export, export.Verify()
}

// checkFile refuses a file that a stranger's link leads elsewhere or that holds a credential, and the deletion of a
// build that the hooks still need.
func (e *exporter) checkFile(file exportFile, builds []string) error {
	path := filepath.Join(e.Dir, file.name)
	dropsBuild := file.content == nil && slices.Contains(builds, path) && paths.Exists(path)
	if dropsBuild && len(e.joined.Instances) > 0 {
		return fmt.Errorf("%s is a build that this export would lose, which turns the hooks off on that system; "+
			"give it with --binaries, or delete it yourself\nNothing was written", e.state.Name(path))
	}
	if err := e.state.CheckLinks(path); err != nil || file.isProgram {
		return err
	}
	_, err := e.state.CheckCopies(e.joined, generator.Change{Path: path, After: file.content})
	return err
}

// addFile plans one file, or its deletion if it has no content. A file that is already at the path must be the same, or
// have the checksum that the last export recorded.
func (x *Export) addFile(path string, file exportFile, writtenSum string) error {
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w\nNothing was written", err)
	}

	isUpToDate := bytes.Equal(withLF(before), withLF(file.content))
	isAsWritten := checksum(before) == writtenSum || checksum(withLF(before)) == writtenSum
	isOurs := before == nil || isUpToDate || isAsWritten
	cannotStay := before != nil && (file.content == nil || !paths.IsExecutable(path))
	switch {
	case !isOurs && file.content == nil: // Someone has changed a file that is no longer needed, so it stays.
	case !isOurs:
		return x.inTheWay(path)
	case !file.isProgram:
		x.addText(path, before, file.content)
	case !bytes.Equal(before, file.content) || cannotStay:
		x.Programs = append(x.Programs, generator.Change{Path: path, Before: before, After: file.content})
	}
	return nil
}

// addText plans a text file that every user of the machine can read. A file that differs only in the line endings which
// a checkout gave it is left alone.
func (x *Export) addText(path string, before, after []byte) {
	if bytes.Equal(withLF(before), after) {
		after = before
	}
	x.Add(generator.Change{Path: path, Before: before, After: after, Mode: 0o644})
}

func withLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

// inTheWay returns the error for a file that the export would overwrite and did not write.
func (x *Export) inTheWay(path string) error {
	return fmt.Errorf("%s is not as an export left it, and would be lost; move it, or export to another folder\n"+
		"Nothing was written", x.Name(path))
}

// Diff returns a line for each executable, followed by the unified diff of the text files.
func (x *Export) Diff() (diff string) {
	for _, program := range x.Programs {
		verb := "is written"
		if program.After == nil {
			verb = "is deleted"
		}
		diff += fmt.Sprintf("Binary file %s %s\n", x.Name(program.Path), verb)
	}
	return diff + x.Plan.Diff()
}

// Apply writes the executables, and then the files that start them.
func (x *Export) Apply() error {
	if err := x.Verify(); err != nil {
		return err
	}
	if err := x.writePrograms(); err != nil {
		return fmt.Errorf("%w\nRun the command again to finish", err)
	}

	_, err := x.Plan.Apply()
	return err
}

// writePrograms replaces or deletes the executables one by one, under the lock for the export's folder.
func (x *Export) writePrograms() error {
	unlock, err := transaction.Lock(x.Settings)
	if err != nil {
		return err
	}
	defer unlock()

	for _, path := range x.builds {
		transaction.RemoveLeftovers(path) // A run that was killed may have had other builds than this one.
	}
	for _, program := range x.Programs {
		if err := writeProgram(program); err != nil {
			return err
		}
	}
	return nil
}

func writeProgram(program generator.Change) error {
	if program.After == nil {
		err := os.Remove(program.Path)
		_ = os.Remove(filepath.Dir(program.Path)) // This fails unless the folder is empty.
		return err
	}

	return install.WriteProgram(program.Path, bytes.NewReader(program.After), time.Now())
}
