package domain_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/domain"
)

func decideNothing[S, C any](S, C) (domain.Events, error) { return nil, nil }

func TestModelRunsTheDeclaredFunctions(t *testing.T) {
	model, err := domain.NewAggregate(walletKind, domain.Handle(spend, decideSpend), domain.Apply(spent, applySpent)).Model()
	require.NoError(t, err)
	require.Equal(t, &Wallet{}, model.State.New())
	wallet := &Wallet{Balance: 10}

	events, err := model.Deciders["spend"].Decide(wallet, &Money{3})
	require.NoError(t, err)
	model.Appliers[events[0].Type.Name].Apply(wallet, events[0].Value)

	require.Equal(t, 7, wallet.Balance)
}

func TestDeclarationReportsAllItsMistakesAtOnce(t *testing.T) {
	type state struct{ Anything any }
	kind := domain.Kind{Context: "bank", Name: "card"}
	block := domain.NewCommand[Money](kind, "block")
	_, err := domain.NewAggregate(kind,
		domain.Handle(block, decideNothing[state, Money]),
		domain.Handle(block, decideNothing[state, Money]),
		domain.Handle(spend, decideNothing[state, Money]),
		domain.Handle(domain.NewCommand[int](kind, "state"), decideNothing[state, int]),
		domain.Handle(domain.Command[Money]{}, decideNothing[state, Money]),
		domain.Apply(domain.NewEvent[chan int](kind, "Blocked"), func(*state, chan int) {}),
		domain.Apply[state](spent, nil),
	).Model()

	require.Error(t, err)
	faults := strings.Split(err.Error(), "\n")
	wants := []string{
		"its state: domain_test.state.Anything has type interface {}",
		`command "block": is bound twice`,
		`command "spend": was declared for bank.wallet`,
		`command "state": the command name "state" is reserved`,
		`command "state": a body is a JSON object`,
		"Handle: needs a declared command",
		`event "Blocked": event name "Blocked" is not kebab-case`,
		`event "Blocked": chan int has type chan int`,
		"Apply: needs a declared event and a function",
	}
	require.Len(t, faults, len(wants))
	for i, want := range wants {
		assert.Contains(t, faults[i], "aggregate bank.card, "+want)
	}
}

func TestReservedAndMisspeltKindsAreRefused(t *testing.T) {
	for want, kind := range map[string]domain.Kind{
		`"wow" is reserved`:   {Context: "wow", Name: "card"},
		`"views" is reserved`: {Context: "bank", Name: "views"},
		`context name "Bank"`: {Context: "Bank", Name: "card"},
		`aggregate name ""`:   {Context: "bank"},
	} {
		_, err := domain.NewAggregate[Wallet](kind).Model()
		assert.ErrorContains(t, err, want)
	}
}

func TestRoutesFollowFromHowACommandNamesItsAggregate(t *testing.T) {
	paths := func(option domain.CommandOption) (paths []string) {
		for _, route := range domain.NewCommand[Money](walletKind, "open", option).Contract().Routes {
			paths = append(paths, route.Path)
		}
		return paths
	}
	assert.Equal(t, []string{"/bank/wallet/{id}/open", "/bank/wallet/open"}, paths(domain.Creates))
	assert.Equal(t, []string{"/bank/wallet/open"}, paths(domain.NamedBy("wallet")))
}

func TestRequestEncodesOnlyADeclaredCommand(t *testing.T) {
	encoded, _, err := spend.To("w", Money{5}).Body()
	require.NoError(t, err)
	require.JSONEq(t, `{"amount":5}`, string(encoded))

	_, _, err = domain.Command[Money]{}.To("w", Money{5}).Body()
	require.ErrorContains(t, err, "not made by a declared command")
}
