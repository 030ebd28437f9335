package mongotest

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// Process is one mongod or mongos. It is not safe to kill, freeze or resume it from two goroutines at once.
type Process struct {
	program, dir string
	args         []string
	port         int

	running *os.Process
}

// launch starts a process with a directory and a port of its own.
func (c *Cluster) launch(ctx context.Context, name string, args ...string) (_ *Process, err error) {
	p := &Process{}
	if p.program, err = find(name); err != nil {
		return nil, err
	}
	if p.dir, err = os.MkdirTemp(c.dir, name); err != nil {
		return nil, err
	}
	if p.port, err = freePort(ctx); err != nil {
		return nil, err
	}
	p.args = append(args, "--bind_ip", "127.0.0.1", "--port", strconv.Itoa(p.port), "--nounixsocket", "--quiet", //nolint:gocritic // args is not used again
		"--logpath", "log", "--logappend", "--setParameter", "diagnosticDataCollectionEnabled=false")
	if name == "mongod" {
		p.args = append(p.args, "--dbpath", ".", "--wiredTigerCacheSizeGB", fmt.Sprint(cmp.Or(c.layout.CacheGB, 0.25)))
	}
	if c.layout.Auth {
		p.args = append(p.args, "--keyFile", filepath.Join(c.dir, keyFile))
	}
	c.mu.Lock()
	c.processes = append(c.processes, p)
	c.mu.Unlock()
	return p, p.Resume(ctx)
}

// Address returns the process's host and port.
func (p *Process) Address() string { return loopback(p.port) }

// PID returns the id of the process, while it runs.
func (p *Process) PID() int { return p.running.Pid }

// Resume starts the process on the files that it has left, and returns once it answers.
func (p *Process) Resume(ctx context.Context) error {
	command := exec.CommandContext(context.WithoutCancel(ctx), p.program, p.args...) //nolint:gosec // an installed program
	command.Dir, command.SysProcAttr = p.dir, &syscall.SysProcAttr{Setpgid: true}
	if err := command.Start(); err != nil {
		return err
	}
	p.running = command.Process
	if err := os.WriteFile(p.pidFile(), []byte(strconv.Itoa(p.PID())), 0o600); err != nil {
		return err
	}
	return eventually(ctx, func() error {
		// Nothing else waits for the process, since a goroutine that did would look like a leak to tests.
		if ended, _ := syscall.Wait4(p.PID(), nil, syscall.WNOHANG, nil); ended > 0 {
			log, _ := os.ReadFile(filepath.Join(p.dir, "log")) // there may be none
			return backoff.Permanent(fmt.Errorf("%s has ended:\n%s", p.program, log[max(len(log)-4096, 0):]))
		}
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", p.Address())
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

// pidFile tells the janitor of the process.
func (p *Process) pidFile() string { return filepath.Join(p.dir, "pid") }

// Kill ends the process at once, if it runs.
func (p *Process) Kill() {
	if p.running != nil { // errors only say that it has ended before
		_ = p.running.Kill()
		_ = os.Remove(p.pidFile())
		_, _ = p.running.Wait()
	}
}

// Freeze stops a running process until [Process.Thaw]. It waits for the signal to take effect, since
// on a busy machine the other threads go on until the one that takes it is scheduled.
func (p *Process) Freeze() error {
	if err := p.running.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	_, err := syscall.Wait4(p.PID(), nil, syscall.WUNTRACED, nil)
	return err
}

// Thaw lets a frozen process go on.
func (p *Process) Thaw() error { return p.running.Signal(syscall.SIGCONT) }

// Run runs a command in the process's database "admin", and decodes the reply unless that is nil.
func (p *Process) Run(ctx context.Context, command bson.D, reply any) error {
	return Run(ctx, "mongodb://"+p.Address()+"/?directConnection=true", "admin", command, reply)
}

// Run runs a command in a database, on a connection of its own, and decodes the reply unless that is nil.
func Run(ctx context.Context, url, database string, command bson.D, reply any) error {
	client, err := mongo.Connect(options.Client().ApplyURI(url).SetServerMonitoringMode(options.ServerMonitoringModePoll))
	if err != nil {
		return err
	}
	defer client.Disconnect(ctx) //nolint:errcheck // the command's error is what counts
	result := client.Database(database).RunCommand(ctx, command)
	if reply == nil {
		return result.Err()
	}
	return result.Decode(reply)
}

// eventually repeats a step until it succeeds.
func eventually(ctx context.Context, step func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, step() },
		backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(2*time.Minute))
	return err
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// freePort stays below the ports that the kernel hands out, so that a killed server finds its own free again.
func freePort(ctx context.Context) (port int, err error) {
	for range 100 {
		port = 10000 + rand.IntN(10000) //nolint:gosec // nothing is secret
		var listener net.Listener
		if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", loopback(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, err
}
