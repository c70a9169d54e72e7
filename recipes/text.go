package recipes

import (
	"sentinela/recipes/internal/repo"
	"sentinela/recipes/internal/text"
)

const maxOutput = text.MaxOutput

var (
	plain   = text.Plain
	clip    = text.Clip
	trim    = text.Trim
	listing = text.Listing
	count   = text.Count
)

func locate(dir string) (top, common string) {
	r := repo.Find(dir)
	return r.Top, r.Common
}
