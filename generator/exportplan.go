package generator

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"sentinela/generator/install"
	"sentinela/generator/transaction"
)

// checksumsFile lists what an export wrote, which is all that a later one may replace. sha256sum -c reads it.
const checksumsFile = "SHA256SUMS"

// Export is a plan for an export's text files, with the executables that go with them.
type Export struct {
	*Plan
	// Programs are kept out of the plan's changes, which are text and have a limit on their size.
	Programs []Change
}

type exportFile struct {
	name      string // from the export's folder, with slashes
	content   []byte
	isProgram bool
}

func (e *exporter) add(name, text string) {
	e.files = append(e.files, exportFile{name: name, content: []byte(text)})
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func checksums(files []exportFile) (text string) {
	for _, file := range files {
		text += checksum(file.content) + "  " + file.name + "\n"
	}
	return text
}

// parseChecksums returns the sums by name, and whether the text is such a list.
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

// plan compares the files with the folder. The list of checksums goes into ownFolder.
func (e *exporter) plan(ownFolder string) (*Export, error) {
	export := &Export{Plan: &Plan{Target: e.state.Target, Instances: e.joined.Instances, Warnings: e.warnings}}
	export.Settings = e.Dir // which is what a writer locks

	listPath := filepath.Join(e.Dir, ownFolder, checksumsFile)
	list, err := readFile(listPath)
	if err != nil {
		return nil, err
	}
	written, isList := parseChecksums(string(list))
	if !isList {
		return nil, export.inTheWay(listPath)
	}

	files := slices.Clone(e.files)
	for _, name := range slices.Sorted(maps.Keys(written)) {
		isWanted := slices.ContainsFunc(files, func(f exportFile) bool { return f.name == name })
		if !isWanted && strings.HasPrefix(name, ownFolder+"/") { // such as a build that no longer fits the lock
			files = append(files, exportFile{name: name, isProgram: true})
		}
	}

	for _, file := range files {
		if err := export.place(filepath.Join(e.Dir, file.name), file, written[file.name]); err != nil {
			return nil, err
		}
	}
	export.addText(listPath, list, []byte(checksums(e.files)))
	return export, export.checkSizes()
}

// place plans one file. What is at its path must be the same already, or have the sum that the last export noted.
func (x *Export) place(path string, file exportFile, writtenSum string) error {
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w\nNothing was written", err)
	}

	isOurs := before == nil || same(withLF(before), withLF(file.content)) ||
		checksum(before) == writtenSum || checksum(withLF(before)) == writtenSum
	switch {
	case !isOurs && file.content == nil:
	case !isOurs:
		return x.inTheWay(path)
	case !file.isProgram:
		x.addText(path, before, file.content)
	case !same(before, file.content) || before != nil && !isExecutable(path):
		x.Programs = append(x.Programs, Change{Path: path, Before: before, After: file.content})
	}
	return nil
}

// addText leaves alone the line endings that a checkout gave a file. Every user of the machine must be able to read it.
func (x *Export) addText(path string, before, after []byte) {
	x.add(Change{Path: path, Before: before, After: edited(before, string(withLF(before)), string(after)), mode: 0o644})
}

func withLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Mode()&0o100 != 0 || runtime.GOOS == "windows")
}

func (x *Export) inTheWay(path string) error {
	return fmt.Errorf("%s is not as an export left it, and would be lost; move it, or export to another folder\n"+
		"Nothing was written", x.Name(path))
}

// Diff is the plan's, after a line for each executable.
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
	if err := x.verify(); err != nil {
		return err
	}
	if err := x.writePrograms(); err != nil {
		return fmt.Errorf("%w\nRun the command again to finish", err)
	}

	_, err := x.Plan.Apply()
	return err
}

func (x *Export) writePrograms() error {
	unlock, err := transaction.Lock(x.Settings)
	if err != nil {
		return err
	}
	defer unlock()

	for _, program := range x.Programs {
		if err := writeProgram(program); err != nil {
			return err
		}
	}
	return nil
}

func writeProgram(program Change) error {
	if program.After == nil {
		err := os.Remove(program.Path)
		_ = os.Remove(filepath.Dir(program.Path)) // only if it is empty
		return err
	}

	return install.WriteProgram(program.Path, bytes.NewReader(program.After), time.Now())
}
