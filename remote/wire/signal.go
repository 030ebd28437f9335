package wire

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/troupe/troupe/internal/base/strictjson"
	"github.com/troupe/troupe/internal/message"
)

// Signal tells the node where a client waits that a hop was reached.
type Signal struct {
	WaitID  string
	Outcome message.Outcome
}

type signal struct {
	Format int     `json:"format"`
	WaitID string  `json:"waitId"`
	Result *result `json:"result"`
}

// Encode writes one signal.
func (s *Signal) Encode() []byte {
	return writeResult(strictjson.Writer(nil).Int(`{"format":`, format).Text(`,"waitId":`, s.WaitID).Raw(`,"result":`), &s.Outcome).Raw("}")
}

// DecodeSignals reads one signal, or an array of them.
func DecodeSignals(data []byte) ([]Signal, error) {
	read := make([]signal, 1)
	var target any = &read[0]
	if jsontext.Value(data).Kind() == '[' {
		target = &read
	}
	if err := strictjson.UnmarshalMessage(data, target); err != nil {
		return nil, err
	}
	signals := make([]Signal, len(read))
	for i, s := range read {
		if s.Format != format || s.WaitID == "" || s.Result == nil {
			return nil, fmt.Errorf("signal %d needs format %d, a waitId and a result", i+1, format)
		}
		outcome, err := s.Result.outcome()
		if err != nil {
			return nil, fmt.Errorf("signal %d: %w", i+1, err)
		}
		signals[i] = Signal{s.WaitID, outcome}
	}
	return signals, nil
}
