package shell

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// measures decides a test of more or less than a size or an age.
func measures(entry fs.DirEntry, test, value string) bool {
	digits := strings.TrimRight(value, "ckMG")
	n, notNumber := strconv.ParseFloat(digits, 64)
	info, err := entry.Info()
	if notNumber != nil || err != nil || !strings.ContainsAny(value[:1], "+-") {
		return true
	}
	actual := map[string]float64{
		"-size":  float64(info.Size()) / map[string]float64{"": 512, "c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}[value[len(digits):]],
		"-mtime": time.Since(info.ModTime()).Hours() / 24,
		"-mmin":  time.Since(info.ModTime()).Minutes(),
	}[test]
	return value[0] == '+' && actual > n || value[0] == '-' && actual < -n
}

// passes decides find's tests for one file.
func passes(tests []string, name string, entry fs.DirEntry, isRoot bool) bool {
	// Tests before a bracket hold for every alternative inside it.
	outer, all, earlier, negated := true, true, false, false
	for i := range tests {
		holds, value := true, Options{Operands: tests}.Operand(i+1)
		switch tests[i] {
		case "!", "-not":
			negated = true
			continue
		case "(":
			outer, all = outer && all, true
		case ")":
			all, earlier = outer && (earlier || all), false
			outer = true
		case "-o", "-or":
			earlier, all = earlier || all, true
		case "-prune":
			holds = slices.Index(tests[i:], "-o") != 1
		case "-name":
			holds, _ = path.Match(value, entry.Name())
		case "-iname":
			holds, _ = path.Match(strings.ToLower(value), strings.ToLower(entry.Name()))
		case "-path", "-wholename":
			holds, _ = path.Match(strings.ReplaceAll(value, "/", "\x01"), strings.ReplaceAll(name, "/", "\x01"))
		case "-type":
			holds = value == "d" && entry.IsDir() || value == "f" && entry.Type().IsRegular() ||
				value == "l" && entry.Type()&fs.ModeSymlink != 0
		case "-xtype":
			holds = value != "l" || entry.Type()&fs.ModeSymlink != 0
		case "-regex":
			expr, valid := posixRegexp("^("+strings.NewReplacer(`\(`, "(", `\)`, ")", `\|`, "|").Replace(value)+")$", true)
			holds = !valid || expr.MatchString(name)
		case "-size", "-mtime", "-mmin":
			holds = measures(entry, tests[i], value)
		case "-mindepth":
			holds = !isRoot
		case "-empty":
			info, err := entry.Info()
			holds = err == nil && (entry.IsDir() || info.Size() == 0)
		}
		all, negated = all && holds != negated, false
	}
	return outer && (earlier || all)
}
