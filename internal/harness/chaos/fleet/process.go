//go:build linux

package fleet

import (
	"encoding/json"
	"net/rpc"
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"syscall"
)

// process is one life of a node.
type process struct {
	*os.Process
	client *rpc.Client
	// up says that it has started, and doomed that the fleet is ending it.
	up, doomed atomic.Bool
	ended      chan struct{}
	exit       error // set before ended is closed
}

// spawn runs this program again as a node. If the node ends without being told
// to, died is called.
func spawn(s spec, log *os.File, died func(exit error)) (*process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program) //nolint:gosec,noctx // it is this program, and the fleet ends it
	cmd.Env, cmd.Stderr = append(os.Environ(), specVariable+"="+string(encoded)), log
	// The kernel kills the node, frozen or not, when the thread that started it ends.
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	var ends pipes
	if ends.WriteCloser, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if ends.Reader, err = cmd.StdoutPipe(); err != nil {
		return nil, err
	}

	p, started := &process{ended: make(chan struct{})}, make(chan error)
	go func() {
		runtime.LockOSThread() // so that the thread lasts as long as the node
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if started <- err; err != nil {
			return
		}
		if p.exit = cmd.Wait(); !p.doomed.Load() {
			died(p.exit)
		}
		close(p.ended)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	p.Process, p.client = cmd.Process, rpc.NewClient(ends)
	return p, nil
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *process) kill() {
	p.doomed.Store(true)
	_ = p.Kill() // it fails only if the process has ended
	<-p.ended
}
