package shell

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// find models find. Searching the disk is slow, so it is done only where what is found may be changed, or reading it matters.
func (w *walker) find(c *Command) Status {
	const longest = 500
	args := c.Args[1:]
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P"}, args[0]) {
		args = args[1:]
	}
	split := slices.IndexFunc(append(slices.Clip(args), "-"), func(a string) bool { return strings.HasPrefix(a, "-") || a == "!" || a == "(" })
	roots, expression := args[:split], args[split:min(len(args), split+longest)]
	acts := slices.ContainsFunc(expression, func(word string) bool {
		return slices.Contains([]string{"-exec", "-execdir", "-ok", "-delete", "-print", "-print0"}, word)
	})
	if !acts {
		expression = slices.Concat([]string{"("}, expression, []string{")", "-print"})
	}
	reads := w.visit.Reads && (w.capturing || slices.Contains(expression, "-exec"))
	if reads || mayChangeFiles(strings.Join(expression, " ")) && w.maySearch() || c.ListsFiles() {
		w.search(roots, expression)
	} else {
		var out strings.Builder
		(&finder{w: w, out: &out, rest: expression, name: Unknown}).or(Succeeds)
		w.print(out.String())
	}
	return Likely
}

// finder evaluates find's expression for one file, whose entry is nil if it is unknown. Each method is told how sure it is
// to be reached, and a test that is not modelled is Unsure.
type finder struct {
	w      *walker
	out    *strings.Builder
	rest   []string
	name   string
	entry  fs.DirEntry
	pruned bool
}

func (f *finder) next() (word string) {
	if len(f.rest) > 0 {
		word, f.rest = f.rest[0], f.rest[1:]
	}
	return word
}

func (f *finder) at(words ...string) bool {
	return len(f.rest) > 0 && slices.Contains(words, f.rest[0])
}

func (f *finder) or(reached Status) Status {
	status := f.and(reached)
	for f.at("-o", "-or") {
		f.next()
		status = max(status, f.and(min(reached, -status)))
	}
	return status
}

func (f *finder) and(reached Status) Status {
	status := Succeeds
	for len(f.rest) > 0 && !f.at("-o", "-or", ")") {
		status = min(status, f.primary(min(reached, status)))
	}
	return status
}

func (f *finder) primary(reached Status) Status {
	switch word := f.next(); word {
	case "!", "-not":
		return -f.primary(reached)
	case "(":
		defer f.next()
		return f.or(reached)
	case "-prune":
		f.pruned = f.pruned || reached == Succeeds
	case "-print", "-print0":
		if reached != Fails {
			f.out.WriteString(f.name + "\n")
		}
	case "-delete":
		f.run(reached, []string{"unlink", "{}"})
	case "-exec", "-execdir", "-ok":
		var command []string
		for len(f.rest) > 0 && !f.at(";", "+") {
			command = append(command, f.next())
		}
		f.next()
		f.run(reached, command)
		return Unsure
	case "-mindepth", "-maxdepth":
		f.next()
	case "-a", "-and", "-depth", "-xdev", "-mount", "-follow", "-daystart", "-ls", "-quit", "-true":
	case "-executable", "-readable", "-writable", "-nouser", "-nogroup", "-false":
		return Unsure
	case "-empty":
		return f.test(word, "")
	default:
		return f.test(word, f.next())
	}
	return Succeeds
}

func (f *finder) run(reached Status, command []string) {
	if reached != Fails {
		f.w.subshell(func() Status { return f.w.exec(replaced(command, "{}", f.name), nil) })
	}
}

func (f *finder) test(name, value string) Status {
	if f.entry == nil || !Known(value) {
		return Unsure
	}
	switch name {
	case "-name":
		return globMatches(value, f.entry.Name())
	case "-iname":
		return globMatches(strings.ToLower(value), strings.ToLower(f.entry.Name()))
	case "-path", "-wholename":
		return globMatches(value, f.name)
	case "-regex":
		if expr, valid := posixRegexp(`^\(`+strings.NewReplacer("+", `\+`, "?", `\?`).Replace(value)+`\)$`, false); valid && !strings.Contains(value, "|") {
			return StatusOf(expr.MatchString(f.name))
		}
	case "-type", "-xtype":
		kind := map[fs.FileMode]string{0: "f", fs.ModeDir: "d", fs.ModeSymlink: "l"}[f.entry.Type()]
		if name == "-type" || kind != "l" {
			return StatusOf(strings.Contains(value, kind))
		}
	case "-empty":
		if f.entry.IsDir() {
			entries, _ := f.w.readDir(Join(f.w.dir, f.name))
			return StatusOf(len(entries) == 0)
		}
		return f.measures("-size", "-1c")
	case "-size", "-mtime", "-mmin":
		return f.measures(name, value)
	}
	return Unsure
}

func globMatches(glob, name string) Status {
	flatten := strings.NewReplacer("/", "\x01", "[!", "[^").Replace
	matched, err := path.Match(flatten(glob), strings.ReplaceAll(name, "/", "\x01"))
	if err != nil || strings.Contains(glob, "[:") {
		return Unsure
	}
	return StatusOf(matched)
}

// measures decides a test of more or less than a size or an age.
func (f *finder) measures(test, value string) Status {
	digits := strings.TrimRight(value, "ckMG")
	n, notNumber := strconv.ParseFloat(digits, 64)
	info, err := f.entry.Info()
	if notNumber != nil || err != nil || !strings.ContainsAny(value[:1], "+-") {
		return Unsure
	}
	actual := map[string]float64{
		"-size":  float64(info.Size()) / map[string]float64{"": 512, "c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}[value[len(digits):]],
		"-mtime": time.Since(info.ModTime()).Hours() / 24,
		"-mmin":  time.Since(info.ModTime()).Minutes(),
	}[test]
	return StatusOf(value[0] == '+' && actual > n || value[0] == '-' && actual < -n)
}
