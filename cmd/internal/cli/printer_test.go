package cli

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestThePrinterHidesCredentialsAndEscapesControls(t *testing.T) {
	const token = "x7Kq2LmV9aRt" + "4ZpW1cYb8NdE"
	const text = "curl -H \"Authorization: Bearer " + token + "\" a\u202eb\u009bc é"

	var out strings.Builder
	p := newPrinter(&out)
	p.printf("%s\n", text)
	p.diff("+a\u202eb\r\n")
	want := `curl -H "Authorization: Bearer [REDACTED]" a\u202eb\u009bc é` + "\n" + `+a\u202eb` + "\r\n"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}

	out.Reset()
	report := planReport{Diff: "+TOKEN=abcdefgh;./run\n", Warnings: []string{text}}
	var decoded planReport
	if err := printJSON(p, report); err != nil || json.Unmarshal([]byte(out.String()), &decoded) != nil {
		t.Fatalf("%v in %s", err, &out)
	}
	isHidden := decoded.Warnings[0] == strings.Replace(text, token, "[REDACTED]", 1)
	if !isHidden || decoded.Diff != report.Diff || strings.ContainsAny(out.String(), "\u202e\u009b") {
		t.Errorf("got %s", &out)
	}
}
