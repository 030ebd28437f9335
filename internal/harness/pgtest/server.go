// Package pgtest runs throwaway PostgreSQL servers from the installed programs,
// for tests and benchmarks. They are as durable as any: fsync is on.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

// Server is a PostgreSQL server on loopback that trusts all comers.
type Server struct {
	bin, dir string
	port     int
	owner    *syscall.Credential // nil if that is our own user
	// The janitor ends the server and removes its files when its input is closed,
	// which happens however this process ends.
	janitor  *exec.Cmd
	lifeline io.Closer
}

const janitorScript = `read -r _; cd "$2" || exit
[ -f bouncer.pid ] && kill -KILL "$(cat bouncer.pid)"
"$1/pg_ctl" -D data -m immediate stop; cd / && rm -rf "$2"`

// Start makes a new server and returns once it takes connections.
func Start(ctx context.Context) (*Server, error) {
	return start(ctx, "initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale")
}

// start runs a server on the data directory that one of PostgreSQL's programs makes.
func start(ctx context.Context, program string, args ...string) (_ *Server, err error) {
	s := &Server{}
	if s.bin, err = serverPrograms(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "troupe-pg-"); err != nil {
		return nil, err
	}
	if err := s.hireJanitor(context.WithoutCancel(ctx)); err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.dir))
	}
	err = s.run(ctx, filepath.Join(s.bin, program), append(args, "-D", "data", "--no-sync")...)
	if err == nil {
		s.port, err = freePort(ctx)
	}
	if err == nil {
		err = s.Resume(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Server) hireJanitor(ctx context.Context) (err error) {
	if s.owner, err = handOver(s.dir); err != nil {
		return err
	}
	s.janitor = s.command(ctx, "sh", "-c", janitorScript, "janitor", s.bin, s.dir)
	s.janitor.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner, Setpgid: true} // so that it outlives a signal to our group
	if s.lifeline, err = s.janitor.StdinPipe(); err != nil {
		return err
	}
	return s.janitor.Start()
}

// Address returns the server's host and port.
func (s *Server) Address() string { return loopback(s.port) }

// URL names the server's first database.
func (s *Server) URL() string { return urlAt(s.Address()) }

// NewDatabase makes an empty database and returns its URL.
func (s *Server) NewDatabase(ctx context.Context) (string, error) {
	url, _, err := createDatabase(ctx, s.URL())
	return url, err
}

// Crash ends the server at once. What it had not written of its log is lost.
func (s *Server) Crash() error { return s.control(context.Background(), "stop", "-m", "immediate") }

// Resume starts the server on its address, and waits until it has recovered.
func (s *Server) Resume(ctx context.Context) error {
	settings := fmt.Sprintf("-h 127.0.0.1 -p %d -k '' -c max_connections=300", s.port)
	return s.control(ctx, "start", "-l", "log", "-o", settings)
}

// Restart stops the server in good order, cutting off its clients, and starts it again.
func (s *Server) Restart(ctx context.Context) error {
	if err := s.control(ctx, "stop", "-m", "fast"); err != nil {
		return err
	}
	return s.Resume(ctx)
}

// Close ends the server and removes its data.
func (s *Server) Close() error { return errors.Join(s.lifeline.Close(), s.janitor.Wait()) }

func (s *Server) control(ctx context.Context, args ...string) error {
	err := s.run(ctx, filepath.Join(s.bin, "pg_ctl"), append([]string{"-D", "data", "-w"}, args...)...)
	if err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log")) // there may be none yet
		err = fmt.Errorf("%w\n%s", err, log[max(len(log)-2000, 0):])
	}
	return err
}

func (s *Server) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...) //nolint:gosec // an installed program
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner}
	return cmd
}

func (s *Server) run(ctx context.Context, program string, args ...string) error {
	if output, err := s.command(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, output)
	}
	return nil
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

func urlAt(address string) string {
	return "postgres://postgres@" + address + "/postgres?sslmode=disable"
}

// freePort picks one below the ephemeral range, so that no client takes it while the server is down.
func freePort(ctx context.Context) (port int, err error) {
	for range 100 {
		var listener net.Listener
		port = 5000 + rand.N(5000) //nolint:gosec // no secret
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", loopback(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, err
}
