# Records the README's picture, in a scratch home and project. From the repository's root: vhs docs/wizard.tape
Output docs/wizard.gif
Set Shell bash
Set FontSize 16
Set Width 900
Set Height 520
Set Padding 20
Set Framerate 12

Hide
Type `d=$(mktemp -d) && CGO_ENABLED=0 go build -o $d/sentinela ./cmd/sentinela && mkdir -p $d/shop/.claude $d/home && cd $d/shop`
Enter
Type `exec env -i HOME=$d/home PATH=$d:/usr/bin:/bin TERM=xterm-256color LANG=C.UTF-8 PS1='$ ' bash --norc`
Enter
Type `git init -q; touch .env TODO.md; printf '{\n  "model": "opus"\n}\n' > .claude/settings.json; clear; echo $((6*7))`
Enter
Wait+Screen@2m /^42/
Type "clear"
Enter
Show

Type "sentinela"
Enter
Sleep 1.5s
Enter
Sleep 1s
Space
Down@200ms 8
Space
Sleep 2.5s
Enter
Sleep 1s
Type ", release/*"
Sleep 1s
Enter
Sleep 1s
Enter@300ms 2
Sleep 2.5s
Down@80ms 12
Sleep 2s
Enter
Sleep 1.5s
Type "y"
Sleep 3s
