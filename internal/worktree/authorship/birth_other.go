//go:build !linux && !darwin && !windows

package authorship

import "time"

func birthTime(string) time.Time { return time.Time{} }
