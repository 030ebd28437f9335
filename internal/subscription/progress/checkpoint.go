package progress

import "github.com/troupe/troupe/store"

// CheckpointKey is the key of a partition's [Checkpoint].
func CheckpointKey(partition int) string { return "checkpoint/" + partitionPart(partition) }

// Checkpoint is the progress of all sagas and the timers in one partition.
type Checkpoint struct {
	// Stamp differs with each write, so that no two writes have the same value.
	Stamp uint64
	// Runner is the address of the node that runs the partition and has not handed it over, if any.
	Runner string
	// Lanes holds each subscription's part, by name. A node keeps those that it does not declare as they are.
	Lanes map[string]Lane
}

// Lane is one subscription's part of a [Checkpoint].
type Lane struct {
	// Head is how far it has read the log.
	Head store.Head
	// Backlog counts the commits that its cursors cover, without the parked ones.
	// Oldest is when the first of them was decided, in Unix milliseconds.
	Backlog, Oldest int64
	// Parked is false only if it has no parked cursor.
	Parked bool
}

// Most lanes are at one head, which the stored form has only once.
type (
	storedCheckpoint struct {
		Stamp  uint64                `json:"stamp"`
		Runner string                `json:"runner,omitzero"`
		Head   head                  `json:"head"`
		Lanes  map[string]storedLane `json:"lanes"`
	}
	storedLane struct {
		Head    *head `json:"head,omitzero"`
		Backlog int64 `json:"backlog,omitzero"`
		Oldest  int64 `json:"oldest,omitzero"`
		Parked  bool  `json:"parked,omitzero"`
	}
)

// Encode returns the value of the checkpoint's cell.
func (c *Checkpoint) Encode() []byte {
	stored := storedCheckpoint{Stamp: c.Stamp, Runner: c.Runner, Lanes: make(map[string]storedLane, len(c.Lanes))}
	for _, lane := range c.Lanes {
		if h := headOf(lane.Head); h[0] > stored.Head[0] || h[0] == stored.Head[0] && h[1] > stored.Head[1] {
			stored.Head = h
		}
	}
	for name, lane := range c.Lanes {
		s := storedLane{Backlog: lane.Backlog, Oldest: lane.Oldest, Parked: lane.Parked}
		if h := headOf(lane.Head); h != stored.Head {
			s.Head = &h
		}
		stored.Lanes[name] = s
	}
	return encode(&stored)
}

// DecodeCheckpoint returns a checkpoint with no lanes for a cell that does not exist.
func DecodeCheckpoint(cell store.Cell) (Checkpoint, error) {
	stored, err := decode[storedCheckpoint](cell)
	c := Checkpoint{Stamp: stored.Stamp, Runner: stored.Runner, Lanes: make(map[string]Lane, len(stored.Lanes))}
	for name, s := range stored.Lanes {
		if s.Head == nil {
			s.Head = &stored.Head
		}
		c.Lanes[name] = Lane{Head: s.Head.value(), Backlog: s.Backlog, Oldest: s.Oldest, Parked: s.Parked}
	}
	return c, err
}
