package send

import (
	"bytes"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
)

// entriesOf returns the entries of a file, up to the first error.
func entriesOf(file []byte) (entries []domain.Entry, _ error) {
	reader := &Entries{Input: bytes.NewReader(file), Progress: func(int, int64) {}}
	for entry, err := range reader.All {
		if err != nil {
			return entries, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// FuzzEntries checks that any file gives whole entries or an error, and the same if it is saved as on Windows.
func FuzzEntries(f *testing.F) {
	const entry = `{"aggregate":"bank/account","id":"ann","event":"opened","time":"2019-03-01 09:30:00.5+01","version":1,"body":{"a":[1]}}`
	for _, file := range []string{entry, entry + "\n\n" + entry + "\n{}", "[" + entry + "]", "\xff\xfe{\x00}\x00", `{"version":0,"body":null}`} {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		entries, err := entriesOf(file)
		for _, e := range entries {
			require.NotContains(t, []string{e.Ref.Kind.Context, e.Ref.Kind.Name, e.Ref.ID, e.Event}, "")
			require.GreaterOrEqual(t, e.Version, int64(0))
		}
		const mark = "\uFEFF"
		if !utf8.Valid(file) || bytes.HasPrefix(file, []byte(mark)) {
			return
		}
		again, errAgain := entriesOf(append([]byte(mark), bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n"))...))
		require.Equal(t, entries, again)
		require.Equal(t, err == nil, errAgain == nil, "%v, and then %v", err, errAgain)
	})
}
