package export

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sentinela/generator/install"
	"sentinela/internal/entry"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/version"
)

// build is an executable that can serve as the hook program.
type build struct {
	path    string
	content []byte
	lean    bool // It is sentinela-hook, which is only the hook, and not the whole program.
}

// addBuilds adds the builds under Binaries and, if that has none for this system, the one that is running.
func (e *exporter) addBuilds(folder string) error {
	builds := map[entry.System]build{}
	if e.Binaries != "" {
		if err := findBuilds(e.Binaries, builds); err != nil {
			return err
		}
	}

	if own := (entry.System{OS: runtime.GOOS, Arch: runtime.GOARCH}); builds[own].content == nil {
		path, err := install.Source()
		if err != nil {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		builds[own] = build{path: path, content: content}
	}

	var missing []string
	for _, system := range entry.Systems() {
		b, found := builds[system]
		name := folder + "/" + system.Program()
		e.files = append(e.files, exportFile{name: name, content: b.content, isProgram: true, isMissing: !found})
		if !found {
			missing = append(missing, system.String())
		}
	}
	if missing != nil {
		e.warn("there is no build for %s, so the hooks are off there; add them with --binaries",
			strings.Join(missing, ", "))
	}
	return nil
}

// findBuilds adds the builds under dir, and prefers a lean one. It reads from each executable what it was built for, so
// the folders may have any names.
func findBuilds(dir string, builds map[entry.System]build) error {
	err := filepath.WalkDir(paths.Physical(dir), func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() || !strings.HasPrefix(file.Name(), "sentinela") {
			return err
		}
		system, lean, isBuild := identifyBuild(path)
		earlier, found := builds[system]
		if !isBuild || earlier.lean && !lean {
			return nil
		}

		content, err := os.ReadFile(path)
		switch {
		case err != nil:
			return err
		// A Go program holds the names of its functions, and this package is new in 0.3.0.
		case !bytes.Contains(content, []byte("sentinela/internal/lock.")):
			return fmt.Errorf("%s is older than 0.3.0 and cannot run these hooks; use the builds of %s",
				path, version.Current)
		case found && earlier.lean == lean && !bytes.Equal(earlier.content, content):
			return fmt.Errorf("%s and %s are different builds for %s; keep one", earlier.path, path, system)
		}
		builds[system] = build{path, content, lean}
		return nil
	})

	if err == nil && len(builds) == 0 {
		err = fmt.Errorf("%s holds no build of sentinela; unpack the release's archives there", dir)
	}
	if err != nil {
		return fmt.Errorf("--binaries: %w\nNothing was written", err)
	}
	return nil
}

// identifyBuild reports whether the file at path is a build of sentinela for a supported system, and for which.
func identifyBuild(path string) (system entry.System, lean, isBuild bool) {
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return system, false, false
	}

	for _, setting := range info.Settings {
		switch setting.Key {
		case "GOOS":
			system.OS = setting.Value
		case "GOARCH":
			system.Arch = setting.Value
		}
	}

	lean = info.Path == "sentinela/cmd/"+entry.LeanProgram
	isOurs := lean || info.Path == "sentinela/cmd/sentinela"
	return system, lean, isOurs && slices.Contains(entry.Systems(), system)
}
