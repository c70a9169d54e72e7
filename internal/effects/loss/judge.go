package loss

import (
	"maps"
	"path/filepath"
	"slices"

	"sentinela/internal/sys/repo"
)

const (
	maxLosses = 50  // more would not change anyone's mind
	batchSize = 100 // of the versions for which git is asked at once
)

// judge returns one version for each loss in a world, and whether it stopped before the last.
func judge(w *world) (lost []version, more bool) {
	s := &search{world: w, roots: map[string]bool{}, repos: map[string]repo.Repo{}}
	s.findRepositories(w.destroyed(takeSurvey(w)))

	left := takeSurvey(w) // again, with the repositories that the search has read
	outside := s.versions
	s.versions = nil

	project := repo.Find(w.disk.where().project)
	for _, h := range sortedValues(w.histories) {
		copied := !left.hasHistory(h.repo) && s.findElsewhere(left, h.repo)
		if h.repo.Common == project.Common && !left.hasHistory(h.repo) && !copied {
			whole := Loss{Kind: Repository, Name: w.disk.physical(project.Common)}
			lost = append(lost, version{loss: whole, copyOf: s.wholeOf(project)})
		}
		s.findCommits(left, h)
	}
	for _, c := range sortedValues(w.checkouts) {
		s.findStagedFiles(left, c)
	}
	for _, r := range sortedValues(s.repos) {
		if r.Top != "" {
			s.findWorkingFiles(left, r)
		}
	}

	k := &keepers{search: s, left: left, project: project, objects: map[string]map[string]bool{}}
	return k.lost(lost, append(s.versions, outside...))
}

func sortedValues[V any](values map[string]V) (sorted []V) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		sorted = append(sorted, values[key])
	}
	return sorted
}

// lost appends the versions whose content is nowhere else.
func (k *keepers) lost(lost, versions []version) (_ []version, more bool) {
	versions = slices.DeleteFunc(versions, func(v version) bool {
		return !v.file.isFile() || isLitter(v.path) || k.left.blobs[v.file.blob] ||
			v.file.origin != "" && k.left.holds(v.file.origin)
	})

	isListed := func(v version) bool {
		return slices.ContainsFunc(lost, func(other version) bool { return other.loss == v.loss })
	}
	sifted := false

	for len(versions) > 0 && k.disk.inTime() {
		if len(lost) >= maxLosses {
			return lost, true
		}

		size := 1
		for size < min(len(versions), batchSize) && versions[size].repo == versions[0].repo {
			size++
		}
		batch := k.unkept(versions[:size])
		versions = versions[size:]

		for _, v := range batch {
			if !k.isAgents(v) && !isListed(v) {
				lost = append(lost, v)
			}
		}

		// The transcript has now been read, and may spare the reading of thousands of files.
		if len(batch) > 0 && !sifted && len(lost) < maxLosses {
			versions = slices.DeleteFunc(versions, k.isAgents)
			sifted = true
		}
		versions = slices.DeleteFunc(versions, isListed)
	}
	return lost, len(versions) > 0
}

// isAgents reports whether a version is in an untracked file, or a whole repository, that the agent created.
func (k *keepers) isAgents(v version) bool {
	agent := k.disk.scope.Agent
	switch {
	case agent == nil:
		return false
	case (v.loss.Kind == Untracked || v.loss.Kind == Outside) && agent.Made(v.path):
		return true
	}

	goesWhole := v.repo.Top != "" && v.repo.Common != k.project.Common && k.rootOf(v.repo.Top) != ""
	return goesWhole && v.loss.Kind != Untracked && !k.left.hasHistory(v.repo) &&
		agent.Made(filepath.Join(v.repo.Common, "objects"))
}
