package wordlist

import "testing"

func TestHas(t *testing.T) {
	const list = "rmdir rm\n\tunlink"

	for word, want := range map[string]bool{
		"rmdir": true, "rm": true, "unlink": true,
		"": false, "dir": false, "un": false, "rmdir rm": false, "cp": false,
	} {
		if got := Has(list, word); got != want {
			t.Errorf("Has(%q) = %v, want %v", word, got, want)
		}
	}
}
