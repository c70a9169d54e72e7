package store

import "sentinela/recipes/internal/secrets"

// Redact hides the credentials in text.
func Redact(text string) string { return secrets.Redact(text) }
