package recipes

import "sentinela/internal/secrets"

// Redact hides the credentials in text, as the logs do.
func Redact(text string) string { return secrets.Redact(text) }

// Credential reports whether the value of a setting or variable called key looks like a credential, or holds one.
// It describes it in words such as "a password".
func Credential(key, value string) (description string, found bool) {
	finding, found := secrets.InValue(key, value)
	return string(finding.Kind), found
}

// ReplaceCredentials puts what the function returns in the place of each credential in text.
func ReplaceCredentials(text string, replacement func(credential string) string) string {
	return secrets.Replace(text, replacement)
}

// Redacted stands in for a credential.
const Redacted = secrets.Mask
