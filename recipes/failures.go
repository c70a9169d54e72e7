package recipes

import "sentinela/internal/client/transcript"

// HookFailure sums up the failures of one hook that the client's transcripts record.
type HookFailure = transcript.HookFailure

// HookFailures reads the transcripts of a project's sessions. configDir is the client's folder, such as ~/.claude.
func HookFailures(configDir, project string) []HookFailure {
	return transcript.HookFailures(transcript.Find(configDir, project))
}
