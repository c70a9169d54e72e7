package checks

import (
	"encoding/json"
	"maps"

	"sentinela/internal/client/hook"
	"sentinela/internal/engine"
	"sentinela/internal/sys/store"
)

// knownFailures holds, by command line, how the gate's commands ended when that was not the agent's to fix:
// in the baseline, when the gate gave up, or with a pass.
type knownFailures map[string]failure

func knownNote(pass *engine.Pass) store.Note {
	return pass.SessionNote("known failures " + pass.Agent + pass.Root())
}

func readKnown(note store.Note) knownFailures {
	known := knownFailures{}
	_ = json.Unmarshal([]byte(note.Get()), &known) // none is as good as a damaged note
	return known
}

func (known knownFailures) write(note store.Note) error {
	data, _ := json.Marshal(known)
	return note.Set(string(data))
}

// loadKnown lets what the agent's earlier turns have shown replace the baseline.
func loadKnown(pass *engine.Pass, baseline knownFailures) knownFailures {
	maps.Copy(baseline, readKnown(knownNote(pass)))
	return baseline
}

func (known knownFailures) save(pass *engine.Pass) error { return known.write(knownNote(pass)) }

// charge is a failure that the agent is to fix.
type charge struct {
	gateRun
	compared bool     // it is known how the command ended before
	added    []string // if it failed then too, the lines that are new
}

// charge picks the runs that went wrong in a new way, and learns from the others.
func (known knownFailures) charge(pass *engine.Pass, runs []gateRun, reply *hook.Reply) (charges []charge) {
	for _, run := range runs {
		before, compared := known[run.line]
		if run.Failed() {
			added, isNew := before.newSince(run.Result)
			if before.Code == 0 {
				added = nil
			}
			if isNew {
				charges = append(charges, charge{gateRun: run, compared: compared, added: added})
				continue
			}
			tell(reply, pass.TellOnce("`"+run.line+"` fails as it did before this turn, so stop-gate lets it be."))
		}

		// What has been fixed is charged if it comes back. A run on other files shows nothing of the kind.
		if !takesFiles(run.line) {
			known[run.line] = failureOf(run.Result)
		}
	}
	return charges
}
