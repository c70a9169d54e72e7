package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"sentinela/generator/doctor"
	"sentinela/internal/secrets"
	"sentinela/internal/sys/repo"
)

// annotate prints findings as workflow commands of GitHub Actions, which a pull request shows beside the lines at
// fault.
func (a *app) annotate(findings []doctor.Finding) {
	message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")

	// GitHub's file names start at the top of the repository. Outside one, Rel fails and the folder is "".
	folder, _ := filepath.Rel(repo.Find(a.target.Project).Top, a.target.Project)

	for _, f := range findings {
		// Credentials are hidden first, since one that follows an escaped line break would no longer start a word.
		text := strings.Replace(secrets.Redact(f.Message), "\n", "\nfix: ", 1)
		place := ""
		if strings.HasPrefix(f.File, "~/") || filepath.IsAbs(f.File) {
			// A file outside the repository cannot be annotated, so the message names it.
			text = fmt.Sprintf("%s:%d: %s", f.File, f.Line, text)
		} else {
			file := property.Replace(filepath.ToSlash(filepath.Join(folder, f.File)))
			place = fmt.Sprintf("file=%s,line=%d,col=%d,", file, f.Line, f.Column)
		}
		a.out.printf("::%s %stitle=%s::%s\n", f.Severity, place, f.Code, message.Replace(text))
	}
}
