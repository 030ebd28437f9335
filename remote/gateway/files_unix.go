//go:build unix

package gateway

import "syscall"

// connectionLimit allows a port half of the process's limit on open files. The rest is for the store and the other
// ports.
func connectionLimit() int {
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) != nil {
		return maxConnections
	}
	return int(min(files.Cur/2, maxConnections))
}
