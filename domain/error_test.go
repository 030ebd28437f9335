package domain_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
)

func TestErrorMatchesItsCodeAfterTravellingWithoutItsCause(t *testing.T) {
	sent := errOverdrawn.WithStatus(http.StatusPaymentRequired).Withf("bad \xff").WithDetails(Money{7}).WithCause(io.EOF)
	require.ErrorIs(t, sent, io.EOF)
	encoded, err := json.Marshal(sent)
	require.NoError(t, err)
	received := new(domain.Error)
	require.NoError(t, json.Unmarshal(encoded, received))

	assert.Equal(t, sent.WithCause(nil), received)
	assert.ErrorIs(t, fmt.Errorf("wrapped: %w", received), errOverdrawn)
	assert.NotErrorIs(t, received, domain.ErrRefused)
}

func TestBareCodeServesAsAnError(t *testing.T) {
	rejection, ok := errors.AsType[*domain.Error](fmt.Errorf("wrapped: %w", errOverdrawn))
	require.True(t, ok)
	require.Equal(t, &domain.Error{
		Code: "bank.wallet.too-little-money", Message: "too little money",
		Status: http.StatusUnprocessableEntity, Rejected: true, Retry: domain.RetryNone,
	}, rejection)
}

func TestOnlyRecordedRejectionsAreDecided(t *testing.T) {
	for want, codes := range map[struct{ decided, retryable bool }][]domain.Code{
		{decided: true}:   {errOverdrawn, domain.ErrNotFound, domain.ErrExists, domain.ErrVersionMismatch, domain.ErrInvalid, domain.ErrRefused},
		{}:                {domain.ErrMalformed, domain.ErrUnhandled, domain.ErrRequestIDReused, domain.ErrFailed, domain.ErrForbidden},
		{retryable: true}: {domain.ErrBusy, domain.ErrContended, domain.ErrClosing, domain.ErrUnknown, domain.ErrQueryBusy},
	} {
		for _, code := range codes {
			assert.Equal(t, want.decided, code.Withf("").Decided(), code)
			assert.Equal(t, want.retryable, code.Withf("").Retryable(), code)
		}
	}
}

func TestDetailsSkipWhatTheReaderDoesNotKnow(t *testing.T) {
	plain := errOverdrawn.Withf("short")
	details, err := domain.Details[Money](plain.WithDetails(map[string]int{"amount": 7, "limit": 9}))
	require.NoError(t, err)
	require.Equal(t, Money{7}, details)

	_, err = domain.Details[Money](plain)
	require.ErrorContains(t, err, "details of bank.wallet.too-little-money", "WithDetails changes only a copy")
}

func TestDetailsThatAreNoObjectFailTheCommand(t *testing.T) {
	for _, details := range []any{nil, 7, []int{}, func() {}} {
		assert.ErrorIs(t, errOverdrawn.Withf("short").WithDetails(details), domain.ErrFailed)
	}
}
