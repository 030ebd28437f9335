package sim

import (
	"io"
	"iter"
	"slices"
	"time"

	"github.com/troupe/troupe/internal/core/channel"
)

// socket is one end of a connection.
type socket struct {
	*network
	path    path
	process *process // nil at the far end, unless that has accepted
	peer    *socket
	// OnLines is given whole lines, and onEnd why the connection has ended, unless this end has closed it.
	onLines func([]byte)
	onEnd   func(error)
	reader  lineReader

	open, closed, wasReset bool
	// Packets are on their way to the peer. So many of the first are due there, and last is when all are.
	packets []func()
	due     int
	last    time.Time

	// forwards holds, for the checks, when each forward that was written here and has no reply yet gives up its slot.
	forwards map[uint64]time.Time
}

func (s *socket) isSilent() bool {
	far := s.peer.process
	return s.held[s.path]+s.held[s.peer.path] > 0 || s.process.paused || far.paused || far.current != far && !s.peer.closed
}

// send has arrive run at the peer's machine, after all that was sent before.
func (s *socket) send(arrive func()) {
	s.packets, s.last = append(s.packets, arrive), later(s.last, s.now.Add(s.latency(s.slow)))
	s.after(s.last.Sub(s.now), func() {
		s.due++
		s.flow()
	})
}

func (s *socket) flow() {
	for s.due > 0 && s.held[s.path] == 0 {
		arrive := s.packets[0]
		if s.packets, s.due = s.packets[1:], s.due-1; !s.wasReset {
			arrive()
		}
	}
}

// write sends bytes in pieces of any size. The caller must leave them alone until they have arrived.
func (s *socket) write(data []byte) {
	for len(data) > 0 && !s.closed {
		piece := data
		if s.sometimes(3) {
			piece = data[:1+s.random.IntN(len(data))]
		}
		data = data[len(piece):]
		s.send(func() {
			if s.peer.receive(piece); s.flaky && s.oneIn(8) {
				s.reset()
			}
		})
	}
}

func (s *socket) receive(piece []byte) {
	piece = slices.Clone(piece) // the process may be paused
	s.process.run(func() {
		if s.closed {
			return
		}
		if lines := s.reader.feed(s.World, piece); len(lines) > 0 {
			s.onLines(lines)
		}
	})
}

// close lets the peer read all that was written, and then the end.
func (s *socket) close() {
	if !s.closed {
		s.closed = true
		s.send(func() { s.peer.end(io.EOF) })
	}
}

// reset loses all that is on its way.
func (s *socket) reset() {
	for _, end := range []*socket{s, s.peer} {
		end.wasReset = true
		s.after(s.latency(false), func() { end.end(errReset) })
	}
}

// end closes the socket, and tells its process why.
func (s *socket) end(cause error) {
	if s.process == nil {
		return
	}
	s.process.run(func() {
		if s.closed {
			return
		}
		if s.close(); s.onEnd != nil {
			s.onEnd(cause)
		}
	})
}

// lineReader runs [channel.ReadLines], which blocks, as a coroutine that is resumed with each piece.
type lineReader struct {
	resume        func() (struct{}, bool)
	suspend       func(struct{}) bool
	unread, lines []byte
}

// feed returns the lines that a piece completes. They are valid until the next.
func (r *lineReader) feed(w *World, piece []byte) []byte {
	if r.resume == nil {
		var stop func()
		r.resume, stop = iter.Pull(func(suspend func(struct{}) bool) {
			r.suspend = suspend
			_ = channel.ReadLines(r, func(lines []byte) { r.lines = append(r.lines, lines...) }) // the socket knows why it ends
		})
		w.cleanups = append(w.cleanups, stop)
	}
	r.unread, r.lines = piece, r.lines[:0]
	r.resume()
	return r.lines
}

// Read implements [io.Reader].
func (r *lineReader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 && !r.suspend(struct{}{}) {
		return 0, io.EOF
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}
