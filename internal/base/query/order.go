package query

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// An encoded value is UTF-8 with no byte below 2, and sorts by its bytes as the value does. Equal
// values have one encoding. In a key it is followed by endOfField, so that it sorts before any longer one,
// whatever fields come next. All of this is part of the stored format.
const (
	endOfField = "\x01"
	// pastField, after an encoded value, sorts after all keys that have the value and before all with a greater one.
	pastField = "\x02"
	// maxSorted is how many bytes of an encoded value count for its order. With it the longest key of an entry is below 2 KiB.
	maxSorted = 100
)

func (k Kind) encode(text string) (string, error) {
	switch k {
	case Number:
		return encodeNumber(text)
	case Time:
		return encodeTime(text)
	case Boolean:
		if text != "false" && text != "true" {
			return "", fmt.Errorf("%.80q is neither true nor false", text)
		}
		return text[:1], nil
	default:
		if !utf8.ValidString(text) {
			return "", errors.New("it is not valid UTF-8")
		}
		return lowBytes.Replace(text), nil
	}
}

var lowBytes = strings.NewReplacer("\x00", "\x020", "\x01", "\x021", "\x02", "\x022")

// shorten puts a hash in place of the end of a long encoded value, so that no value is too long for a key. The result
// still equals only that of the same value, and compares correctly with every value that needs no shortening.
func shorten(encoded string) string {
	end := maxSorted
	for end < len(encoded) && !utf8.RuneStart(encoded[end]) {
		end++
	}
	if end >= len(encoded) {
		return encoded
	}
	sum := sha256.Sum256([]byte(encoded))
	return encoded[:end] + base64.RawURLEncoding.EncodeToString(sum[:16])
}

var numberSyntax = regexp.MustCompile(`^([-+]?)([0-9]+)(?:\.([0-9]+))?(?:[eE]([-+]?[0-9]{1,9}))?$`)

// encodeNumber takes a number as 0.digits × 10^exponent, with no zero at either end of the digits. It writes
// the sign, the exponent in a fixed width, and the digits. For a negative one the last two are complemented.
func encodeNumber(text string) (string, error) {
	parts := numberSyntax.FindStringSubmatch(text)
	if parts == nil {
		return "", fmt.Errorf("%.80q is not a number, such as -12.5", text)
	}
	sign, whole, fraction := parts[1], parts[2], parts[3]
	exponent, _ := strconv.Atoi(cmp.Or(parts[4], "0")) // it has at most 9 digits
	digits := strings.TrimLeft(whole+fraction, "0")
	biased := uint32(exponent+len(digits)-len(fraction)) + 1<<31
	switch digits = strings.TrimRight(digits, "0"); {
	case digits == "":
		return "o", nil
	case sign != "-":
		return fmt.Sprintf("p%08x%s", biased, digits), nil
	}
	// The tilde sorts after every digit, which puts -1.2 after -1.23.
	return fmt.Sprintf("n%08x%s~", ^biased, strings.Map(func(digit rune) rune { return '0' + '9' - digit }, digits)), nil
}

// encodeTime writes the instant, whatever its offset or zone.
func encodeTime(text string) (string, error) {
	stamp, _, _ := strings.Cut(text, "[")
	t, err := time.Parse(time.RFC3339, stamp)
	if err != nil {
		return "", fmt.Errorf("%.80q is not a time, such as 2040-03-24T09:00:00Z", text)
	}
	const bias = 1 << 39 // seconds, which is more than 10,000 years
	return fmt.Sprintf("%010x%08x", t.Unix()+bias, t.Nanosecond()), nil
}
