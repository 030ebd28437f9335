package message

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/troupe/troupe/domain"
)

const (
	// MaxEntries is the most entries in one batch of an import, which is one write.
	MaxEntries = 2048
	// maxEntryBody bounds an entry's body, and maxEntryName its owner, space and operator.
	maxEntryBody = 1 << 20
	maxEntryName = 1024
)

// CheckEntry gives an entry its default tenant, and refuses one that no service could take.
func CheckEntry(e *domain.Entry) error {
	e.Ref.Tenant = cmp.Or(e.Ref.Tenant, domain.DefaultTenant)
	if refusal := cmp.Or(checkTenant(e.Ref.Tenant), CheckAggregateID(e.Ref.ID)); refusal != nil {
		return errors.New(refusal.Message)
	}
	switch year := e.Time.UTC().Year(); {
	case e.Err() != nil:
		return fmt.Errorf("its body cannot be encoded: %w", e.Err())
	case len(e.Body) > maxEntryBody:
		return fmt.Errorf("its body has %d bytes, and the limit is %d", len(e.Body), maxEntryBody)
	case e.Version < 1:
		return fmt.Errorf("its version is %d, and versions start at 1", e.Version)
	case e.Time.IsZero():
		return errors.New("it has no time")
	case year < 1 || year > 9999:
		return fmt.Errorf("its time is in the year %d", year)
	}
	for _, name := range [...]string{e.Owner, e.Space, e.Operator} {
		if len(name) > maxEntryName || !utf8.ValidString(name) || strings.TrimSpace(name) != name || strings.ContainsFunc(name, unicode.IsControl) {
			return fmt.Errorf("an owner, space or operator has at most %d bytes of UTF-8, with no control character and no padding, unlike %.200q", maxEntryName, name)
		}
	}
	return nil
}
