package postgres

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/store"
)

const (
	// separator joins the events of a commit in a column.
	separator = "\x1e"
	// earlyVersions is how many of an aggregate's commits have no request key: see tables.sql.
	// Reads do not depend on it.
	earlyVersions = 64
)

// key is a partition followed by a hash, and even. Two aggregates may share one.
func key(partition int, hash uint64) uint64 { return uint64(partition)<<51 | hash>>13&^1 }

func (s *Store) aggregateKey(partition int, ref domain.Ref) uint64 {
	var buffer [192]byte
	return key(partition, xxh3.HashSeed(ref.AppendKey(buffer[:0]), s.seed))
}

func requestKey(partition int, aggregateKey uint64, requestID string) uint64 {
	return key(partition, xxh3.HashStringSeed(requestID, aggregateKey))
}

func isEarly(r *store.Record) bool { return len(r.Events) > 0 && r.Version <= earlyVersions }

func isText(s string) bool { return strings.IndexByte(s, 0) < 0 && utf8.ValidString(s) }

func isJSONText(data []byte) bool {
	return bytes.IndexByte(data, 0) < 0 && bytes.IndexByte(data, separator[0]) < 0 && utf8.Valid(data)
}

var errNotText = errors.New("a record holds what is not UTF-8 text")

// checkText refuses what the server would refuse, along with all else in the transaction.
func checkText(r *store.Record) error {
	ok := isText(r.Ref.Kind.Context) && isText(r.Ref.Kind.Name) && isText(r.Ref.Tenant) && isText(r.Ref.ID) &&
		isText(r.Command) && isText(r.CommandID) && isText(r.RequestID) && isJSONText(r.Origin) && isJSONText(r.Rejection)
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

// The columns that a [recordRow] scans, without the events and with them.
const (
	outcomeColumns = `query, (record).position, (record).token, (record).version, (record).unix_ms, (record).digest,
		(record).checksum, (record).order_number, (record).legacy,
		(record).context, (record).aggregate, (record).tenant, (record).id, (record).command, (record).command_id, (record).request_id,
		(record).origin, (record).rejection`
	recordColumns = outcomeColumns + ", (record).event_names, (record).event_data"
)

// recordRow is one row of a function that returns records.
type recordRow struct {
	query                   int // from 1
	fields                  store.Record
	token, digest, checksum int64
	names                   string
	data                    []byte
}

// records calls a function that returns records, and shows each with the index of
// its query. The record is only lent.
func (s *Store) records(withEvents bool, function string, arguments [][]byte, each func(query int, r *store.Record)) statement {
	row := new(recordRow)
	r := &row.fields
	columns, targets := outcomeColumns, []any{
		&row.query, &r.Head.Position, &row.token, &r.Version, &r.Time, &row.digest, &row.checksum, &r.Number, &r.Legacy,
		&r.Ref.Kind.Context, &r.Ref.Kind.Name, &r.Ref.Tenant, &r.Ref.ID, &r.Command, &r.CommandID, &r.RequestID, &r.Origin, &r.Rejection,
	}
	if withEvents {
		columns, targets = recordColumns, append(targets, &row.names, &row.data)
	}
	return s.call(columns, function, arguments...).scan(func() error {
		if err := row.decode(withEvents); err != nil {
			return err
		}
		each(row.query-1, r)
		return nil
	}, targets...)
}

func (row *recordRow) decode(withEvents bool) error {
	r := &row.fields
	r.Head.Token, r.Digest, r.Events = uint64(row.token), uint64(row.digest), nil
	if uint32(row.checksum>>32) != sumOutcome(r, r.Head.Token) || withEvents && uint32(row.checksum) != sumEvents(row.names, row.data) {
		return fmt.Errorf("%w: the record at position %d does not match its checksum", store.ErrDamaged, r.Head.Position)
	}
	if len(r.Origin) == 0 {
		r.Origin = nil
	}
	if len(r.Rejection) == 0 {
		r.Rejection = nil
	}
	if row.names == "" {
		return nil
	}
	data := bytes.Split(row.data, []byte(separator))
	if strings.Count(row.names, separator) != len(data)-1 {
		return fmt.Errorf("%w: the events at position %d do not match their names", store.ErrDamaged, r.Head.Position)
	}
	r.Events = make([]store.Event, 0, len(data))
	for name := range strings.SplitSeq(row.names, separator) {
		r.Events = append(r.Events, store.Event{Name: name, Data: data[len(r.Events)]})
	}
	return nil
}
