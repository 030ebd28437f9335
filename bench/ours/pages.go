package ours

import (
	"context"
	"fmt"
	"hash/crc32"
	"math/rand/v2"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/bench/load"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

// Rating is an account with a score, which is spread evenly and has nothing to do with the order of keys.
type Rating struct {
	Account
	Score int32 `json:"score"`
}

var (
	score   = domain.NewField("score", func(r Rating) int32 { return r.Score })
	byScore = domain.NewIndex("by-score", score)

	// Ratings has a row for each account, and an index.
	Ratings = saga.NewProjection("bank", "ratings", saga.Project(paid, func(rows *saga.Rows[Rating], e load.Payment) error {
		rows.Update(rows.Source.ID, func(r *Rating) {
			credit(&r.Account, e)
			r.Score = scoreOf(rows.Source.ID)
		})
		return nil
	})).WithIndexes(byScore)
)

func scoreOf(key string) int32 { return int32(crc32.ChecksumIEEE([]byte(key))) }

// PageFrom reads a page of [Ratings] that starts at an account's score and goes towards zero, so that it is full.
func PageFrom(ctx context.Context, node *troupe.Node, key string, rows int) (domain.Page[Rating], error) {
	from := scoreOf(key)
	query := byScore.Where(score.AtLeast(from))
	if from > 0 {
		query = byScore.Where(score.AtMost(from)).Descending()
	}
	page, err := troupe.View(node, Ratings).Find(ctx, query.Limit(rows))
	if err == nil && (len(page.Rows) == 0 || page.Rows[0].Value.Score != from) {
		err = fmt.Errorf("the page from the score of %s does not start with it", key)
	}
	return page, err
}

// fewRows keeps the callers of a distant database from being bound by the cores instead.
const fewRows = 5

// These read several rows from a distant database. The first row is that of the command's account.
var (
	DistantManyRows = distantReads("a read of 5 keys", func(ctx context.Context, node *troupe.Node, key string) (int64, error) {
		keys := []string{key}
		for len(keys) < fewRows {
			keys = append(keys, load.Key(rand.IntN(1000)))
		}
		rows, err := troupe.View(node, Balances).GetMany(ctx, keys...)
		return rows[key].Balance, err
	})
	DistantPages = distantReads("a page of 5 rows from an index", func(ctx context.Context, node *troupe.Node, key string) (int64, error) {
		page, err := PageFrom(ctx, node, key, fewRows)
		if err != nil {
			return 0, err
		}
		return page.Rows[0].Value.Balance, nil
	}, Ratings)
)
