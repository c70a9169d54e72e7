package cli

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"sentinela/generator/doctor"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/repo"
)

// annotate prints findings as workflow commands of GitHub Actions, which a pull request shows beside the lines at
// fault.
func (a *app) annotate(report doctor.Report) error {
	target, err := a.target()
	if err != nil {
		return err
	}

	message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	folder := folderInRepository(target.Project)

	for _, f := range report.Findings {
		// Credentials are hidden first, since one that follows an escaped line break would no longer start a word.
		text := strings.Replace(secrets.Redact(f.Message), "\n", "\nfix: ", 1)
		place := ""
		if strings.HasPrefix(f.File, "~/") || filepath.IsAbs(f.File) {
			// A file outside the repository cannot be annotated, so the message names it.
			text = fmt.Sprintf("%s:%d: %s", f.File, f.Line, text)
		} else {
			place = fmt.Sprintf("file=%s,line=%d,col=%d,", property.Replace(path.Join(folder, f.File)), f.Line,
				f.Column)
		}
		a.out.printf("::%s %stitle=%s::%s\n", f.Severity, place, f.Code, message.Replace(text))
	}
	return nil
}

// folderInRepository returns a project's path from the top of its repository, where GitHub's file names start.
func folderInRepository(project string) string {
	top := repo.Find(project).Top
	if top == "" {
		return ""
	}
	folder, _ := filepath.Rel(top, project) // The project is inside top.
	return filepath.ToSlash(folder)
}
