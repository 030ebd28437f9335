//go:build unix

package gateway

import "syscall"

// connectionLimit leaves half of the files that the process may open to its store and its other ports.
func connectionLimit() int {
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) != nil {
		return maxConnections
	}
	return int(min(files.Cur/2, maxConnections))
}
