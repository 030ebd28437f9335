package message

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/base/panics"
)

// maxPrincipal bounds the bytes of a principal's texts.
const maxPrincipal = 4 << 10

// Scope is where a principal acts.
type Scope struct{ Tenant, Owner, Space string }

// ScopeOf returns a principal's own scope.
func ScopeOf(p domain.Principal) Scope {
	return Scope{cmp.Or(p.Tenant, domain.DefaultTenant), p.Owner, p.Space}
}

// OriginOf returns the origin of what a principal sends in a scope, or nil if there is nothing to store.
// It refuses what could not be stored, or would make a saga's calls too large for their target.
func OriginOf(p domain.Principal, scope Scope, trace domain.Trace) (*domain.Origin, *domain.Error) {
	if scope.Owner == "" && scope.Space == "" && p.Operator == "" && len(p.Facts) == 0 && len(p.Roles) == 0 && !p.Privileged && trace.Parent == "" {
		return nil, nil
	}
	origin := &domain.Origin{Owner: scope.Owner, Space: scope.Space, Roles: p.Roles, Privileged: p.Privileged, Facts: p.Facts, Trace: trace}
	texts := append([]string{scope.Owner, scope.Space}, p.Roles...)
	if own := ScopeOf(p); p.Operator != "" {
		origin.Operator = &domain.Operator{ID: p.Operator, Tenant: own.Tenant, ActedElsewhere: scope != own}
		texts = append(texts, p.Operator, own.Tenant)
	}
	for name, value := range p.Facts {
		texts = append(texts, name, value)
	}
	if !areStorable(texts...) {
		return nil, domain.ErrRequestMalformed.Withf(
			"the sender's operator, owner, space, roles and facts must be UTF-8 with no control character, of at most %d bytes together", maxPrincipal)
	}
	return origin, nil
}

// CheckOwner refuses what cannot be the owner of a saga's call. An empty one would make it the service's.
func CheckOwner(owner string) *domain.Error {
	if owner == "" || !areStorable(owner) {
		return domain.ErrMalformed.Withf("an owner is 1 to %d bytes of UTF-8 with no control character, not %.80q", maxPrincipal, owner)
	}
	return nil
}

func areStorable(texts ...string) bool {
	size := 0
	return !slices.ContainsFunc(texts, func(text string) bool {
		size += len(text)
		return size > maxPrincipal || !utf8.ValidString(text) ||
			strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f })
	})
}

// SetRandomID gives an end user's command its id. Those of [IDs] count up, and would show one tenant how busy the others are.
func (c *Command) SetRandomID() {
	c.ID, c.Anonymous = strings.ToLower(rand.Text()), c.RequestID == ""
}

// Sender returns who sends the command, in the scope that it is for.
func (c *Command) Sender() domain.Principal {
	sender := domain.Principal{Tenant: c.Ref.Tenant}
	if o := c.Origin; o != nil {
		sender.Owner, sender.Space, sender.Roles, sender.Privileged, sender.Facts = o.Owner, o.Space, o.Roles, o.Privileged, o.Facts
		if o.Operator != nil {
			sender.Operator = o.Operator.ID
		}
	}
	return sender
}

// Authorize refuses an end user's request unless all rules admit its sender. Verb and
// object name the request for the error. It runs users' code.
func (c *Command) Authorize(rules []domain.Access, verb, object string) *domain.Error {
	if !c.EndUser || len(rules) == 0 {
		return nil
	}
	sender, refused := c.Sender(), false
	if err := panics.Catch(func() error {
		refused = slices.ContainsFunc(rules, func(admits domain.Access) bool { return !admits(sender) })
		return nil
	}); err != nil {
		return domain.ErrFailed.Withf("the rule of who may %s %s panicked", verb, object).WithCause(err)
	}
	if refused {
		return domain.ErrForbidden.Withf("the sender may not %s %s", verb, object)
	}
	return nil
}

// AggregateOwner returns an aggregate's owner, given the stored origin of its first commit.
func AggregateOwner(first []byte) (string, error) {
	origin, err := DecodeOrigin(first)
	if origin.Ownerless {
		return "", err
	}
	return origin.Owner, err
}
