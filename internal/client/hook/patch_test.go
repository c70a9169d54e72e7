package hook

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// FuzzPatch checks that each call of a patch has sound input, and that line endings do not change which files it names.
func FuzzPatch(f *testing.F) {
	f.Add("*** Begin Patch\n*** Add File: a\n+x\n  *** Delete File: /b\n*** End Patch")
	f.Add("*** Update File: a \"b\"\n*** Move to: ~/c\n@@\n x\n\n-y\n+z\n *** Add File: d\n")

	f.Fuzz(func(t *testing.T, patch string) {
		patch = strings.ToValidUTF8(patch, "")
		calls := patchCalls(patch, "/project")
		for _, call := range calls {
			if !gjson.Valid(call.Input) || gjson.Get(call.Input, "file_path").Str != call.Path {
				t.Fatalf("the input for %q is %s", call.Path, call.Input)
			}
		}

		withCRLF := patchCalls(strings.ReplaceAll(patch, "\n", "\r\n"), "/project")
		if !slices.EqualFunc(calls, withCRLF, func(a, b ToolCall) bool { return a.Path == b.Path }) {
			t.Fatalf("got %+v, and with CRLF %+v", calls, withCRLF)
		}
	})
}
