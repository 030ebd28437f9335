package docs_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
)

type Payout struct {
	Declined bool `json:"declined"`
}

// payOut stands for a payment provider.
func payOut(_ context.Context, _ string, e Transfer) (Payout, error) {
	if e.To == "nowhere" {
		return Payout{}, saga.Unrecoverable(errors.New("no such bank"))
	}
	return Payout{Declined: e.To == "closed"}, nil
}

var payouts = saga.New("bank", "payouts",
	saga.Calls(credit),
	saga.On(sent, func(ctx context.Context, run *saga.Run, e Transfer) error {
		payout, err := saga.Step(ctx, run, "pay", func(ctx context.Context, key string) (Payout, error) {
			return payOut(ctx, key, e)
		})
		if payout.Declined {
			run.Then(credit.To(run.Source.ID, e.Amount))
		}
		return err
	}),
	saga.OnGiveUp(sent, func(_ context.Context, run *saga.Run, e Transfer, _ error) error {
		run.Then(credit.To(run.Source.ID, e.Amount))
		return nil
	}),
)

var interest = saga.New("bank", "interest",
	saga.Calls(credit),
	saga.On(sent, func(ctx context.Context, run *saga.Run, _ Transfer) error {
		payer, err := saga.State(ctx, run, accounts, run.Source.ID)
		if err != nil {
			return err
		}
		run.Then(credit.To(run.Source.ID, Amount{payer.Value.Balance / 100}))
		return nil
	}),
)

func balanceAfterSending(t *testing.T, s *saga.Saga, to string) int64 {
	t.Helper()
	node, stop := start(troupe.Config{Sagas: []*saga.Saga{s}})
	defer stop()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must(node.Send(ctx, open.To("ann", Amount{1000})))
	must(node.Send(ctx, send.To("ann", Transfer{to, Amount{300}}).WaitFor(domain.Handled("bank", s.Spec().Name))))
	return must(troupe.State(ctx, node, accounts, "ann")).Value.Balance
}

func TestMoneyThatIsNotPaidOutComesBack(t *testing.T) {
	for to, want := range map[string]int64{"bob": 700, "closed": 1000, "nowhere": 1000} {
		require.Equal(t, want, balanceAfterSending(t, payouts, to), to)
	}
}

func TestInterestIsPaidOnTheCurrentBalance(t *testing.T) {
	require.EqualValues(t, 707, balanceAfterSending(t, interest, "bob"))
}
