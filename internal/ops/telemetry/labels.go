package telemetry

import (
	"errors"
	"slices"

	"go.opentelemetry.io/otel/attribute"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/internal/core/aggregate"
	"github.com/troupe/troupe/internal/message"
	"github.com/troupe/troupe/store"
)

// The labels of metrics, which spans have too. Each takes only values that the
// program declares, so no client can add a series.
const (
	keyAggregate    attribute.Key = "troupe.aggregate"
	keyCommand      attribute.Key = "troupe.command"
	keyOutcome      attribute.Key = "troupe.outcome"
	keyCode         attribute.Key = "troupe.code"
	keySubscription attribute.Key = "troupe.subscription"
	keyRoute        attribute.Key = "http.route"
	keyStatus       attribute.Key = "http.response.status_code"
)

// The values of keyOutcome.
const (
	succeeded  = "succeeded"
	duplicate  = "duplicate"
	rejected   = "rejected"
	conflicted = "conflicted"
	failed     = "failed"
)

// other is the label value for anything that was not declared.
const other = "other"

var (
	undeclared = &domain.Contract{Kind: domain.Kind{Context: other, Name: other}, Name: other}
	ownCodes   = append(domain.ServedCodes(), domain.ErrPeerUnavailable)
)

func contractOf(catalog *aggregate.Catalog, cmd *message.Command) *domain.Contract {
	if contract := catalog.Contract(cmd.Ref.Kind, cmd.Name); contract != nil {
		return contract
	}
	return undeclared
}

func aggregateOf(catalog *aggregate.Catalog, cmd *message.Command) string {
	if catalog.Has(cmd.Ref.Kind) {
		return cmd.Ref.Kind.String()
	}
	return other
}

func commandLabels(contract *domain.Contract) []attribute.KeyValue {
	if contract == undeclared {
		return []attribute.KeyValue{keyAggregate.String(other), keyCommand.String(other)}
	}
	return []attribute.KeyValue{keyAggregate.String(contract.Kind.String()), keyCommand.String(contract.Name)}
}

func outcomeOf(isDuplicate bool, err *domain.Error) string {
	switch {
	case isDuplicate:
		return duplicate
	case err == nil:
		return succeeded
	case err.Rejected:
		return rejected
	default:
		return failed
	}
}

// declaredCode returns an error's code if it is declared, and otherwise other, since a handler or another service
// may invent any number of codes.
func declaredCode(contract *domain.Contract, err *domain.Error) string {
	if err == nil {
		return ""
	}
	matches := func(code domain.Code) bool { return code.Error() == err.Code }
	if slices.ContainsFunc(contract.Rejections, matches) || slices.ContainsFunc(ownCodes, matches) {
		return err.Code
	}
	return other
}

// outcomeOfWork returns the outcome label of an attempt or an append.
func outcomeOfWork(err error) string {
	switch {
	case err == nil:
		return succeeded
	case errors.Is(err, store.ErrConflict):
		return conflicted
	default:
		return failed
	}
}
