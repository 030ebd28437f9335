package load

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math/rand/v2"
	"strconv"
)

// Command pays one penny into an account.
type Command struct {
	Key, RequestID string
	Body           *Body
}

// Payment is both command and event.
type Payment struct {
	Amount    int64  `json:"amount"`
	Currency  string `json:"currency"`
	Reference string `json:"reference"`
	Note      string `json:"note"`
}

// Body is a payment, also as JSON for the callers that send bytes.
type Body struct {
	Payment
	JSON []byte
}

// Penny is the usual body: about 100 bytes.
var Penny = bodyWith("thank you for your order, come again")

func bodyWith(note string) *Body {
	payment := Payment{Amount: 1, Currency: "GBP", Reference: "INV-2027-000042", Note: note}
	encoded, _ := json.Marshal(payment) // strings and a number always encode
	return &Body{payment, encoded}
}

// bodiesOf returns bodies of a size, or the usual one if that is no smaller.
// They are many and random, so that a store gains little by compressing them.
func bodiesOf(size int) []*Body {
	if size <= len(Penny.JSON) {
		return []*Body{Penny}
	}
	bodies := make([]*Body, 32)
	note := make([]byte, size-len(Penny.JSON)+len(Penny.Note))
	for i := range bodies {
		for j := range note {
			note[j] = byte('a' + rand.IntN(26))
		}
		bodies[i] = bodyWith(string(note))
	}
	return bodies
}

// NewCommand returns a command with a fresh request id, which is random as a client's would be.
func NewCommand(account int, body *Body) Command {
	var random [16]byte
	var id [32]byte
	binary.LittleEndian.PutUint64(random[:], rand.Uint64())
	binary.LittleEndian.PutUint64(random[8:], rand.Uint64())
	hex.Encode(id[:], random[:])
	return Command{Key: Key(account), RequestID: string(id[:]), Body: body}
}

// Key names an account.
func Key(account int) string {
	if account < len(usualKeys) {
		return usualKeys[account]
	}
	return keyOf(account)
}

func keyOf(account int) string { return "account-" + strconv.Itoa(account) }

// usualKeys spares most runs an allocation for each command. A million would weigh on the memory that is measured.
var usualKeys = func() (keys [10_000]string) {
	for i := range keys {
		keys[i] = keyOf(i)
	}
	return keys
}()
