// Package wrappers is the table of programs that start their arguments as another command, such as sudo, timeout and
// uv run. Start with [Unwrap].
//
// The package knows only each program's syntax: which options take a value, and where the inner command begins. What
// the options mean, such as the folder in env -C, is left to the caller. Package permission keeps a list of its own,
// because that list has to mirror the client's.
package wrappers

import (
	"slices"
	"strings"

	"sentinela/internal/sys/getopt"
	"sentinela/internal/sys/wordlist"
)

// Call is the command line of a wrapper, split into the wrapper's own options and the command that it starts.
type Call struct {
	// Options holds the wrapper's own options. It is empty for a tool such as uv run or npx.
	Options getopt.Options
	// Command is the inner program and its arguments, and may be empty. It corresponds word for word to the end of the
	// wrapper's arguments, so it may still begin with NAME=value pairs, as after env, or be another wrapper.
	Command []string
}

// Unwrap removes one wrapper from a command, and reports whether there was one. The name is that of the program,
// without its folder. For example, timeout with the arguments "-s KILL 5 make test" starts "make test", and uv
// starts "pytest" with "run pytest" but is no wrapper with "sync".
func Unwrap(name string, args []string) (call Call, isWrapper bool) {
	if i := rowOf(name); i >= 0 {
		options := getopt.Parse(args, "+ "+table[i].options)
		return Call{Options: options, Command: options.After(table[i].operands)}, true
	}
	command, isWrapper := toolCommand(name, args)
	return Call{Command: command}, isWrapper
}

// Is reports whether starting another command is a program's only job. That holds for sudo, but not for uv.
func Is(name string) bool { return rowOf(name) >= 0 }

// syntax describes the arguments that some wrappers take before the command.
type syntax struct {
	programs string
	options  string // This is a spec for [getopt.Parse].
	operands int    // This many come before the command, such as the duration in timeout 5 make.
}

var table = []syntax{
	{"nohup setsid chronic unbuffer winpty busybox ssh-agent sshpass proxychains proxychains4 torsocks", "-p=", 0},
	{"command builtin exec", "-a=", 0},
	{"env", "-u= --unset= -C= --chdir= -S= --split-string=", 0},
	{"sudo doas", "-u= --user= -g= --group= -h= -p= --prompt= -C= -D= --chdir= -R= -T= -U= -r= -t=", 0},
	{"xargs", "-a= -d= -E= -I= -L= -n= -P= -s= --max-args= --max-procs= --delimiter= --arg-file=", 0},
	{"time", "-f= --format= -o= --output=", 0},
	{"nice ionice", "-n= --adjustment= -c= --class=", 0},
	{"stdbuf", "-i= -o= -e=", 0},
	{"caffeinate", "-t= -w=", 0},
	{"dotenv", "-e= -f= -v=", 0},
	{"timeout gtimeout", "-k= --kill-after= -s= --signal=", 1},
	{"script", "-c= --command= -t= -T=", 1},
	{"flock taskset", "-w= --timeout= -E=", 1},
}

// rowOf returns the index of a wrapper in the table, or -1.
func rowOf(name string) int {
	return slices.IndexFunc(table, func(row syntax) bool { return wordlist.Has(row.programs, name) })
}

// toolCommand returns the command that is started by a tool which has other jobs too, as in uv run pytest.
// The command means nothing unless found is true.
func toolCommand(name string, args []string) (command []string, found bool) {
	const runOptions = "+ --with= --python= --project= -n= --name= -p= --prefix= -e= --environment="

	switch name {
	case "uv", "poetry", "pipenv", "pdm", "rye", "hatch", "pixi", "conda", "mamba", "micromamba":
		verb, rest := getopt.Shift(getopt.Parse(args, "+").Operands)
		return getopt.Parse(rest, runOptions).Operands, verb == "run"
	case "bundle", "pnpm", "npm", "yarn":
		verb, rest := getopt.Shift(getopt.Parse(args, "+").Operands)
		if verb == "dlx" {
			return packageCommand(rest), true
		}
		return getopt.Parse(rest, runOptions).Operands, verb == "exec"
	case "npx", "bunx", "pnpx", "uvx":
		return packageCommand(args), true
	case "mise", "op", "doppler", "aws-vault", "infisical", "dotenvx", "devbox":
		i := slices.Index(args, "--")
		return args[i+1:], i > 0
	case "nix":
		i := slices.IndexFunc(args, func(arg string) bool { return arg == "-c" || arg == "--command" })
		return args[i+1:], i > 0
	case "direnv": // The form is: direnv exec FOLDER COMMAND.
		words := getopt.Options{Operands: args}
		return words.After(2), words.Operand(0) == "exec"
	case "rtk": // Both rtk git status and rtk proxy git status start git.
		words := getopt.Parse(args, "+")
		if wordlist.Has("proxy err test summary", words.Operand(0)) {
			return words.After(1), true
		}
		return words.Operands, words.Operand(0) != "read"
	}
	return nil, false
}

// packageCommand returns the command that a package runner starts. It drops the version from npx prisma@latest.
func packageCommand(args []string) []string {
	command := slices.Clone(getopt.Parse(args, "+ -p= --package= --from= --with= --python=").Operands)
	if len(command) == 0 {
		return nil
	}

	if at := strings.LastIndex(command[0], "@"); at > 0 && !strings.Contains(command[0][at:], "/") {
		command[0] = command[0][:at]
	}
	return command
}

// IsTransparent reports whether a wrapper is known to read and write none of the files in its arguments, so that only
// the inner command matters. Other wrappers may open a file themselves, as dotenv -e .env does.
func IsTransparent(name string) bool {
	return wordlist.Has("xargs env sudo timeout command nohup time nice stdbuf uv", name)
}

// RunsElsewhere reports whether a program starts commands in a container, where they see other files than the user's.
func RunsElsewhere(name string) bool {
	return wordlist.Has("docker podman nerdctl docker-compose kubectl oc lxc incus", name)
}

// TakesText reports whether a program must not be guessed to be a wrapper, because its arguments are text, names or its
// own subcommands. For example, man git push does not push.
func TakesText(name string) bool {
	return wordlist.Has(`
	man info tldr help apropos whatis whereis cheat alias hash history complete compgen
	cat bat less more head tail cut tr paste column fold fmt nl rev seq yes expr logger ag ack fzf gum dialog whiptail
	say espeak cowsay figlet toilet banner notify-send terminal-notifier osascript zenity ntfy mail wall write
	open xdg-open start code cursor subl emacs rmdir pkill killall kill ps
	claude codex copilot gemini aider llm ollama sgpt sentinela jira linear slack todo task note jrnl
	apt apt-get apt-cache dpkg apk dnf yum pacman zypper brew port snap choco scoop winget nix-env asdf
	pip pip3 pipx npm pnpm yarn bun deno cargo go gem composer dotnet mvn gradle make just rake helm terraform
	pytest jest vitest mocha rspec psql mysql sqlite3 redis-cli
	aws gcloud gsutil az mc rclone s3cmd hadoop hdfs heroku fly flyctl vercel netlify firebase wrangler
	ssh mosh sftp adb vagrant multipass ansible pass gopass chezmoi yadm dvc svn p4`, name)
}
