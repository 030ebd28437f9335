package sim

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/subscription/progress"
	"github.com/troupe/troupe/store"
)

// stored is all cells at one moment, decoded.
type stored struct {
	checkpoints map[int]progress.Checkpoint
	editions    []edition
	view        progress.View
	cursors     []cursor
	timers      []progress.Timer
	rows        map[string]string
}

type edition struct {
	name progress.Name
	// variant is empty unless the view names the edition. The others are being removed.
	variant string
	progress.Projection
}

type cursor struct {
	name progress.Name
	progress.Cursor
}

func (c *cursor) refs() []domain.Ref { return []domain.Ref{c.Ref} }

func (w *World) readStore() *stored {
	s := &stored{checkpoints: map[int]progress.Checkpoint{}, rows: map[string]string{}}
	for _, cell := range must(w.db.Cells(context.Background(), []store.Range{{Limit: math.MaxInt}}))[0] {
		switch space, rest, _ := strings.Cut(cell.Key, "/"); space {
		case "checkpoint":
			var in int
			must(fmt.Sscanf(rest, "%d", &in))
			s.checkpoints[in] = must(progress.DecodeCheckpoint(cell))
		case "progress":
			s.addProgress(edition{nameIn(rest), "", must(progress.DecodeProjection(cell, w.Partitions))})
		case "projection":
			s.view = must(progress.DecodeView(cell))
		case "backlog", "parked":
			s.cursors = append(s.cursors, cursor{nameIn(rest), must(progress.DecodeCursor(cell))})
		case "timer":
			s.timers = append(s.timers, must(progress.DecodeTimer(cell)))
		case "row":
			s.rows[cell.Key] = string(cell.Value)
		}
	}
	for _, name := range s.view.Editions(trail) {
		if i := slices.IndexFunc(s.editions, func(e edition) bool { return e.name == asInKeys(name) }); i >= 0 {
			s.editions[i].variant = name.Variant
		}
	}
	return s
}

// asInKeys drops the variant from an edition's name.
func asInKeys(name progress.Name) progress.Name {
	name.Variant = ""
	return name
}

// addProgress comes after the checkpoints, and gives them the lanes of the sagas that have not saved there yet.
func (s *stored) addProgress(e edition) {
	if e.name.Revision > 0 {
		s.editions = append(s.editions, e)
		return
	}
	for in, start := range e.Heads {
		if s.checkpoints[in].Lanes == nil {
			s.checkpoints[in] = progress.Checkpoint{Lanes: map[string]progress.Lane{}}
		}
		if _, saved := s.checkpoints[in].Lanes[e.name.Base]; !saved {
			s.checkpoints[in].Lanes[e.name.Base] = progress.Lane{Head: start}
		}
	}
}

// nameIn reads the subscription's name at the start of the rest of a key.
func nameIn(rest string) (name progress.Name) {
	parts := strings.SplitN(rest, "/", 3)
	base, at, isEdition := strings.Cut(parts[0]+"/"+parts[1], "@")
	if name.Base = base; isEdition {
		must(fmt.Sscanf(at, "%d.%d", &name.Revision, &name.Rebuild))
	}
	return name
}

// describe says what is stored, for a script.
func (w *World) describe() string {
	var text strings.Builder
	s := w.readStore()
	for in := range w.Partitions {
		fmt.Fprintf(&text, "partition %d has %d records; read:", in, len(w.db.logs[in]))
		for _, name := range []string{notes, mail, late, progress.Timers} {
			if lane, ok := s.checkpoints[in].Lanes[name]; ok {
				fmt.Fprintf(&text, " %s=%d", name, lane.Head.Position)
			}
		}
		text.WriteString("\n")
	}
	for _, c := range s.cursors {
		fmt.Fprintf(&text, "%s holds %d of %s from version %d, parked=%t\n", c.name, c.Held, c.Ref.ID, c.Version, c.Parking != nil)
	}
	for _, e := range s.editions {
		var names []string
		for _, id := range idsIn(s.rows[rowOf(e.name)]) {
			names = append(names, nameOf(w.db.records[id]))
		}
		fmt.Fprintf(&text, "%s has [%s], served=%t, out of order=%t\n", e.name, strings.Join(names, " "), e.name == asInKeys(progress.Name{Base: trail, Edition: s.view.Served()}), e.OutOfOrder)
		if e.Stalled != "" {
			fmt.Fprintf(&text, "%s is stalled: %s\n", e.name, e.Stalled)
		}
	}
	if s.view.Stale != "" {
		fmt.Fprintf(&text, "reads are told: %s\n", s.view.Stale)
	}
	return text.String()
}
