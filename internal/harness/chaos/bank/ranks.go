package bank

import "github.com/troupe/troupe/saga"

// Rank is a commit's place among all that a projection has applied, from 1.
// Each commit has a row of it, under its op.
type Rank struct {
	Place int `json:"projectedAs"`
}

// LastRank is the key of the row that the places are drawn from.
const LastRank = "*"

// ranks records the order in which it is given commits. It cannot fail, so it has
// no cause to park an aggregate, which alone would excuse a commit that comes late.
var ranks = saga.NewProjection("bank", "ranks",
	saga.Project(changed, func(rows *saga.Rows[Rank], c Change) error {
		rank, _ := rows.Get(LastRank)
		rank.Place++
		rows.Put(LastRank, rank)
		rows.Put(c.Op.String(), rank)
		return nil
	}),
)
