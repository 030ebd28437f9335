package sim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// The service under test. Clients move money in the pockets of accounts, and set and cancel their alarms.
// These are the names of its first build, which the store and the checks use.
const (
	// notes is a saga that notes each change in the account's diary, by a call to its own service.
	notes = "bank/notes"
	// mail tells an outside system, and so does late. Idle handles nothing that happens.
	mail, late, idle = "bank/mail", "bank/late", "bank/idle"
	// trail is a projection whose one row lists the changes and the notes in the order in which it got them.
	trail = "bank/trail"

	changed, refunded, evened, ignored, noted, rang = "changed", "refunded", "evened", "ignored", "noted", "rang"

	alarmName = "bank.account.alarm"
)

type (
	// wallet is an account's state. It has a map, so an owner keeps it twice.
	wallet struct {
		Pockets  map[string]int `json:"pockets"`
		Rings    int            `json:"rings"`
		Fees     int            `json:"fees,omitzero"`
		Turnover int            `json:"turnover,omitzero"`
		// RungFor was the holder when the last alarm that rang was set.
		Holder  string `json:"holder,omitzero"`
		RungFor string `json:"rungFor,omitzero"`
	}
	// pages is a diary's state.
	pages struct {
		Notes int `json:"notes"`
	}

	// movement adds to a pocket. One of 0 is a no-op, and one that overdraws the pocket is rejected.
	movement struct {
		Pocket  string  `json:"pocket"`
		By      int     `json:"by"`
		Mistake mistake `json:"mistake,omitzero"`
	}
	// moved repeats what is left in the pocket, so that a decision on a wrong state shows.
	moved struct {
		Pocket string `json:"pocket"`
		By     int    `json:"amount"`
		Left   int    `json:"left"`
		// Breaks makes the apply function panic halfway.
		Breaks bool `json:"breaks,omitzero"`
		Fee    int  `json:"fee"`
	}
	// firstMoved is its first revision, and movedWithFee is that with one more field.
	firstMoved struct {
		Pocket string `json:"pocket"`
		By     int    `json:"by"`
		Left   int    `json:"left"`
		Breaks bool   `json:"breaks,omitzero"`
	}
	movedWithFee struct {
		Pocket string `json:"pocket"`
		By     int    `json:"by"`
		Left   int    `json:"left"`
		Breaks bool   `json:"breaks,omitzero"`
		Fee    int    `json:"fee"`
	}
	// setting sets an alarm, or cancels it if Millis is 0.
	setting struct {
		Key    string `json:"key"`
		Millis int64  `json:"millis"`
	}
	nothing struct{}
)

// mistake is what a command makes its decide or apply function do wrong.
type mistake string

const (
	changesState mistake = "changes-state"
	panicking    mistake = "panics"
	breaksApply  mistake = "breaks-apply"
)

var (
	account = domain.Kind{Context: "bank", Name: "account"}
	diary   = domain.Kind{Context: "bank", Name: "diary"}

	change   = domain.NewCommand[movement](account, "change", domain.MayCreate)
	refund   = domain.NewCommand[movement](account, "refund", domain.MayCreate)
	schedule = domain.NewCommand[setting](account, "schedule", domain.MayCreate)
	touch    = domain.NewCommand[nothing](account, "touch")
	note     = domain.NewCommand[nothing](diary, "note", domain.MayCreate)
)

// firstName is that of a stored event's first revision.
func firstName(event store.Event) string {
	name, _, _ := strings.Cut(event.Name, "@")
	return name
}

func has(record *store.Record, events ...string) bool {
	return slices.ContainsFunc(record.Events, func(event store.Event) bool { return slices.Contains(events, firstName(event)) })
}

// projects says which commits a variant of the projection must apply.
func (s *service) projects(variant string, record *store.Record) bool {
	return slices.ContainsFunc(s.variants[variant].Events, func(event string) bool {
		return has(record, strings.SplitN(event, ".", 3)[2])
	})
}

// noteOf names the call that the saga notes makes for a commit.
func noteOf(commit *store.Record) requestKey {
	return requestKey{domain.Ref{Kind: diary, Tenant: commit.Ref.Tenant, ID: commit.Ref.ID}, callID(notes, "note", commit)}
}

// callID derives a call's request id from the stored names of its saga and its command.
func callID(saga, command string, commit *store.Record) string {
	return message.SagaPrefix + saga + "/" + command + "/" + commit.CommandID
}

// accountOf takes "id" or "tenant/id".
func accountOf(name string) domain.Ref {
	ref := account.Ref(name)
	if tenant, id, ok := strings.Cut(name, "/"); ok {
		ref.Tenant, ref.ID = tenant, id
	}
	return ref
}

// label is how a trace names an aggregate.
func label(ref domain.Ref) string {
	name := ref.ID
	if ref.Kind == diary {
		name = "diary:" + name
	}
	if ref.Tenant != domain.DefaultTenant {
		name = ref.Tenant + "/" + name
	}
	return name
}

func nameOf(record *store.Record) string { return fmt.Sprint(label(record.Ref), "@", record.Version) }
