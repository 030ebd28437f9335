package progress

import (
	"context"
	"errors"

	"github.com/troupe/troupe/store"
)

const projectionSpace = "progress/"

// Projection is the progress of one edition of a projection. It is stored with the rows.
type Projection struct {
	// Stamp differs with each write, so that no two writes have the same value.
	Stamp uint64
	// Heads holds, by partition, how far the edition has come.
	Heads []store.Head
	// Parked is false only if it has no parked cursor.
	Parked bool
	// OutOfOrder says that it has applied commits after later ones, in a resume.
	OutOfOrder bool
	Stall
}

// Stall is why a projection cannot get past its next commit, if it cannot.
type Stall struct {
	Stalled string `json:"stalled,omitzero"`
	// Outdated says that only another build can.
	Outdated bool `json:"outdated,omitzero"`
}

type storedProjection struct {
	Stamp      uint64 `json:"stamp"`
	Heads      []head `json:"heads"`
	Parked     bool   `json:"parked,omitzero"`
	OutOfOrder bool   `json:"outOfOrder,omitzero"`
	Stall
}

// ProgressKey is the key of an edition's [Projection]. A saga has such a cell too, which never
// changes: its heads are where the saga starts in a partition whose checkpoint lacks its lane.
func (n Name) ProgressKey() string { return projectionSpace + n.key() }

// Encode returns the value of the edition's cell.
func (p *Projection) Encode() []byte {
	stored := storedProjection{p.Stamp, make([]head, len(p.Heads)), p.Parked, p.OutOfOrder, p.Stall}
	for i, h := range p.Heads {
		stored.Heads[i] = headOf(h)
	}
	return encode(&stored)
}

// DecodeProjection returns an edition at the beginning of all logs for a cell that does not exist.
func DecodeProjection(cell store.Cell, partitions int) (Projection, error) {
	stored, err := decode[storedProjection](cell)
	p := Projection{stored.Stamp, make([]store.Head, partitions), stored.Parked, stored.OutOfOrder, stored.Stall}
	for i, h := range stored.Heads[:min(len(stored.Heads), partitions)] {
		p.Heads[i] = h.value()
	}
	return p, err
}

// untilUnraced repeats a read and its swap for as long as another node's swap comes between.
func untilUnraced(ctx context.Context, try func() error) error {
	for {
		if err := try(); !errors.Is(err, store.ErrConflict) && !errors.Is(err, store.ErrLost) || ctx.Err() != nil {
			return err
		}
	}
}
