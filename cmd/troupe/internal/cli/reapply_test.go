package cli

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

const savedList = `{"action":"forget","ref":{"type":{"context":"crm","name":"customer"},"tenantId":"acme","id":"zoë"},"requestId":"r1","stage":"complete"}

{"action":"delete-tenant","ref":{"tenantId":"acme"},"requested":"2026-03-01T09:30:00Z"}
`

// asOnWindows returns the text with CRLF and a byte order mark: in UTF-8, and in UTF-16 as PowerShell's > saves it.
func asOnWindows(t *testing.T, text string) []string {
	t.Helper()
	text = strings.ReplaceAll(text, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	return []string{"\uFEFF" + text, wide}
}

func TestAListOfErasuresIsReadHoweverItWasSaved(t *testing.T) {
	zoe := domain.Ref{Kind: domain.Kind{Context: "crm", Name: "customer"}, Tenant: "acme", ID: "zoë"}
	for _, file := range append(asOnWindows(t, savedList), savedList) {
		requests, err := readErasures(strings.NewReader(file))
		require.NoError(t, err)
		assert.Equal(t, []domain.ErasureRequest{
			{Action: domain.ActionForget, Ref: zoe, RequestID: "r1"},
			{Action: domain.ActionDeleteTenant, Ref: domain.Ref{Tenant: "acme"}},
		}, requests)
	}
}

func TestABadListOfErasuresNamesItsFault(t *testing.T) {
	for want, file := range map[string]string{
		"a JSON array": "[" + savedList + "]",
		"line 4 is no erasure: it is longer than": savedList + strings.Repeat("x", 2<<20),
		"line 3 is no erasure":                    strings.Replace(savedList, `{"tenantId"`, `{"tenantID"`, 1),
	} {
		requests, err := readErasures(strings.NewReader(file))
		require.ErrorContains(t, err, want)
		assert.Empty(t, requests)
	}
}

// FuzzErasures checks that any file gives sound erasures or an error, and the same if it is saved as on Windows.
func FuzzErasures(f *testing.F) {
	f.Add(savedList)
	f.Add(`{"action":"delete","ref":{"tenantId":"(0)"}}`)
	f.Fuzz(func(t *testing.T, file string) {
		requests, err := readErasures(strings.NewReader(file))
		for _, request := range requests {
			require.NoError(t, message.CheckErasure(&request))
		}
		if strings.ContainsRune(file, utf8.RuneError) || strings.HasPrefix(file, "\uFEFF") { // the first is true of bad UTF-8 too
			return
		}
		for _, saved := range asOnWindows(t, file) {
			again, errAgain := readErasures(strings.NewReader(saved))
			require.Equal(t, requests, again)
			require.Equal(t, err == nil, errAgain == nil, "%v, and then %v", err, errAgain)
		}
	})
}
