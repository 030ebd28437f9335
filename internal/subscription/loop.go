package subscription

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

const (
	// maxDepth is how many sagas a chain of commands may pass through before it is treated as a loop.
	maxDepth = 64
	// tracedCommits is how many of a loop's last commits are listed in the reason for parking.
	tracedCommits = 8
)

var errLoop = fmt.Errorf("a chain of commands has passed %d sagas, and looks like a loop", maxDepth)

// CausationID returns the id by which the commands that a commit causes refer to it.
func CausationID(commit *store.Record) string {
	return commit.Ref.String() + "@" + strconv.FormatInt(commit.Version, 10)
}

// traceBack names a commit and those that caused it, as far as this service's store has them.
func (e *Engine) traceBack(ctx context.Context, commit *store.Record) string {
	var chain []string
	for commit != nil && len(chain) < tracedCommits {
		chain = append(chain, CausationID(commit)+" by "+commit.Command)
		origin, _ := message.DecodeOrigin(commit.Origin) // an unreadable one ends the chain
		if commit = e.findCommit(ctx, origin.CausationID); commit == nil && origin.CausationID != "" {
			chain = append(chain, origin.CausationID)
		}
	}
	return strings.Join(chain, ", after ")
}

func (e *Engine) findCommit(ctx context.Context, id string) *store.Record {
	ref, _, ok := message.CausingCommit(id)
	if !ok {
		return nil
	}
	query := store.Query{Partition: store.PartitionOf(ref, e.config.Store.Info().Partitions), Ref: ref, Limit: 512}
	for record, err := range store.Records(ctx, e.config.Store, query) {
		if err == nil && len(record.Events) > 0 && CausationID(record) == id {
			return record
		}
	}
	return nil
}
