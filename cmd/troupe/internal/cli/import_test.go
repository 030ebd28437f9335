package cli_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/harness/rig"
	"github.com/troupe/troupe/internal/message"
)

func happened(at string, by int) string {
	return fmt.Sprintf(`{"aggregate":"bank/counter","id":"ann","event":"added","time":%q,"body":{"by":%d}}`+"\n", at, by)
}

func importFrom(ctx context.Context, node *rig.Node, input io.Reader, flags ...string) ran {
	return runWith(ctx, input, append(flags, "import", "-", "--admin", "http://"+node.Addresses().Admin, "--token", token)...)
}

func TestImportStoresAFileOnceHoweverItIsSaved(t *testing.T) {
	b := newBank(t)
	node := b.start(b.Store, withAdmin)
	file := happened("2019-03-01T09:30:00Z", 1) + happened("2019-03-01T09:30:00.5Z", 2)
	require.Equal(t, "Stored: 2. Imported before: 0.\n", importFrom(t.Context(), node, strings.NewReader(file)).ended(t, 0).out)

	var wide []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + strings.ReplaceAll(file, "\n", "\r\n\r\n"))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, same := range []string{string(wide), happened("2019-03-01 10:30:00+01", 1) + happened("2019-03-01T04:30:00.500123-0500", 2)} {
		require.JSONEq(t, `{"stored":0,"duplicates":2,"complete":true}`, importFrom(t.Context(), node, strings.NewReader(same), "--json").ended(t, 0).out)
	}
	require.EqualValues(t, 3, node.Total("ann"))
	require.Contains(t, importFrom(t.Context(), node, strings.NewReader("\n")).ended(t, 0).notes, "no events")
	require.Contains(t, runWith(t.Context(), strings.NewReader(file), "import", "-", "--admin", "http://"+node.Addresses().Admin).ended(t, 1).notes, "unauthenticated")
}

func TestImportNamesTheBadLine(t *testing.T) {
	b := newBank(t)
	node, good := b.start(b.Store, withAdmin), happened("2019-03-01T09:30:00Z", 1)
	for reason, line := range map[string]string{
		`its time "2019-03-01T09:30:00" needs`:           happened("2019-03-01T09:30:00", 1),
		`counter "ann": its time 2018-03-01T09:30:00Z i`: happened("2018-03-01T09:30:00Z", 1),
		`counter "ann": its body: unknown property`:      strings.Replace(good, "by", "buy", 1),
		`unknown property "/data"`:                       strings.Replace(good, "body", "data", 1),
		"its version is 0":                               strings.Replace(good, "{", `{"version":0,`, 1),
		"the aggregate id is padded":                     strings.Replace(good, "ann", "ann ", 1),
		`it needs an "aggregate"`:                        "{}\n",
		"invalid JSON":                                   good[:40] + "\n",
	} {
		got := importFrom(t.Context(), node, strings.NewReader(good+"\n"+line+good)).ended(t, 1)
		require.Contains(t, got.notes, "line 3: "+reason)
		require.Equal(t, 1, b.Stored(b.Store))
	}

	// The fault is at the start of a batch, so the reader is as far ahead as it gets.
	file := strings.Repeat(good+"\n", message.MaxEntries) + strings.Replace(good, "added", "taken", 1) + strings.Repeat(good, 3*message.MaxEntries)
	require.Contains(t, importFrom(t.Context(), node, strings.NewReader(file)).ended(t, 1).notes, fmt.Sprintf("line %d: ", 2*message.MaxEntries+1))
	require.Equal(t, message.MaxEntries, b.Stored(b.Store))
}

func TestImportCanBeInterruptedWhileItsInputStalls(t *testing.T) {
	b := newBank(t)
	node := b.start(b.Store, withAdmin)
	input, feed := io.Pipe()
	defer feed.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	go func() {
		_, _ = io.WriteString(feed, "\n\n") // it returns once the import reads
		interrupt()
	}()
	require.Contains(t, importFrom(ctx, node, input).ended(t, 1).notes, "safe to import all again")
}
