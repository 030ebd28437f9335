package cli_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/cmd/troupe/internal/send"
	"github.com/troupe/troupe/remote/wire"
)

func requirePlain(t *testing.T, r ran) {
	t.Helper()
	text := strings.ReplaceAll(r.out+r.notes, "\n", "")
	require.False(t, strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }), "%q", text)
	require.Contains(t, text, "owned")
}

func TestEachCommandHasHelpWithAnExample(t *testing.T) {
	help := run(t, 0, "--help").out
	require.Equal(t, help, run(t, 0).out)
	commands := regexp.MustCompile(`(?m)^  ([a-z]+)  +[A-Z]`).FindAllStringSubmatch(help, -1)
	require.Len(t, commands, 30)
	for _, command := range commands {
		require.Regexp(t, "(?s)Example.*troupe "+command[1], run(t, 0, command[1], "--help").out)
	}
	require.Regexp(t, `^troupe \S* go`, run(t, 0, "--version").out)
}

func TestAWrongCommandLineIsExplained(t *testing.T) {
	for line, cause := range map[string]string{
		"sned":                                `did you mean "send"?`,
		"send f":                              "--url",
		"send f --url u --concurrency 0":      "from 1 to 1024",
		"send f --url u -H secret":            "NAME: VALUE",
		"state --admin u order 1":             "<aggregate>",
		"parked --admin u order":              "<aggregate>",
		"skip --admin u order --all":          "<aggregate>",
		"parked":                              "--admin",
		"resume --admin u":                    "or else give --all",
		"skip --admin u sales/order":          "or else give --all",
		"skip --admin u sales/order 1 --all":  "or else give --all",
		"caused --admin u sales/order 1":      "--request-id",
		"verify a postgres://u:secret@host/d": "unexpected argument postgres://u:xxxxx@host/d",
	} {
		r := run(t, 2, strings.Fields(line)...)
		require.Contains(t, r.notes, cause)
		require.NotContains(t, r.notes, "secret")
		require.Empty(t, r.out)
	}
}

func TestTextCannotControlTheTerminal(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { wire.WriteStatus(w, http.StatusTeapot, hostile) }))
	defer server.Close()
	requirePlain(t, run(t, 2, hostile))
	requirePlain(t, run(t, 1, "send", "--url", server.URL, hostile))
	requirePlain(t, run(t, 1, "lag", "--admin", server.URL))
	requirePlain(t, sendText(t.Context(), server.URL, add("ann", "a", 1)))
	asJSON := sendText(t.Context(), server.URL, add("ann", "a", 1), "--json")
	requirePlain(t, asJSON)
	require.Equal(t, hostile, decode[send.Result](t, asJSON.out)[0].Reason)
}

func TestABadURLIsAWrongCommandLineAndShowsNoPassword(t *testing.T) {
	for _, args := range [][]string{
		{"send", "--url", "ann:hunter2@localhost:1", "-"},
		{"members", "--admin", "ann:hunter2@localhost:1"},
		{"verify", "dir", "host=localhost password = 'my hunter2'"},
	} {
		require.NotContains(t, run(t, 2, args...).notes, "hunter2")
	}
}
