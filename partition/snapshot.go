package partition

import (
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/internal/strictjson"
	"github.com/troupe/troupe/store"
)

const (
	// replayCost is what replaying one record costs, in bytes of snapshot. A large
	// state is saved less often, so that saving costs a constant for each record.
	replayCost = 256
	// maxSnapshot is the size of a state beyond which it is only ever replayed.
	maxSnapshot = 16 << 20
	// maxSavedFilter is the size up to which a snapshot holds the request filter.
	// An aggregate that is loaded without it has request ids looked up, until a [backfill].
	maxSavedFilter = 4 << 10
)

// snapshot is an image as it is stored.
type snapshot struct {
	Version     int64                   `json:"version"`
	FirstTime   int64                   `json:"firstTime"`
	LastTime    int64                   `json:"lastTime"`
	FirstOrigin jsontext.Value          `json:"firstOrigin,omitzero"`
	LastOrigin  jsontext.Value          `json:"lastOrigin,omitzero"`
	Timers      map[string]TimerSetting `json:"timers,omitempty"`
	Requests    []byte                  `json:"requests,omitzero"`
	State       jsontext.Value          `json:"state"`
}

// snapshotDue reports whether enough records have passed since the last snapshot.
func (m *image) snapshotDue(interval int) bool {
	return m.unsaved >= interval && m.unsaved*replayCost >= m.measured+len(m.timers)*timerOverhead
}

// snapshot encodes the image. A state that would not come back exactly gets no
// snapshot, since an aggregate must be the same however it was loaded.
func (m *image) snapshot() (*store.Snapshot, error) {
	m.unsaved = 0
	s := snapshot{Version: m.version, FirstTime: m.firstTime, LastTime: m.lastTime, Timers: m.timers}
	if len(m.firstOrigin) > 0 {
		s.FirstOrigin = m.firstOrigin
	}
	if len(m.lastOrigin) > 0 {
		s.LastOrigin = m.lastOrigin
	}
	if m.requests.complete() && m.requests.size() <= maxSavedFilter {
		s.Requests = m.requests.encode()
	}
	var data []byte
	err := Guard(func() (err error) {
		s.State, err = strictjson.MarshalExact(m.state)
		m.measured, m.growth = len(s.State), 0
		if err == nil {
			data, err = strictjson.Marshal(&s)
		}
		return err
	})
	if err == nil && len(data) > maxSnapshot {
		err = errors.New("the state is too large")
	}
	if err != nil {
		return nil, err
	}
	return &store.Snapshot{Shape: m.kind.shape, Data: data}, nil
}

// restore makes a new image the one that a snapshot holds.
func (m *image) restore(data []byte, position uint64) error {
	var s snapshot
	if err := strictjson.Unmarshal(data, &s); err != nil {
		return err
	}
	creator, err := DecodeOrigin(s.FirstOrigin)
	if err != nil {
		return err
	}
	m.position, m.version, m.owner, m.timers, m.measured = position, s.Version, creator.Owner, s.Timers, len(s.State)
	m.firstTime, m.lastTime, m.firstOrigin, m.lastOrigin = s.FirstTime, s.LastTime, s.FirstOrigin, s.LastOrigin
	m.requests.restore(s.Requests, position)
	return Guard(func() error { return strictjson.Unmarshal(s.State, m.state) })
}
