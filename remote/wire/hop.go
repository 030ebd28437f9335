package wire

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/message"
)

const maxWaitLength = 4096

var hopSyntax = regexp.MustCompile(`^\s*([A-Za-z]+)\s*(?:\(\s*(?:([\w.-]+)\s*/\s*)?([\w.-]+)\s*\))?\s*$`)

// ParseWait reads [HeaderWait].
func ParseWait(value string) ([]domain.Hop, error) {
	if len(value) > maxWaitLength {
		return nil, fmt.Errorf("%s is longer than %d characters", HeaderWait, maxWaitLength)
	}
	var hops []domain.Hop
	for text := range strings.SplitSeq(value, ">") {
		hop, err := parseHop(text)
		if err != nil {
			return nil, fmt.Errorf("hop %d of %s: %w", len(hops)+1, HeaderWait, err)
		}
		hops = append(hops, hop)
	}
	return hops, nil
}

func parseHop(text string) (domain.Hop, error) {
	if match := hopSyntax.FindStringSubmatch(text); match != nil {
		switch keyword, qualifier, name := strings.ToLower(match[1]), match[2], match[3]; {
		case keyword == "handled" && name != "":
			return domain.Handled(qualifier, name), nil
		case qualifier != "":
		case keyword == "accepted" || keyword == "committed":
			return domain.Hop{Stage: domain.Stage(keyword), Context: name}, nil
		case keyword == "snapshot":
			return domain.Handled(name, message.SnapshotHop), nil
		case keyword == "queryable":
			return domain.Hop{}, errors.New("there is no query store; wait for handled(<subscription>) instead")
		}
	}
	return domain.Hop{}, errors.New("expected accepted, committed or snapshot, each with an optional (context), or handled(subscription)")
}

// FormatWait writes a chain of hops.
func FormatWait(hops []domain.Hop) string {
	texts := make([]string, len(hops))
	for i, hop := range hops {
		texts[i] = string(hop.Stage)
		if argument := strings.Trim(hop.Context+"/"+hop.Subscription, "/"); argument != "" {
			texts[i] += "(" + argument + ")"
		}
	}
	return strings.Join(texts, " > ")
}

type hop struct {
	Stage        domain.Stage `json:"stage"`
	Context      nullable     `json:"context"`
	Subscription nullable     `json:"subscription"`
}

func (h hop) domain() domain.Hop {
	return domain.Hop{Stage: h.Stage, Context: string(h.Context), Subscription: string(h.Subscription)}
}

func mapAll[From, To any](from []From, convert func(From) To) (to []To) {
	for _, item := range from {
		to = append(to, convert(item))
	}
	return to
}
