package postgres

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

const (
	// separator joins the events of a commit in a column.
	separator = "\x1e"
	// earlyVersions is how many of an aggregate's commits are early: see indexes.sql.
	earlyVersions = 128
	// The flags stand for [store.Record.Legacy] and [store.Record.Erased].
	legacyFlag, erasedFlag = 1, 2
)

// key packs a partition and a hash into an even number. Two aggregates may have the same key.
func key(partition int, hash uint64) uint64 { return uint64(partition)<<51 | hash>>13&^1 }

func (s *Store) aggregateKey(partition int, ref domain.Ref) uint64 {
	var buffer [192]byte
	return key(partition, xxh3.HashSeed(ref.AppendKey(buffer[:0]), s.seed))
}

func requestKey(partition int, aggregateKey uint64, requestID string) uint64 {
	return key(partition, xxh3.HashStringSeed(requestID, aggregateKey))
}

func isEarly(r *store.Record) bool { return len(r.Events) > 0 && r.Version <= earlyVersions }

func flagsOf(r *store.Record) (flags int) {
	if r.Legacy {
		flags |= legacyFlag
	}
	if r.Erased {
		flags |= erasedFlag
	}
	return flags
}

func isText(s string) bool { return strings.IndexByte(s, 0) < 0 && utf8.ValidString(s) }

func isJSONText(data []byte) bool {
	return bytes.IndexByte(data, 0) < 0 && bytes.IndexByte(data, separator[0]) < 0 && utf8.Valid(data)
}

var errNotText = errors.New("a record holds what is not UTF-8 text")

// checkText refuses a record that the server would refuse, since that would fail the whole transaction.
func checkText(r *store.Record) error {
	ok := isText(r.Ref.Kind.Context) && isText(r.Ref.Kind.Name) && isText(r.Ref.Tenant) && isText(r.Ref.ID) &&
		isText(r.Command) && isText(r.CommandID) && isText(r.RequestID) && isJSONText(r.Origin) && isJSONText(r.Rejection) && isJSONText(r.Reply)
	for _, event := range r.Events {
		ok = ok && event.Name != "" && isText(event.Name) && !strings.Contains(event.Name, separator) && isJSONText(event.Data)
	}
	if !ok {
		return fmt.Errorf("%w: %w", store.ErrUnavailable, errNotText)
	}
	return nil
}

func joinEvents(events []store.Event) (names string, data []byte) {
	if len(events) == 1 {
		return events[0].Name, events[0].Data
	}
	allNames, allData := make([]string, len(events)), make([][]byte, len(events))
	for i, event := range events {
		allNames[i], allData[i] = event.Name, event.Data
	}
	return strings.Join(allNames, separator), bytes.Join(allData, []byte(separator))
}

// The columns of the type "found_record".
const (
	columnN = iota
	columnPosition
	columnToken
	columnNumber
	columnVersion
	columnTime
	columnDigest
	columnChecksum
	columnFlags
	columnFields
	columnEventData
	columnSnapshot
)

func (r row) head() store.Head {
	return store.Head{Position: r.unsigned(columnPosition), Token: r.unsigned(columnToken)}
}

// decodeRecord fills in a record from a "found_record", with its events if that has them.
func decodeRecord(from row, r *store.Record) error {
	flags := int(from.number(columnFlags))
	*r = store.Record{
		Head: from.head(), Number: from.unsigned(columnNumber), Legacy: flags&legacyFlag != 0, Erased: flags&erasedFlag != 0,
		Version: from.number(columnVersion), Time: from.number(columnTime), Digest: from.unsigned(columnDigest),
	}
	names, data := splitFields(string(from[columnFields]), r), bytes.Clone(from[columnEventData])
	difference := from.unsigned(columnChecksum) ^ r.Number ^ sumOutcome(r, r.Head.Token, flags)
	if difference>>32 != 0 || data != nil && difference != sumEvents(names, data) {
		return fmt.Errorf("%w: the record at position %d does not match its checksum", store.ErrDamaged, r.Head.Position)
	}
	if data == nil || names == "" {
		return nil
	}
	r.Events = make([]store.Event, strings.Count(names, separator)+1)
	for i := range r.Events {
		event := &r.Events[i]
		event.Name, names, _ = strings.Cut(names, separator)
		event.Data, data, _ = bytes.Cut(data, []byte(separator))
		event.Data = slices.Clip(event.Data)
	}
	return nil
}
