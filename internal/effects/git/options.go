package git

import (
	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/wordlist"
)

// optionTable lists, as specs for [getopt.Parse], the options that take a value and those that may be abbreviated.
var optionTable = []struct{ subcommands, spec string }{
	{"branch", "-u= --set-upstream-to= --unset-upstream --format= --sort= --points-at= " +
		"--delete --move --copy --force --track --list"},
	{"checkout switch", "-b= -B= -c= -C= --create= --force-create= --orphan= --conflict= --pathspec-from-file= " +
		"--detach --track --force --patch --quiet --merge"},
	{"clone", "-b= --branch= -o= --origin= --depth= -c= --config= --reference= --template= --filter= -j= --jobs="},
	{"commit", "-m= --message= -F= --file= -C= --reuse-message= -c= --reedit-message= -t= --template= -u? -S? " +
		"--fixup= --squash= --author= --date= --cleanup= --trailer= --pathspec-from-file= " +
		"--all --amend --include --interactive --only --verify --verbose --dry-run --short --porcelain --long"},
	{"config", "-f= --file= --blob= --type= --default= --value= --comment="},
	{"grep", "-e="},
	{"init", "-b= --initial-branch= --template="},
	{"merge cherry-pick revert am pull fetch", "-m= -F= -X= -S? --message= --file= --mainline= --strategy= " +
		"--strategy-option= --depth= --continue --abort --quit --no-commit --ff --ff-only --squash"},
	{"push send-pack http-push", "--repo= -o= --push-option= --receive-pack= --exec= --recurse-submodules= --all " +
		"--branches --mirror --delete --tags --follow-tags --dry-run --porcelain --force --force-with-lease " +
		"--force-if-includes --set-upstream --prune --progress --thin --verify --signed --atomic --quiet --verbose " +
		"--ipv4 --ipv6"},
	{"rebase", "--onto= -s= --strategy= -X= --strategy-option= -x= --exec= -S? --continue --abort --skip --quit"},
	{"remote", "-t= -m="},
	{"restore reset rm mv clean", "-s= --source= -e= --exclude= --staged --worktree --cached --dry-run --hard --force"},
	{"stash", "-m= --message="},
	{"subtree", "-P= --prefix= -m= --message= -b= --branch= --onto= --annotate="},
	{"tag update-ref symbolic-ref", "-m= --message= -F= --file= -u= --local-user= --delete"},
	{"worktree", "-b= -B= --reason= --detach --force"},
}

// Options reads the arguments of a subcommand.
func Options(subcommand string, args []string) getopt.Options {
	// The newer "git config unset key" is read as "git config --unset key".
	if verb, rest := getopt.Shift(args); subcommand == "config" && wordlist.Has("set unset get list", verb) {
		args = append([]string{"--" + verb}, rest...)
	}

	for _, row := range optionTable {
		if wordlist.Has(row.subcommands, subcommand) {
			return getopt.Parse(args, row.spec)
		}
	}
	return getopt.Parse(args, "")
}

// GlobalOptions reads git's arguments up to its subcommand, which is the first operand.
func GlobalOptions(args []string) getopt.Options {
	return getopt.Parse(args, "+ -C= -c= --git-dir= --work-tree= --namespace= --config-env= --attr-source=")
}
