package shell

import (
	"cmp"
	"io/fs"
	"math"
	"path"
	"runtime"
	"strconv"
	"strings"
	"time"

	"sentinela/internal/sys/wordlist"
)

// fileTest is one of find's tests, such as -name x, applied to a file that is known.
type fileTest func(file *foundFile) Status

func undecided(*foundFile) Status { return Unsure }

// test parses one of find's tests. A test that is not modelled is [Unsure] for every file.
func (f *finder) test(name string) predicate {
	const withoutValue = "-executable -readable -writable -nouser -nogroup"
	const withValue = "-name -iname -path -wholename -ipath -regex -iregex -type -xtype -size -mtime -mmin " +
		"-atime -amin -ctime -cmin -newer -anewer -cnewer -newermt -perm " +
		"-user -group -uid -gid -links -inum -lname -samefile"

	var decide fileTest = undecided
	switch {
	case name == "-false":
		return always(Fails)
	case name == "-empty":
		decide = f.isEmpty
	case wordlist.Has(withValue, name):
		decide = testWithValue(name, f.next())
	case !wordlist.Has(withoutValue, name):
		f.unsure = true // Both -daystart and -regextype change other tests, and any word may take a value.
	}

	return func(file *foundFile, _ Status) Status {
		// After a word that is not modelled, only the tests that no option can change are still decided.
		if file.entry == nil || f.unsure && !wordlist.Has("-name -iname -type", name) {
			return Unsure
		}
		return decide(file)
	}
}

// testWithValue returns the model of a test that takes a value.
func testWithValue(name, value string) fileTest {
	if !Known(value) {
		return undecided
	}

	switch name {
	case "-name":
		return globTest(value, func(file *foundFile) string { return file.base })
	case "-iname":
		return globTest(strings.ToLower(value), func(file *foundFile) string { return strings.ToLower(file.base) })
	case "-path", "-wholename":
		return globTest(value, func(file *foundFile) string { return file.name })
	case "-regex":
		return regexTest(value)
	case "-type", "-xtype":
		return typeTest(value, name == "-xtype")
	case "-size":
		return sizeTest(value)
	case "-mtime":
		return ageTest(value, 24*time.Hour)
	case "-mmin":
		return ageTest(value, time.Minute)
	}
	return undecided
}

// globTest matches a glob as find does, where * crosses a slash. To make [path.Match] do so, slashes are replaced.
func globTest(glob string, subject func(*foundFile) string) fileTest {
	const slash = "\x01"
	if strings.Contains(glob, "[:") {
		return undecided
	}
	glob = strings.NewReplacer("/", slash, "[!", "[^").Replace(glob)

	return func(file *foundFile) Status {
		matched, err := path.Match(glob, strings.ReplaceAll(subject(file), "/", slash))
		if err != nil {
			return Unsure
		}
		return StatusOf(matched)
	}
}

// regexTest models -regex, which has the syntax of Emacs: that of a basic expression, except for + and ?.
func regexTest(value string) fileTest {
	basic := strings.NewReplacer("+", `\+`, "?", `\?`).Replace(value)
	expr, valid := posixRegexp(`^\(`+basic+`\)$`, false)
	if !valid || strings.Contains(value, "|") {
		return undecided
	}
	return func(file *foundFile) Status { return StatusOf(expr.MatchString(file.name)) }
}

// typeTest models -type or, with ofTarget, -xtype, which tests what a link leads to.
func typeTest(kinds string, ofTarget bool) fileTest {
	return func(file *foundFile) Status {
		switch kind := file.entry.Type(); {
		case kind.IsRegular():
			return StatusOf(strings.Contains(kinds, "f"))
		case kind.IsDir():
			return StatusOf(strings.Contains(kinds, "d"))
		case kind == fs.ModeSymlink && !ofTarget:
			return StatusOf(strings.Contains(kinds, "l"))
		}
		return Unsure
	}
}

// isEmpty models -empty.
func (f *finder) isEmpty(file *foundFile) Status {
	if file.entry.IsDir() {
		entries, _ := f.w.readDir(file.path)
		return StatusOf(len(entries) == 0)
	}

	info, err := file.entry.Info()
	if err != nil {
		return Unsure
	}
	return StatusOf(info.Mode().IsRegular() && info.Size() == 0)
}

// sizeTest models -size, which rounds a size up to whole units, so that -size -1M holds only for an empty file.
func sizeTest(value string) fileTest {
	number := strings.TrimRight(value, "bcwkMG")
	units := map[string]float64{"": 512, "b": 512, "c": 1, "w": 2, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}
	unit, known := units[value[len(number):]]
	if !known {
		return undecided
	}

	size := func(info fs.FileInfo) float64 { return float64(info.Size()) / unit }
	return numberTest(number, size, math.Ceil)
}

// ageTest models -mtime and -mmin. It rounds as GNU find does: days down and minutes up, except that "less than" takes
// minutes as they are.
func ageTest(value string, unit time.Duration) fileTest {
	round := math.Floor
	if unit == time.Minute && !strings.HasPrefix(value, "-") {
		round = math.Ceil
	}

	age := func(info fs.FileInfo) float64 { return float64(time.Since(info.ModTime())) / float64(unit) }
	return numberTest(value, age, round)
}

// numberTest compares a rounded measure of a file with a value: +N is more than N, -N is less, and N is equal.
func numberTest(value string, measure func(fs.FileInfo) float64, round func(float64) float64) fileTest {
	wanted := 0
	switch {
	case strings.HasPrefix(value, "+"):
		wanted = 1
	case strings.HasPrefix(value, "-"):
		wanted = -1
	}

	number, err := strconv.ParseUint(strings.TrimLeft(value, "+-"), 10, 53)
	if err != nil {
		return undecided
	}
	holds := func(amount float64) bool { return cmp.Compare(amount, float64(number)) == wanted }

	return func(file *foundFile) Status {
		info, err := file.entry.Info()
		if err != nil {
			return Unsure
		}

		amount := measure(info)
		roundingMatters := holds(math.Floor(amount)) != holds(math.Ceil(amount))
		if roundingMatters && runtime.GOOS != "linux" { // The find of BSD rounds in other ways.
			return Unsure
		}
		return StatusOf(holds(round(amount)))
	}
}
