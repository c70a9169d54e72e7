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

// fileTest is one of find's tests, such as -name x, applied to a file that is known. It is nil if it is not modelled.
type fileTest func(file *foundFile) Status

// test parses one of find's tests. A test that is not modelled is [Unsure] for every file.
func (f *finder) test(name string) predicate {
	const withoutValue = "-empty -executable -readable -writable -nouser -nogroup"
	const withValue = "-name -iname -path -wholename -ipath -regex -iregex -type -xtype -size -mtime -mmin " +
		"-atime -amin -ctime -cmin -newer -anewer -cnewer -newermt -perm " +
		"-user -group -uid -gid -links -inum -lname -samefile"

	value := ""
	if wordlist.Has(withValue, name) {
		value = f.next()
	} else if !wordlist.Has(withoutValue, name) {
		f.unsure = true // Both -daystart and -regextype change other tests, and any word may take a value.
	}

	decide := f.testNamed(name, value)
	isDecidable := decide != nil && Known(value)
	return func(file *foundFile, _ Status) Status {
		// After a word that is not modelled, only the tests that no option can change are still decided.
		mayBeChanged := f.unsure && !wordlist.Has("-name -iname -type", name)
		if !isDecidable || mayBeChanged || file.entry == nil {
			return Unsure
		}
		return decide(file)
	}
}

func (f *finder) testNamed(name, value string) fileTest {
	switch name {
	case "-name":
		return func(file *foundFile) Status { return matchGlob(value, file.base) }
	case "-iname":
		return func(file *foundFile) Status { return matchGlob(strings.ToLower(value), strings.ToLower(file.base)) }
	case "-path", "-wholename":
		return func(file *foundFile) Status { return matchGlob(value, file.name) }
	case "-regex":
		return regexTest(value)
	case "-type", "-xtype":
		return typeTest(value, name == "-xtype")
	case "-empty":
		return f.isEmpty
	case "-size", "-mtime", "-mmin":
		return numberTest(name, value)
	}
	return nil
}

// matchGlob matches a glob as find does, where * crosses a slash. To make [path.Match] do so, slashes are replaced.
func matchGlob(glob, name string) Status {
	const slash = "\x01"
	respelled := strings.ReplaceAll(strings.ReplaceAll(glob, "[!", "[^"), "/", slash)
	matched, err := path.Match(respelled, strings.ReplaceAll(name, "/", slash))
	if err != nil || strings.Contains(glob, "[:") {
		return Unsure
	}
	return StatusOf(matched)
}

// regexTest models -regex, which has the syntax of Emacs: that of a basic expression, except for + and ?.
func regexTest(value string) fileTest {
	if strings.Contains(value, "|") {
		return nil
	}
	expr := posixRegexp(`^\(`+strings.NewReplacer("+", `\+`, "?", `\?`).Replace(value)+`\)$`, false)
	return func(file *foundFile) Status { return matchStatus(expr, file.name) }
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

// numberTest models -size, -mtime and -mmin, whose value is +N for more than N units, -N for fewer, or N.
func numberTest(name, value string) fileTest {
	const day = float64(24 * time.Hour)
	units := map[string]float64{
		"-size": 512, "-sizeb": 512, "-sizec": 1, "-sizek": 1 << 10, "-sizeM": 1 << 20, "-sizeG": 1 << 30,
		"-mtime": day, "-mmin": float64(time.Minute),
	}

	digits := strings.Trim(value, "+-bckMG")
	sign, suffix, _ := strings.Cut(value, digits)
	number, err := strconv.ParseUint(digits, 10, 53)
	unit := units[name+suffix]
	if err != nil || unit == 0 {
		return nil
	}
	wanted := map[string]int{"+": 1, "-": -1}[sign]
	holds := func(amount float64) Status { return StatusOf(cmp.Compare(amount, float64(number)) == wanted) }

	return func(file *foundFile) Status {
		info, err := file.entry.Info()
		if err != nil {
			return Unsure
		}
		amount := float64(time.Since(info.ModTime())) / unit
		if name == "-size" {
			amount = float64(info.Size()) / unit
		}

		// GNU find mostly rounds up, so that -size -1M holds only for an empty file. The find of BSD differs.
		down, up := holds(math.Floor(amount)), holds(math.Ceil(amount))
		switch {
		case down != up && runtime.GOOS != "linux":
			return Unsure
		case name == "-mtime", name == "-mmin" && sign == "-":
			return down
		}
		return up
	}
}
