package main

import "testing"

func TestApplyDetectsWhatTheWizardDoes(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const key = "-----BEGIN EC PRIVATE KEY-----"
	w.write("certs/dev.pem", key)
	w.sh("sentinela apply --recipe protect-files")
	w.has(w.read(manifestFile), `paths = ["...", "/certs/dev.pem"]`)

	w.write("certs/later.pem", key)
	w.sh("sentinela diff --exit-code && sentinela apply --recipe notify")
	w.has(w.read(manifestFile), "!later.pem")
}
