package wire_test

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/internal/base/query"
	"github.com/troupe/troupe/remote/wire"
)

// FuzzRead checks that any URL gives a refusal or a range that a store takes, and that no cursor widens a range,
// not even one that a client has made with a good checksum.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"key=a&key=b", "prefix=a&after=ab&order=desc&limit=3", "index=x&t.prefix=%00", "index=x&after=AAAAAAAAAAAAAAAAAAAA",
		"index=x&t.eq=a&n.gt=-1.5e3&n.lte=7&order=desc", "index=x&t.eq=&n.eq=0&at.eq=2040-03-24T09:00:00%2B01:00&b.lt=true",
	} {
		f.Add(seed, "p8\x01key")
		f.Add(seed, "\xff\x00")
	}
	x := &query.Index{Name: "x", Fields: []query.Field{
		{Name: "t", Kind: query.Text}, {Name: "n", Kind: query.Number}, {Name: "at", Kind: query.Time}, {Name: "b", Kind: query.Boolean},
	}}
	fits := func(key string) bool { return utf8.ValidString(key) && !strings.Contains(key, "\x00") }
	f.Fuzz(func(t *testing.T, rawQuery, position string) {
		read, refusal := wire.ParseRead(rawQuery)
		if refusal != nil || read.Check() != nil {
			return
		}
		again, refusal := wire.ParseRead(wire.FormatRead(read))
		require.Nil(t, refusal)
		require.Equal(t, read, again)

		scan, err := query.ScanKeys(&read), error(nil)
		if read.Index != "" {
			scan, err = x.Scan(&read, "ann")
		}
		require.True(t, err != nil || fits(scan.Prefix) && fits(scan.After) && fits(scan.Before), "%q", scan)
		if err != nil || read.Index == "" || read.After != "" {
			return
		}
		read.After = scan.Cursor(scan.Prefix + position)
		next, err := x.Scan(&read, "ann")
		if !fits(position) || len(position) > 2048 && err != nil {
			require.ErrorContains(t, err, "damaged")
			return
		}
		require.NoError(t, err)
		require.True(t, next.Prefix == scan.Prefix && next.After >= scan.After && (scan.Before == "" || next.Before != "" && next.Before <= scan.Before))
		_, err = x.Scan(&read, "bob")
		require.ErrorContains(t, err, "another query")

		read.After = base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32([]byte(position), crc32.ChecksumIEEE([]byte(position))))
		_, err = x.Scan(&read, "ann")
		require.ErrorContains(t, err, "the cursor")
	})
}
