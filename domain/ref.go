package domain

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// DefaultTenant is the tenant of a request that names none.
const DefaultTenant = "(0)"

// Kind names a type of aggregate within its bounded context.
type Kind struct {
	Context string `json:"context"`
	Name    string `json:"name"`
}

// String returns "context.name".
func (k Kind) String() string { return k.Context + "." + k.Name }

// Ref returns the aggregate of this kind with the given id, in the default tenant.
func (k Kind) Ref(id string) Ref { return Ref{Kind: k, Tenant: DefaultTenant, ID: id} }

func (k Kind) check() error {
	return errors.Join(CheckName("context", k.Context, "wow"), CheckName("aggregate", k.Name, "views"))
}

// Ref names one aggregate.
type Ref struct {
	Kind   Kind   `json:"type"`
	Tenant string `json:"tenantId"`
	ID     string `json:"id"`
}

// String returns "context.name/tenant/id", with % and / in names escaped.
func (r Ref) String() string {
	return r.Kind.String() + "/" + escapeSegment.Replace(r.Tenant) + "/" + escapeSegment.Replace(r.ID)
}

// AppendKey appends the form of the reference that stores index, and that is hashed to pick a partition. Valid
// names contain no NUL, so no key is a prefix of another.
func (r Ref) AppendKey(key []byte) []byte {
	for _, part := range [...]string{r.Kind.Context, r.Kind.Name, r.Tenant, r.ID} {
		key = append(append(key, part...), 0)
	}
	return key
}

var (
	escapeSegment = strings.NewReplacer("%", "%25", "/", "%2F")
	kebabCase     = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)
)

const (
	maxNameLength = 64
	maxIDUnits    = 256
	maxIDBytes    = 512
)

// CheckName reports why name cannot be the stored name of a declaration. The argument what names the sort of
// declaration in the message.
func CheckName(what, name string, reserved ...string) error {
	if slices.Contains(reserved, name) {
		return fmt.Errorf("the %s name %q is reserved", what, name)
	}
	if len(name) > maxNameLength || !kebabCase.MatchString(name) {
		return fmt.Errorf("%s name %q is not kebab-case of at most %d characters", what, name, maxNameLength)
	}
	return nil
}

// CheckID reports why id cannot name an aggregate or a tenant. The error
// completes a sentence that starts with "the id".
func CheckID(id string) error {
	if isPlain(id) {
		return nil
	}
	units := 0
	for _, r := range id {
		if r == '/' || r == ';' || r == '\\' || unicode.IsControl(r) {
			return fmt.Errorf("contains %q", r)
		}
		units += utf16.RuneLen(r)
	}
	switch {
	case strings.TrimSpace(id) == "":
		return errors.New("is blank")
	case units > maxIDUnits || len(id) > maxIDBytes:
		return fmt.Errorf("is longer than %d UTF-16 units or %d bytes", maxIDUnits, maxIDBytes)
	case !utf8.ValidString(id):
		return errors.New("is not valid UTF-8")
	case strings.TrimSpace(id) != id:
		return errors.New("is padded with white space")
	case id == "." || id == ".." || id == "(none)":
		return fmt.Errorf("may not be %q", id)
	}
	return nil
}

// isPlain is the fast path of CheckID, for the usual id of visible ASCII.
func isPlain(id string) bool {
	for _, c := range []byte(id) {
		if c <= ' ' || c > '~' || c == '/' || c == ';' || c == '\\' {
			return false
		}
	}
	return id != "" && len(id) <= maxIDUnits && id[0] != '.' && id != "(none)"
}
