package domain_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/troupe/troupe/domain"
)

func TestCheckIDAcceptsTextUpToItsLimits(t *testing.T) {
	for _, id := range []string{"a", "a b", ".a", "...", "%2F", "(0)", strings.Repeat("a", 256), strings.Repeat("é", 256), strings.Repeat("😀", 128)} {
		assert.NoError(t, domain.CheckID(id), id)
	}
}

func TestCheckIDSaysWhatIsWrong(t *testing.T) {
	for want, ids := range map[string][]string{
		"is blank":           {"", " ", "\u00a0"},
		"contains":           {"a/b", "a;b", `a\b`, "a\x00", "a\nb", "a\x7f", "a\u0085b"},
		"is longer than":     {strings.Repeat("a", 257), strings.Repeat("€", 171), strings.Repeat("a", 255) + "😀"},
		"is not valid UTF-8": {"a\xff", "\xed\xa0\x80"},
		"is padded":          {" a", "a ", "a\u3000"},
		"may not be":         {".", "..", "(none)"},
	} {
		for _, id := range ids {
			assert.ErrorContains(t, domain.CheckID(id), want, "%q", id)
		}
	}
}

func TestNamesAreKebabCase(t *testing.T) {
	for _, name := range []string{"a", "open-account", "v2", "a-1", strings.Repeat("a", 64)} {
		assert.NoError(t, domain.CheckName("event", name))
	}
	for _, name := range []string{"", "Open", "1a", "a_b", "a.b", "a-", "-a", "a--b", "a\n", "é", strings.Repeat("a", 65)} {
		assert.ErrorContains(t, domain.CheckName("event", name), "is not kebab-case", "%q", name)
	}
}

func TestRefKeepsItsPartsApart(t *testing.T) {
	ref := domain.Ref{Kind: walletKind, Tenant: "a/b", ID: "%2F"}
	assert.Equal(t, "bank.wallet/a%2Fb/%252F", ref.String())
	assert.Equal(t, "bank\x00wallet\x00a/b\x00%2F\x00", string(ref.AppendKey(nil)), "partitions and stores depend on this form")
}
