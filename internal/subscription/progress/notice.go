package progress

import (
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/store"
)

const (
	// Erasures is the name of the subscription that gives the scrubber its notices.
	Erasures = "wow/erasures"
	// NoticeSpace is what the keys of all notices start with.
	NoticeSpace = "erasing/"
)

// Subject is what an erasure is about: an aggregate or, if it has no id, a whole tenant.
type Subject domain.Ref

// TenantOf returns the subject that is an aggregate's tenant.
func TenantOf(ref domain.Ref) Subject { return Subject{Tenant: ref.Tenant} }

// IsTenant reports whether it is a whole tenant.
func (s Subject) IsTenant() bool { return s.ID == "" }

// Has reports whether an aggregate is the subject, or belongs to it.
func (s Subject) Has(ref domain.Ref) bool {
	return s == Subject(ref) || s == TenantOf(ref)
}

// Key is the subject within the keys of cells.
func (s Subject) Key() string {
	if s.IsTenant() {
		return s.Tenant
	}
	return refPart(domain.Ref(s))
}

// Notice tells the scrubber that a subject has something to scrub. Like the timers, notices are an index of the log that is
// saved with the checkpoint, so none is lost. A later one replaces an earlier one, and the scrubber removes it when it is done.
type Notice struct {
	Subject Subject `json:"ref"`
	// Position and Token are those of the aggregate's erasing commit. For a tenant they are those
	// of the latest record that has come despite its deletion, or zero.
	Position uint64 `json:"position,omitzero"`
	Token    uint64 `json:"token,omitzero"`
	// The rest is as in the commit.
	Version   int64  `json:"version,omitzero"`
	Deleted   bool   `json:"deleted,omitzero"`
	RequestID string `json:"requestId,omitzero"`
	Time      int64  `json:"time"`
}

// NoticeOf returns the notice of a commit that forgets or deletes its aggregate. It reports false for any other record.
func NoticeOf(record *store.Record) (Notice, bool) {
	erasure, ok := aggregate.ErasureOf(record)
	return Notice{Subject(record.Ref), record.Head.Position, record.Head.Token, erasure.Version, erasure.Deleted, record.RequestID, record.Time}, ok
}

// LateNotice returns the notice of a record whose tenant is deleted.
func LateNotice(record *store.Record) Notice {
	return Notice{Subject: TenantOf(record.Ref), Position: record.Head.Position, Token: record.Head.Token, Deleted: true, Time: record.Time}
}

// Commit names the erasing commit of a notice that is about an aggregate.
func (n *Notice) Commit(partitions int) store.Mark {
	return store.Mark{Partition: store.PartitionOf(domain.Ref(n.Subject), partitions), Head: store.Head{Position: n.Position, Token: n.Token}}
}

// Key is that of the notice's cell.
func (n *Notice) Key() string { return NoticeSpace + n.Subject.Key() }

// Encode returns the value of that cell.
func (n *Notice) Encode() []byte { return encode(n) }

// DecodeNotice reads a cell that exists.
func DecodeNotice(cell store.Cell) (Notice, error) { return decode[Notice](cell) }
