package generator

import (
	"os/exec"
	"path/filepath"
	"strings"
)

// keepOutOfGit plans to add the local scope's files to .git/info/exclude, which is itself not committed.
func (p *Plan) keepOutOfGit() error {
	git := func(args ...string) (string, error) {
		out, err := exec.Command("git", append([]string{"-C", p.Project}, args...)...).Output()
		return strings.TrimSuffix(string(out), "\n"), err
	}
	path, notInGit := git("rev-parse", "--git-path", "info/exclude")
	if notInGit != nil {
		return nil // outside git there is nothing to keep them out of
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.Project, path)
	}
	before, err := readFile(path)
	if err != nil {
		return err
	}
	text := string(before)
	for _, file := range []string{p.Settings, p.Manifest} {
		name := ".claude/" + filepath.Base(file)
		if tracked, _ := git("ls-files", "--", name); tracked != "" {
			p.warn("%s is committed; to keep it to yourself, run: git rm --cached %s", name, name)
		}
		if _, notIgnored := git("check-ignore", "--quiet", "--no-index", name); notIgnored == nil ||
			strings.Contains(text, "**/"+name+"\n") {
			continue
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		text += "**/" + name + "\n"
	}
	p.add(Change{Path: path, Before: before, After: edited(before, string(before), text)})
	return nil
}
