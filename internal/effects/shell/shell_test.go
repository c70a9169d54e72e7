package shell

import (
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"sentinela/internal/sys/shellwords"
)

// reported returns the arguments of each "report" command that the walk sees.
func reported(line, dir string) (lines []string) {
	Walk(line, dir, Visitor{Command: func(c *Command) (Status, bool) {
		if c.Name == "report" {
			lines = append(lines, strings.Join(c.Args[1:], "|")+"\n")
		}
		return Succeeds, c.Name == "report"
	}})
	return lines
}

func bashOutput(line, dir string) string {
	bash := exec.Command("bash", "-c", line)
	bash.Dir = dir
	bash.Env = []string{"PATH=/usr/bin:/bin"}
	out, _ := bash.Output()
	return string(out)
}

var likeBash = []string{
	`a="x y"; b=($a z); report $a "$a" "${b[@]}" ${c:-d} ${a#x} {1,2}`,
	`mkdir -p a; pushd a >/dev/null; report "${PWD##*/}"; popd >/dev/null; cd a/..; report "$(basename "$PWD")"`,
	`f() { local v=$1; shift; report "$v" $#; return 1; }; v=0; f a b || report $v`,
	`set -- -ab x -c -- y; while getopts ab:c o; do report $o; [ $o = b ] && report $OPTARG; done
		shift $((OPTIND - 1)); report "$@"`,
	`set -- a b; while (( $# )); do report $1; shift; done; (( 0 )) || report zero`,
	`[[ main =~ ^(main|x)$ ]] && report yes; [ a = b -o a = a ] && report or; [ a = a -a a = b ] || report and`,
	`IFS=, read -ra list <<< "a,b"; report "${list[@]}"`,
	`while getopts b: o -b main; do report $OPTARG; done; echo '* main' | grep -qw '\* main' && report word
		cd ""; report "${PWD##*/}"`,
	`report "$(echo -e '\x61\tb 5% c\nd')"`,
	`(return 0 2>/dev/null) || report not sourced`,
	`report "$(echo refs/remotes/origin/main | sed 's@^refs/remotes/origin/@@')" \
		"$(echo a/b/c | sed -E 's/.*\/(.)/\1/')" "$(echo aXa | sed s/a/b/)"`,
	`report "$(printf '  a\n* b\n' | grep '^\*' | cut -d' ' -f2)" "$(printf '* b\n' | grep '^*' | cut -c3-)" \
		"$(echo a/b/c | cut -d/ -f2-)"`,
	`report "$(echo a/b c | awk '{print $2}')" "$(echo a/b | awk -F/ '{ print $NF }')" \
		"$(echo 'A b' | tr 'A-Z ' 'a-z-')" "$(echo a b | tr -d ' ')"`,
	`report "$(printf 'a\nb\nc\n' | head -n 2 | tail -1)"; echo mainly | grep -qx main || report no
		echo a | grep -q 'b\|a' && report yes`,
}

func TestWalkAgreesWithBash(t *testing.T) {
	for _, line := range likeBash {
		dir := t.TempDir()
		want := bashOutput(`report() { local IFS='|'; echo "$*"; }; `+line, dir)
		if got := strings.Join(reported(line, dir), ""); got != want || got == "" {
			t.Errorf("%s\ngot\n%swant\n%s", line, got, want)
		}
	}
}

// FuzzWalk checks that any text is followed without a panic, and that quoting keeps any text one word.
func FuzzWalk(f *testing.F) {
	hard := []string{
		"f() { f | f; }; f", "a=x; while :; do a=$a$a; done", "echo {1..999999}{1..999999}", "$(", `$a = @'`,
		"find . -size + -regex -prune -exec rm {} +", "grep -rl --include=x y | xargs -I{} sh -c 'rm {}'",
		"cat <<E >s\n. s\nE\n. s",
	}
	for _, line := range append(hard, likeBash...) {
		f.Add(line)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, line string) {
		line = strings.NewReplacer("/", "_", "..", "_", "~", "_").Replace(line) // so that no search leaves dir
		Walk(line, dir, Visitor{
			Command: func(*Command) (Status, bool) { return Unsure, false },
			Search:  func() bool { return true },
		})
		if line == strings.ToValidUTF8(line, "") && !strings.ContainsAny(line, "\x00\r") {
			if words, _ := shellwords.Split(shellwords.Quote(line)); len(words) != 1 || words[0] != line {
				t.Errorf("%q came back as %q", line, words)
			}
		}
	})
}

func TestFindAgreesWithFind(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it compares with GNU find")
	}

	dir := t.TempDir()
	run := func(line string) []string { return slices.Sorted(strings.FieldsSeq(bashOutput(line, dir))) }
	run(`mkdir -p a/b empty; touch .env a/b/c.js; echo text > a/d.yaml; ln -s a link
		head -c 1500 /dev/zero > a/1500; head -c 1024 /dev/zero > a/1024
		now=$(date +%s); for age in 90 150 43200 129600 216000; do touch -d @$((now - age)) a/age$age; done`)

	for _, arguments := range []string{
		". -type f", `. ! \( -name '*.js' -o -type d \)`, ". -path ./a -prune -o -print", ". -mindepth 2 -maxdepth 2",
		". -empty", ". -iname '[!A-C]*' -type l -o -path '*/b/*'", `. -regex '.*\.yaml'`,
		". -depth -name a -prune -o -print",
		"link", "link/", "-H link", "-L . -name '*.js'", "a/ empty -type d", `a -printf '%p\n'`,
		". -type f -size +1c", ". -type f -size -1M", ". -type f -size -2k", ". -type f -size 2k", ". -type f -size +2",
		". -mtime +0", ". -mtime +1", ". -mtime 1", ". -mtime -1", ". -mmin -2", ". -mmin +2", ". -mmin 2",
	} {
		var got []string
		record := func(c *Command) (Status, bool) {
			if c.Name == "rm" {
				got = slices.Sorted(slices.Values(c.Args[1:]))
			}
			return Unsure, false
		}
		Walk("find "+arguments+" | xargs rm", dir, Visitor{Search: func() bool { return true }, Command: record})

		if want := run("find " + arguments); !slices.Equal(got, want) || len(want) == 0 {
			t.Errorf("%s: got %q, want %q", arguments, got, want)
		}
	}
}

func TestUnknownFlagMakesTheValueUnknown(t *testing.T) {
	for _, command := range []string{
		"basename -s .txt a.txt", "basename a b c", "dirname a/b c/d", "realpath -s a", "readlink a", "pwd -W",
		"echo a | sed -n s/a/b/p", "echo a | cut -b1", "echo a | grep -o a", "echo a | head -c1", "echo a | tr -s a b",
		"echo a | awk '{print $1 $1}'", "echo a | awk 1", "printf %5s a", "echo a | xargs -d, echo",
	} {
		if got := reported(`report "$(`+command+`)"`, t.TempDir()); len(got) == 0 || Known(got[0]) {
			t.Errorf("%s: got %q", command, got)
		}
	}
}

func TestScriptStartsItsCommandAsOnLinuxAndAsOnMacOS(t *testing.T) {
	for line, want := range map[string]string{
		"script -q /dev/null report a":        "a\n",
		"script -q -t 0 out.log report -c a":  "-c|a\n",
		"script -qc 'report a' /dev/null":     "a\n",
		"script out.log --command 'report a'": "a\n",
		"script -q report":                    "", // The only operand is the file to record to.
	} {
		if got := strings.Join(reported(line, t.TempDir()), ""); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
