package partition

import (
	"fmt"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/model"
	"github.com/troupe/troupe/internal/strictjson"
	"github.com/troupe/troupe/store"
)

const (
	// Estimates of what a resident takes besides its state and filter, and each timer.
	imageOverhead, timerOverhead = 512, 64
	// minRemeasure is how many bytes of events may pass unmeasured.
	minRemeasure = 4 << 10
)

// image is an aggregate in memory: the fold of its records. Deciding and
// loading both change it through [image.commit], so live state equals replayed
// state. After an error from that method, the image must be dropped.
type image struct {
	kind    *kind
	state   any
	version int64
	// position is that of the last record read from the store. The records
	// that this node decided since have no position yet.
	position uint64

	owner                   string
	firstTime, lastTime     int64
	firstOrigin, lastOrigin []byte

	requests requestFilter
	timers   map[string]TimerSetting // the live ones, by slot
	unsaved  int                     // records since the last snapshot

	// The state's encoded size when last measured, and the size of the events since.
	measured, growth int
	// seal is of the state as its last commit left it, unless its sum is 0: see [image.reseal].
	seal model.Fingerprint
}

func newImage(k *kind, filterBytes int) image {
	return image{kind: k, state: k.State.New(), requests: newRequestFilter(filterBytes)}
}

// fold adds a record that was read from the store. Call it under [Host.supervise].
func (m *image) fold(record *store.Record) error {
	m.position = record.Head.Position
	m.note(record.Command, record.RequestID)
	if len(record.Events) == 0 {
		return nil
	}
	if record.Version != m.version+1 {
		return fmt.Errorf("version %d follows %d", record.Version, m.version)
	}
	return confine(func() error { return m.commit(record.Time, record.Origin, record.Events, nil) })
}

// note adds what every record does, with events or without. It comes before
// [image.commit], which may set anew the timer that this uses up.
func (m *image) note(command, requestID string) {
	m.requests.add(requestID)
	m.unsaved++
	if isFiring(command) && m.isLive(requestID) {
		_, slot := parseFiring(requestID)
		delete(m.timers, slot)
	}
}

// commit applies the events of the next version. Sources, if any, are what those
// that change no timer were encoded from.
func (m *image) commit(at int64, origin []byte, events []store.Event, sources []any) error {
	m.seal.Sum = 0
	for _, event := range events {
		if event.Name == TimerEvent {
			if err := m.changeTimer(event.Data); err != nil {
				return err
			}
			continue
		}
		applier := m.kind.Appliers[event.Name]
		if applier == nil {
			return fmt.Errorf("version %d has the event %q, which this build lacks", m.version+1, event.Name)
		}
		var source any
		if len(sources) > 0 {
			source, sources = sources[0], sources[1:]
		}
		value, err := applier.Read(event.Name, event.Data, source)
		if err != nil {
			return fmt.Errorf("event %q of version %d: %w", event.Name, m.version+1, err)
		}
		applier.Apply(m.state, value)
		m.growth += len(event.Data)
	}
	m.version++
	m.lastTime, m.lastOrigin = at, append(m.lastOrigin[:0], origin...)
	if m.version == 1 {
		m.firstTime, m.firstOrigin = at, append([]byte(nil), origin...)
		creator, err := DecodeOrigin(origin)
		if err != nil {
			return err
		}
		m.owner = creator.Owner
	}
	// Measuring only when the state may have doubled keeps the cost per event constant.
	if m.growth > max(m.measured, minRemeasure) {
		m.measure()
	}
	return nil
}

// measure runs users' code.
func (m *image) measure() {
	m.growth = 0
	encoded, _ := strictjson.Marshal(m.state) // a state that cannot be encoded fails its reads
	m.measured = len(encoded)
}

// mayBeOverrated reports whether much of the image's size is a guess: that its
// state has grown by as much as the events since it was measured.
func (m *image) mayBeOverrated() bool { return m.growth > max(m.measured/8, minRemeasure) }

// hiddenFrom reports whether the aggregate belongs to another owner.
func (m *image) hiddenFrom(owner string) bool {
	return owner != "" && m.owner != "" && owner != m.owner
}

// size estimates the image's memory. Most events leave it as it is.
func (m *image) size() int {
	return imageOverhead + m.bulk() + (m.growth+len(m.firstOrigin)+len(m.lastOrigin))&^(imageOverhead-1) + m.requests.size()
}

// read answers a read on behalf of owner.
func (m *image) read(ref domain.Ref, owner string) Outcome {
	if m.version == 0 || m.hiddenFrom(owner) {
		return Failure(errNotFound(ref))
	}
	state := &State{}
	err := Guard(func() (err error) {
		state.Value, err = strictjson.Marshal(m.state)
		return err
	})
	if err == nil {
		state.Lifetime, err = m.lifetime()
	}
	if err != nil {
		return Failure(domain.ErrFailed.Withf("the state of %s cannot be encoded", ref.Kind).WithCause(err))
	}
	return Outcome{Version: m.version, State: state}
}

func (m *image) lifetime() (domain.Lifetime, error) {
	first, err := DecodeOrigin(m.firstOrigin)
	if err != nil {
		return domain.Lifetime{}, err
	}
	last, err := DecodeOrigin(m.lastOrigin)
	return domain.Lifetime{
		Version: m.version, Owner: first.Owner, Space: first.Space,
		FirstTime: time.UnixMilli(m.firstTime).UTC(), LastTime: time.UnixMilli(m.lastTime).UTC(),
		FirstOperator: first.Operator, LastOperator: last.Operator,
	}, err
}

// DecodeOrigin reads the origin of a [store.Record].
func DecodeOrigin(stored []byte) (domain.Origin, error) {
	if len(stored) == 0 {
		return domain.Origin{}, nil
	}
	var origin domain.Origin
	if err := strictjson.Unmarshal(stored, &origin); err != nil {
		return origin, fmt.Errorf("stored origin: %w", err)
	}
	return origin, nil
}

func errNotFound(ref domain.Ref) *domain.Error {
	return domain.ErrNotFound.Withf("there is no %s %q", ref.Kind.Name, ref.ID)
}
