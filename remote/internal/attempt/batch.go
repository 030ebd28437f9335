package attempt

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/remote/wire"
)

const (
	// maxAlone is how many commands may be open on an instance before further ones are batched. Fewer seldom meet in a batch.
	maxAlone = 4
	// maxBody is the size of the largest body in a batch, and maxLine that of its line. A larger one gains little from sharing a request.
	maxBody, maxLine = 16 << 10, 32 << 10
	// maxLineAnswer has ample room for the largest reply or rejection.
	maxLineAnswer = 1 << 20
	// batchTimeout only ends a response that goes on after its last answer: each command has a timeout of its own.
	batchTimeout = 2 * message.MaxWait
	// batchPause is how long an instance gets no batch after one has failed. A proxy may pass the offer on, and refuse what follows.
	batchPause = 10 * time.Second
)

// batch is one request for many commands. No timer holds it back: it starts with its first command, and takes
// more until net/http has a connection and reads the body. That seals it.
//
// So a command is certainly unsent until the seal, and can leave. From then on only its own line of the answer, or
// a refusal of the whole batch, says what became of it. A slow command holds up neither the others nor the next batch.
type batch struct {
	pool   *Pool
	to     *instance
	shared http.Header // what its commands have in common
	cancel context.CancelFunc

	// The pool's mutex guards these. Once it is sealed, members belongs to the batch's goroutine.
	members []*member
	size    int
	sealed  bool
	sent    bool
	// waiting counts the members that still wait, and abandoned says that one has stopped without its answer.
	waiting   int
	abandoned bool

	body *bytes.Reader // belongs to net/http's writer
}

// member is a command in a batch. Members are pooled.
type member struct {
	line  []byte
	timer *time.Timer
	// done is told once, when the ending is set. After that the batch does not touch the member.
	done chan struct{}
	ending
}

type ending struct {
	answer Answer
	err    *domain.Error
	// refused says that the batch was turned away, so the command has not run and needs a request of its own.
	refused bool
}

// sendInBatch makes an attempt as part of a batch. If it reports false, the command has not run.
func (p *Pool) sendInBatch(ctx context.Context, to *instance, r *Request, timeout time.Duration) (_ Answer, _ *domain.Error, made bool) {
	if len(r.Body) > maxBody || ctx.Err() != nil {
		return Answer{}, nil, false
	}
	m, pooled := p.members.Get().(*member)
	if pooled {
		m.timer.Reset(timeout)
	} else {
		m = &member{done: make(chan struct{}, 1), timer: time.NewTimer(timeout)}
	}
	var fits bool
	ended := ending{refused: true}
	if m.line, fits = wire.AppendLine(m.line[:0], r.Target, r.Header, r.Body); fits && len(m.line) <= maxLine {
		b := p.join(to, m, r.Header)
		select {
		case <-m.done:
			ended, m.ending = m.ending, ending{}
			_ = b.leave(m, nil) // it has its ending
		case <-ctx.Done():
			m.timer.Stop()
			return Answer{}, b.leave(m, ctx.Err()), true
		case <-m.timer.C:
			p.avoid(to)
			return Answer{}, b.leave(m, context.DeadlineExceeded), true
		}
	}
	m.timer.Stop()
	p.members.Put(m)
	return ended.answer, ended.err, !ended.refused
}

// end gives the member at an index its ending, unless it has had one. The batch is sealed.
func (b *batch) end(index int, e ending) bool {
	m := b.members[index]
	if m != nil {
		b.members[index], m.ending = nil, e
		m.done <- struct{}{}
	}
	return m != nil
}

// join adds a command to the instance's latest batch, or starts another.
func (p *Pool) join(to *instance, m *member, header http.Header) *batch {
	p.mu.Lock()
	defer p.mu.Unlock()
	b := to.latest
	if b == nil || len(b.members) == wire.MaxBatchLines || b.size+len(m.line) > wire.MaxBatchSize || !b.shares(header) {
		ctx, cancel := context.WithCancel(context.Background())
		b = &batch{pool: p, to: to, shared: http.Header{}, cancel: cancel}
		for name, values := range header {
			if !wire.IsLineHeader(name) {
				b.shared[name] = values
			}
		}
		to.latest = b
		go b.run(ctx)
	}
	b.members, b.size, b.waiting = append(b.members, m), b.size+len(m.line), b.waiting+1
	return b
}

// shares reports whether a command has just the batch's headers, apart from those of its line.
func (b *batch) shares(header http.Header) bool {
	found := 0
	for name, values := range header {
		if wire.IsLineHeader(name) {
			continue
		}
		if found++; !slices.Equal(values, b.shared[name]) {
			return false
		}
	}
	return found == len(b.shared)
}

// leave ends a member's wait. If there is a cause, it has no answer, and leave returns its error.
func (b *batch) leave(m *member, cause error) (err *domain.Error) {
	b.pool.mu.Lock()
	defer b.pool.mu.Unlock()
	if cause != nil {
		if !b.sealed {
			b.members, b.size = slices.DeleteFunc(b.members, func(other *member) bool { return other == m }), b.size-len(m.line)
		}
		b.abandoned, err = true, b.failure(cause)
	}
	if b.waiting--; b.waiting == 0 && b.abandoned {
		b.seal()
		b.cancel()
	}
	return err
}

// failure is the error of a member that gets no answer. It needs the pool's mutex.
func (b *batch) failure(cause error) *domain.Error {
	if b.sent {
		return unanswered(cause)
	}
	return Unavailable(cause)
}

// seal needs the pool's mutex.
func (b *batch) seal() {
	if b.sealed = true; b.to.latest == b {
		b.to.latest = nil
	}
}

// Read implements [io.Reader], for the request's body.
func (b *batch) Read(into []byte) (int, error) {
	if b.body == nil {
		b.body = bytes.NewReader(b.takeLines())
	}
	if b.body.Size() == 0 {
		return 0, errors.New("the batch has ended")
	}
	return b.body.Read(into)
}

// takeLines returns none if the batch is sealed already, since its members may have been told that they are unsent.
func (b *batch) takeLines() []byte {
	b.pool.mu.Lock()
	defer b.pool.mu.Unlock()
	if b.sealed {
		return nil
	}
	b.seal()
	b.sent = true
	lines := make([]byte, 0, b.size)
	for _, m := range b.members {
		lines = append(lines, m.line...)
	}
	return lines
}

// run sends the batch, and ends each of its members.
func (b *batch) run(ctx context.Context) {
	defer b.cancel()
	runtime.Gosched() // lets those who are about to send join, since the scheduler favours a new goroutine
	r := &Request{Method: http.MethodPost, Target: wire.PathBatch, Header: b.shared.Clone()}
	r.Header["Content-Type"], r.Header["Accept"] = []string{wire.TypeLines}, []string{wire.TypeLines + ", " + wire.TypeProblem}
	var whole Answer // of a server that answers with no lines
	err := b.pool.attempt(ctx, b.to, batchTimeout, func(ctx context.Context) *domain.Error {
		return b.pool.sender.exchange(ctx, b.to.url, r, b, batchTimeout, func(response *http.Response) (err error) {
			if response.StatusCode == http.StatusOK && response.Header.Get("Content-Type") == wire.TypeLines {
				return b.readAnswers(response.Body)
			}
			whole, err = readWhole(response)
			return err
		})
	})

	cause := fmt.Errorf("the batch was answered with status %d, and no line for the command", cmp.Or(whole.Status, http.StatusOK))
	if err != nil {
		cause = err.Unwrap()
	}
	b.pool.mu.Lock()
	defer b.pool.mu.Unlock()
	b.seal()
	if whole.Status != 0 {
		b.to.noBatchUntil = time.Now().Add(batchPause)
	}
	for i, m := range b.members {
		switch {
		case m == nil:
		case whole.Status >= http.StatusMultipleChoices && whole.Status < http.StatusInternalServerError, whole.Status != 0 && !b.sent:
			b.end(i, ending{refused: true})
		case whole.Status >= http.StatusInternalServerError && err == nil: // it says as much, or as little, as it would of one command
			b.end(i, ending{answer: whole})
		default:
			b.end(i, ending{err: b.failure(cause)})
		}
	}
}

var answerBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// readAnswers gives each member its answer as that comes.
func (b *batch) readAnswers(body io.Reader) error {
	b.pool.mu.Lock()
	b.seal()
	sent := b.sent
	b.pool.mu.Unlock()

	buffer := answerBuffers.Get().(*[32 << 10]byte)
	defer answerBuffers.Put(buffer)
	scanner := bufio.NewScanner(body)
	scanner.Buffer(buffer[:], maxLineAnswer)
	scanner.Split(wire.ScanWholeLines)
	for scanner.Scan() {
		for line := range bytes.Lines(bytes.Clone(scanner.Bytes())) {
			a, err := wire.ReadLineAnswer(line)
			if err != nil {
				return err
			}
			if !sent || a.Line > len(b.members) || !b.end(a.Line-1, ending{answer: Answer{a.Status, a.Header, a.Body}}) {
				return fmt.Errorf("line %d of the batch was not sent, or is answered twice", a.Line)
			}
		}
	}
	return scanner.Err()
}
