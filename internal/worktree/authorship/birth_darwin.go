package authorship

import (
	"syscall"
	"time"
)

func birthTime(path string) time.Time {
	var info syscall.Stat_t
	if err := syscall.Lstat(path, &info); err != nil {
		return time.Time{}
	}
	return time.Unix(info.Birthtimespec.Unix())
}
