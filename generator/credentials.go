package generator

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sentinela/generator/edit/tree"
	"sentinela/generator/manifest/layers"
	"sentinela/generator/ownership"
	"sentinela/internal/secrets"
)

// credential is one that a manifest or a settings file holds.
type credential struct {
	// text is its longest part that TOML, JSON and the lock all spell alike.
	text string
	// sure is false for a word that is only random, and so may be an identifier. That is no ground for a refusal.
	sure bool
}

// credentialIn returns a credential that the value at key holds. A sample such as postgres:postgres is none.
func credentialIn(key string, value *tree.Value) (c credential, found bool) {
	for inner := range value.All {
		finding, holds := secrets.InValue(cmp.Or(inner.Key, key[strings.LastIndexByte(key, '.')+1:]), inner.Text)
		text := inner.Text[finding.Start:finding.End]
		if !holds || !inner.Is(tree.String) || c.sure || finding.Confidence < secrets.Likely && secrets.IsSample(text) {
			continue
		}

		parts := strings.FieldsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' })
		c.text = slices.MaxFunc(append(parts, ""), func(a, b string) int { return len(a) - len(b) })
		c.sure = finding.Confidence >= secrets.Likely || finding.Kind == secrets.Password
	}
	return c, c.text != ""
}

func holdsCredential(leaf tree.Leaf) bool {
	_, found := credentialIn(leaf.Key, leaf.Value)
	return found
}

// CheckCopies refuses changes that would copy a credential from a layer's settings or commands into another file. It
// warns of each credential that stays where it is.
func (s *State) CheckCopies(joined layers.Joined, changes ...Change) (warnings []string, err error) {
	for _, layer := range joined.Layers {
		leaves := layer.Settings.Leaves()
		for _, c := range commandsOf(layer.Instances, nil) {
			leaves = append(leaves, tree.Leaf{ID: tree.ID{Key: c.key}, Value: tree.NewString(c.line)})
		}

		for _, leaf := range leaves {
			c, _ := credentialIn(leaf.Key, leaf.Value)
			if !c.sure {
				continue
			}
			for _, change := range changes {
				if bytes.Contains(change.After, []byte(c.text)) && !bytes.Contains(change.Before, []byte(c.text)) {
					return nil, fmt.Errorf("%s, in %s, holds a credential, and sentinela copies none into %s; "+
						"keep it in an environment variable, or write it into settings.local.json yourself\n"+
						"Nothing was written", leaf.Key, layer.Shown, s.Name(change.Path))
				}
			}
			warnings = append(warnings, fmt.Sprintf("%s, in %s, holds a credential; move it to your environment, "+
				"and rotate it if that file or the lock was ever shared", leaf.Key, layer.Shown))
		}
	}
	return warnings, nil
}

// sealed returns what the lock has in the place of a value with a credential. The digest tells two values apart, and
// is too short to give either away.
func sealed(value *tree.Value) *tree.Value {
	seal := tree.NewString(fmt.Sprintf("%s %.2x", secrets.Mask, sha256.Sum256([]byte(value.Canonical()))))
	seal.Layer = value.Layer
	return seal
}

func isSealed(leaf tree.Leaf) bool { return strings.HasPrefix(leaf.Value.Text, secrets.Mask+" ") }

// withhold returns a ledger without credentials, for the lock. The plan keeps the replaced ones for this machine.
func (d *draft) withhold(ledger ownership.Ledger) ownership.Ledger {
	clean := ownership.Ledger{Records: slices.Clone(ledger.Records), Replaced: maps.Clone(ledger.Replaced)}
	for i, record := range ledger.Records {
		if holdsCredential(record.Leaf) {
			clean.Records[i].Value = sealed(record.Value)
		}
	}

	d.withheld = map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(ledger.Replaced)) {
		c, found := credentialIn(key, tree.ParseJSON(ledger.Replaced[key]))
		if !found || ledger.Replaced[key] == ownership.Withheld {
			continue
		}
		d.withheld[key] = ledger.Replaced[key]
		clean.Replaced[key] = ownership.Withheld
		if bytes.Contains(d.state.lock, []byte(c.text)) {
			d.warn("%s held a credential, the earlier value of %s, which now stays on this machine alone; "+
				"rotate it if the lock was ever committed or shared", d.Name(d.Lock), key)
		}
	}
	return clean
}

// restoreWithheld is the reverse of [draft.withhold], as far as this machine and the given settings have the values.
func (t Target) restoreWithheld(ledger ownership.Ledger, known ...*tree.Value) {
	for key, raw := range ledger.Replaced {
		if raw == ownership.Withheld {
			_, kept := t.readWithheld()
			ledger.Replaced[key] = cmp.Or(kept[key], raw)
		}
	}

	for i, record := range ledger.Records {
		if !isSealed(record.Leaf) {
			continue
		}
		for _, values := range known {
			for _, leaf := range values.Leaves() {
				if leaf.Key == record.Key && sealed(leaf.Value).Text == record.Value.Text {
					value := *leaf.Value
					value.Layer = record.Value.Layer
					ledger.Records[i].Leaf = tree.Leaf{ID: leaf.ID, Value: &value}
				}
			}
		}
	}
}

// readWithheld returns, by key, the replaced values that are kept beside the backups, and the path of their file.
func (t Target) readWithheld() (path string, kept map[string]string) {
	dir, _ := t.backupDir()
	path = filepath.Join(dir, "withheld.json")
	kept = map[string]string{}
	if data, _ := readFile(path); dir != "" {
		_ = json.Unmarshal(data, &kept) // A value that is lost is not given back, as on any other machine.
	}
	return path, kept
}

// saveWithheld stores the plan's withheld values. Earlier ones stay, since an undo may bring back a lock that needs
// them.
func (p *Plan) saveWithheld() error {
	if len(p.withheld) == 0 {
		return nil
	}
	if _, err := p.backupDir(); err != nil {
		return err
	}
	path, kept := p.readWithheld()
	maps.Copy(kept, p.withheld)
	encoded, _ := json.Marshal(kept)
	return writePrivate(path, encoded)
}
