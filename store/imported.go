package store

import (
	"strconv"
	"strings"
)

// importCommand is the command of an imported record. No declared command has a dot in its name.
const importCommand = "wow.import"

// MarkImported makes the record an imported one, which an atomic call with the given
// token writes at logTime. Rank is its place among the records of that call.
//
// All that goes into its command id, so a store need not know of imports.
func (r *Record) MarkImported(logTime int64, rank int, token uint64) {
	var buffer [48]byte
	id := append(strconv.AppendInt(buffer[:0], int64(rank), 10), '-')
	id = append(strconv.AppendInt(id, logTime, 10), '-')
	r.Command, r.CommandID = importCommand, string(strconv.AppendUint(id, token, 36))
}

// IsImported reports whether the record is history from another system, whose Time is the original one.
func (r *Record) IsImported() bool { return r.Command == importCommand }

// LogTime is when the record was made for the log, in Unix milliseconds. Unlike the Time
// of imported records, it rises along a log, as far as the nodes' clocks agree.
func (r *Record) LogTime() int64 {
	if !r.IsImported() {
		return r.Time
	}
	_, rest, _ := strings.Cut(r.CommandID, "-")
	return leadingNumber(rest)
}

// Rank orders imported records that have the same Number. It is 0 for others.
func (r *Record) Rank() int {
	if !r.IsImported() {
		return 0
	}
	return int(leadingNumber(r.CommandID))
}

func leadingNumber(text string) int64 {
	digits, _, _ := strings.Cut(text, "-")
	number, _ := strconv.ParseInt(digits, 10, 64) // MarkImported wrote it
	return number
}
