package manifest

import (
	"fmt"
	"strconv"

	"sentinela/generator/edit/tree"
	"sentinela/internal/sys/version"
)

// checkVersions refuses a manifest that needs a later sentinela than this one. Each version of the format only adds
// keys, so a manifest or a layer that names an earlier one is read like any other.
func checkVersions(root *tree.Value) error {
	if required := root.At("requires"); required.Is(tree.String) {
		if err := checkRequired(required.Text); err != nil {
			return faultAt(required, err)
		}
	}

	value := root.At(VersionKey)
	if value == nil {
		return nil
	}

	switch named, _ := strconv.Atoi(value.Text); {
	case !value.Is(tree.Integer) || named < 1:
		return faultAt(value, fmt.Errorf("write version = %d", Version))
	case named > Version:
		return faultAt(value, fmt.Errorf("version %d is newer than this sentinela, which reads up to version %d; "+
			"upgrade sentinela", named, Version))
	}
	return nil
}

func checkRequired(required string) error {
	if !version.IsValid(required) {
		return fmt.Errorf(`requires takes the oldest version that will do, such as "0.2.0"; %q is not one`, required)
	}
	if version.Compare(required, version.Current) > 0 {
		return fmt.Errorf("this manifest requires sentinela %s, and this is %s; upgrade sentinela",
			required, version.Current)
	}
	return nil
}
