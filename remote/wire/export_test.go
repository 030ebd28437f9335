package wire

import "github.com/troupe/troupe/internal/message"

// IsPlainResult reports whether the shortcut for results takes the text.
func IsPlainResult(text string) bool {
	_, ok := readPlainResult([]byte(text), &message.Command{})
	return ok
}

// IsPlainCall reports whether the shortcut for calls takes the text.
func IsPlainCall(text string) bool {
	_, ok := readPlainCall([]byte(text))
	return ok
}
