package main

import "testing"

func TestReadingRunsNothingOfAClone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sh(`sentinela apply --recipe push-guard
		git add -A; git commit -qm policy; rm -r .claude/sentinela.lock ~/.sentinela/notes
		git init -q --bare --template= .claude; cd .claude; echo 1111111111111111111111111111111111111111 > HEAD
		git config -f config core.repositoryformatversion 1; git config -f config extensions.partialClone origin
		git config -f config core.bare false; git config -f config core.worktree ..
		git config -f config remote.origin.url .; git config -f config remote.origin.promisor true
		git config -f config remote.origin.uploadpack "touch \"$PWD/ran\"; false"`)

	for _, command := range []string{"list", "diff", "doctor", "try --bash 'git push'", "-C .claude diff --scope local"} {
		w.try("sentinela " + command)
		equal(t, "the clone's command ran in "+command, w.exists(".claude/ran"), false)
	}
	w.try("git -C .claude cat-file blob HEAD:./sentinela.lock")
	equal(t, "git by itself runs it", w.exists(".claude/ran"), true)
}
