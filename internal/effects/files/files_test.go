package files

import (
	"path/filepath"
	"strings"
	"testing"

	"sentinela/internal/effects/shell"
	"sentinela/internal/sys/paths"
	"sentinela/internal/sys/scratch"
)

// accessesOf returns the accesses of every program in a line.
func accessesOf(line, dir string) (accesses []Access) {
	shell.Walk(line, dir, shell.Visitor{Command: func(cmd *shell.Command) (shell.Status, bool) {
		accesses = append(accesses, Of(cmd, true)...)
		return shell.Unsure, false
	}})
	return accesses
}

func TestOf(t *testing.T) {
	p := scratch.New(t)
	p.Write("a", "1", "dir/b", "2")

	// "<" marks a read, ">" a write, and "/**" an access to everything under a folder.
	for line, want := range map[string]string{
		"rm a":                             ">a",
		"sudo rm -r dir":                   ">dir/**",
		"cp a dir":                         "<a >dir/a",
		"cp -n dir/b a":                    "<dir/b",
		"mv a z":                           ">a/** >z",
		"rsync -n a z":                     "",
		"sed s/x/y/ a":                     "<a",
		"sed -i.bak s/x/y/ a":              ">a",
		"ruby -rtime -ne print a":          "<a",
		"grep -r x dir":                    "<dir/**",
		"gzip -k a":                        "<a",
		"dd if=a of=z":                     "<a >z",
		"curl -F f=@a -o z https://x.test": ">z <a",
		"patch <<<'+++ b/z'":               ">z",
		"tool --output=z a missing":        ">z <a",
		"tool --write a":                   ">a",
		"ls a":                             "",
	} {
		var got []string
		for _, access := range accessesOf(line, p.Dir) {
			name := "<" + p.Names([]string{access.Path})
			if access.Write {
				name = ">" + name[1:]
			}
			if access.Tree {
				name += "/**"
			}
			got = append(got, name)
		}
		scratch.Equal(t, line, strings.Join(got, " "), want)
	}
}

func TestReachOfFolders(t *testing.T) {
	p := scratch.New(t)
	p.Write("dir/deep/key", "1")
	isKey := func(path string) bool { return filepath.Base(path) == "key" }

	for line, want := range map[string]string{
		"rm -r dir":      "dir/deep/key",
		"cp -r dir copy": "copy/deep/key",
		"rm dir":         "",
	} {
		accesses := accessesOf(line, p.Dir)
		reach := accesses[len(accesses)-1].On(&paths.Disk{})

		found, _ := reach.Find(p.Dir, isKey)
		if want != "" {
			want = paths.Physical(p.Path(want))
		}
		scratch.Equal(t, line, found, want)
		scratch.Equal(t, line+": Holds", reach.Holds(want), want != "")
	}
}
