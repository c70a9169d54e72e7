package guards

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"sentinela/internal/engine"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/lists"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/repo"
	"sentinela/internal/sys/textfile"
	"sentinela/internal/toolchain"
)

// shortestSecret is the length below which a value is too likely to turn up in ordinary output.
const shortestSecret = 8

// knownSecrets is what secret-guard knows during one call. The values are read from their files when they are first
// needed, and are never stored.
type knownSecrets struct {
	pass      *engine.Pass
	isListed  func(path string) bool
	isFixture func(path string) bool
	values    func() []string // The longest comes first, so that a value which holds another is replaced whole.
}

func (g *secretGuard) secretsOf(pass *engine.Pass) *knownSecrets {
	root := sync.OnceValue(func() string { return paths.Physical(pass.Root()) })
	filter := sync.OnceValue(func() func(string) bool { return g.filterIn(root()) })

	k := &knownSecrets{pass: pass}
	k.isListed = func(path string) bool { return filter()(path) }
	k.isFixture = func(path string) bool { return paths.Patterns{Root: root(), Lines: g.Fixtures}.Match(path) }
	k.values = sync.OnceValue(func() (values []string) {
		for _, file := range k.findFiles(root(), g.Paths) {
			values = append(values, secretValues(file)...)
		}
		slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
		return values
	})
	return k
}

// filterIn returns a function that reports whether the options list a path. A folder named .env is a Python
// environment.
func (g *secretGuard) filterIn(root string) func(path string) bool {
	listed := paths.Patterns{Root: root, Lines: g.Paths}.Matcher()
	open := paths.Patterns{Root: root, Lines: slices.Concat(g.Except, g.Fixtures)}.Matcher()
	return func(path string) bool {
		return listed(path) && !open(path) && !strings.Contains(filepath.ToSlash(path), ".env/")
	}
}

// isSecretFile reports whether a file must not be shown. A listed file with no secret value in it may be shown if it is
// a certificate, or if git tracks it, as with an .envrc that only says "use flake".
func (k *knownSecrets) isSecretFile(path string) bool {
	if !k.isListed(path) || paths.IsDir(path) {
		return false
	}
	if len(secretValues(path)) > 0 {
		return true
	}

	_, isTracked := repo.Ask(filepath.Dir(path), "ls-files", "--error-unmatch", "--", filepath.Base(path))
	return !isTracked && !strings.Contains(textfile.Read(path), "-----BEGIN")
}

// fileSearch is the result of a search for secret files.
type fileSearch struct {
	Files []string
	At    time.Time
}

// findFiles returns the secret files of the project and of the home folder. Every call looks in the project's root and
// in the working folder. The search of the other folders is too slow for that, so its result is used for a minute.
func (k *knownSecrets) findFiles(root string, patterns []string) []string {
	stored := engine.SessionValue[fileSearch](k.pass, root+strings.Join(patterns, " "))
	search := stored.Get()
	if time.Since(search.At) > time.Minute {
		folders := toolchain.Project{Root: root}.Folders()
		for _, pattern := range patterns { // A pattern may name a hidden folder, or one outside the project.
			if strings.Contains(pattern, "/") {
				folder := filepath.Dir(paths.ExpandHome(strings.TrimLeft(pattern, "/")))
				folders = append(folders, paths.Join(root, folder))
			}
		}
		search = fileSearch{Files: pathsIn(folders, k.isListed), At: time.Now()}
		if !k.pass.Probe && k.pass.Session != "" {
			_ = stored.Set(search) // At worst, the next call searches again.
		}
	}

	found := slices.Concat(search.Files, pathsIn([]string{root, paths.Physical(k.pass.Cwd)}, k.isListed))
	slices.Sort(found)
	return slices.Compact(found)
}

// pathsIn returns the wanted paths that are directly inside the folders.
func pathsIn(folders []string, isWanted func(path string) bool) (found []string) {
	for _, folder := range slices.Compact(folders) {
		for _, name := range paths.Names(folder) {
			if path := filepath.Join(folder, name); isWanted(path) {
				found = append(found, path)
			}
		}
	}
	return found
}

// secretValues returns the values in a secret file that are worth hiding: those that look generated, whatever their
// name, and those that their name or place marks as a credential. It leaves out what is public, what the example file
// beside it shows too, and a plain word such as "postgres".
func secretValues(path string) (values []string) {
	content := textfile.Read(path)
	isCertificate := strings.HasPrefix(content, "-----BEGIN") && !strings.Contains(content, "PRIVATE KEY")
	if isCertificate || strings.Contains(content, "\x00") {
		return nil
	}
	example := textfile.Read(filepath.Dir(path), ".env.example")

	for line := range strings.Lines(strings.ReplaceAll(content, `\n`, "\n")) {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if value != "" && (strings.Contains(name, "PUBLI") || strings.HasSuffix(name, "_ID")) {
			continue
		}

		values = append(values, lists.Filter(strings.FieldsFunc(line, isOutsideToken), secrets.MayBeKey)...)

		value, _, _ = strings.Cut(value, " #")
		value = strings.Trim(value, "\"' \t")
		var named []string
		if finding, found := secrets.InValue(strings.TrimSpace(name), value); found {
			named = append(named, value[finding.Start:finding.End])
		}
		for _, finding := range secrets.Find(line) {
			named = append(named, line[finding.Start:finding.End])
		}
		values = append(values, slices.DeleteFunc(named, func(value string) bool {
			isWord := len(value) < 2*shortestSecret && strings.TrimFunc(value, unicode.IsLower) == ""
			isKeyHeading := strings.HasPrefix(value, "-----") // The lines of the key's body look generated.
			return len(value) < shortestSecret || isWord || isKeyHeading || strings.Contains(example, value)
		})...)
	}
	return values
}

func isOutsideToken(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("+/_-", r)
}
