package pgtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// ErrMissing marks the error of a program that cannot be found.
var ErrMissing = errors.New("not installed")

// find looks for a program on the path, and then where Debian puts it.
func find(name, debianPattern string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return filepath.EvalSymlinks(path)
	}
	if paths, _ := filepath.Glob(debianPattern); len(paths) > 0 { // the pattern is valid
		return paths[len(paths)-1], nil
	}
	return "", fmt.Errorf("%s is %w", name, ErrMissing)
}

func serverPrograms() (dir string, err error) {
	path, err := find("postgres", "/usr/lib/postgresql/*/bin/postgres")
	return filepath.Dir(path), err
}

func bouncerProgram() (string, error) { return find("pgbouncer", "/usr/sbin/pgbouncer") }

// handOver gives a directory to nobody if we are root, as whom the servers refuse to run.
func handOver(dir string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, badUser := strconv.Atoi(nobody.Uid)
	gid, badGroup := strconv.Atoi(nobody.Gid)
	if err := errors.Join(badUser, badGroup); err != nil {
		return nil, err
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, os.Chown(dir, uid, gid)
}
