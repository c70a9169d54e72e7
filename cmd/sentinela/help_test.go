package main

import (
	"strings"
	"testing"
)

func TestHelpStartsWithTheEverydayCommands(t *testing.T) {
	t.Parallel()
	help := newWorld(t).sh("sentinela --help")

	_, everyday, _ := strings.Cut(help, "Every day:\n")
	equal(t, "the first command", strings.Fields(everyday + " none")[0], "apply")
	_, ungrouped, _ := strings.Cut(help, "Additional Commands:\n")
	ungrouped, _, _ = strings.Cut(ungrouped, "\n\n")
	equal(t, "the commands in no group, which are help and completion: "+ungrouped, strings.Count(ungrouped, "\n"), 1)
}

func TestAGuessedCommandLeadsToTheRightOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for guess, right := range map[string]string{
		"init": "sentinela apply --extends preset:safe", "install --force": "run: sentinela apply",
		"status": "sentinela list", "uninstall": "sentinela remove --all",
	} {
		got := w.try("sentinela " + guess)
		equal(t, guess, got.code, 2)
		w.has(got.err, right)
	}
	equal(t, "anything was written", w.exists(".claude"), false)
}

func TestHelpOnARecipeLeadsToList(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.has(w.sh("sentinela help push-guard 2>&1"), "run: sentinela list push-guard", "!Usage")
	w.has(w.sh("sentinela help status 2>&1"), "run: sentinela list.", "!Usage")
	w.has(w.try("sentinela push-guard").err, "run: sentinela list push-guard")
	w.has(w.sh("sentinela help restore"), "Bring back work")
}

func TestRestoreSaysToTurnWorkGuardOnOnlyIfItIsOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.has(w.try("sentinela restore").err, "no checkpoints", "sentinela apply --recipe work-guard")
	w.sh("sentinela apply --recipe work-guard")
	w.has(w.try("sentinela restore").err, "no checkpoints", "work-guard is on", "!apply")
}
