# Records the README's picture, in a scratch home and project. From the repository's root:
# vhs docs/wizard.tape && gifsicle --batch -O3 --colors 64 docs/wizard.gif
Output docs/wizard.gif
Set Shell bash
Set FontFamily "JetBrains Mono"
Set FontSize 15
Set Width 870
Set Height 630
Set Padding 16
Set Framerate 10
Set Theme "Catppuccin Mocha"
Set CursorBlink false
Set TypingSpeed 1ms

Hide
Type `d=$(mktemp -d) && CGO_ENABLED=0 go build -o $d/ ./cmd/... && mkdir -p $d/home $d/shop/.claude && cd $d/shop`
Enter
Type `exec env -i HOME=$d/home PATH=$d:/usr/bin:/bin TERM=xterm-256color LANG=C.UTF-8 PS1='$ ' bash --norc`
Enter
Wait+Screen@3m /(?m)^\$ *$/
Type `git init -q -b main; touch .env; for tool in prettier vitest; do install -D /bin/true node_modules/.bin/$tool; done`
Enter
Type `echo '{"scripts": {"test": "vitest run"}, "devDependencies": {"prettier": "3"}}' > package.json`
Enter
Type `echo '{"permissions": {"allow": ["Bash(git status)"]}, "hooks": {"PreToolUse": [' > .claude/settings.json`
Enter
Type `echo '{"matcher": "bash", "hooks": [{"type": "command", "command": "logger agent"}]}]}}' >> .claude/settings.json`
Enter
Type "clear"
Enter
Sleep 1s
Type "sentinela"
Enter
Wait+Screen@1m /What is here now/
Show

Sleep 3s
Type "f"
Sleep 1s
Enter
Sleep 3s
Down@1s 2
Sleep 1s

Type "r"
Sleep 500ms
Type@60ms "use-pnpm"
Enter
Type@60ms "npm install"
Tab@150ms 4
Type@40ms "Use pnpm."
Enter
Type@90ms "cd web && npm install dayjs"
Sleep 2s
Enter
Sleep 1.5s

Enter
Sleep 4s
Enter
Sleep 5s
