package domain_test

import (
	"errors"
	"fmt"

	"github.com/troupe/troupe/domain"
)

type (
	Wallet struct{ Balance int }
	Money  struct {
		Amount int `json:"amount"`
	}
)

var (
	walletKind   = domain.Kind{Context: "bank", Name: "wallet"}
	spend        = domain.NewCommand[Money](walletKind, "spend")
	spent        = domain.NewEvent[Money](walletKind, "spent")
	errOverdrawn = domain.NewRejection(walletKind, "too-little-money")
)

func decideSpend(wallet Wallet, money Money) (domain.Events, error) {
	if short := money.Amount - wallet.Balance; short > 0 {
		return nil, errOverdrawn.Withf("%d short", short).WithDetails(Money{short})
	}
	return spent.Of(money), nil
}

func applySpent(wallet *Wallet, money Money) { wallet.Balance -= money.Amount }

func ExampleNewAggregate() {
	wallets := domain.NewAggregate(walletKind, domain.Handle(spend, decideSpend), domain.Apply(spent, applySpent))

	for _, contract := range wallets.Contracts() {
		fmt.Println(contract, contract.Routes)
	}
	// Output: bank.wallet.spend [{POST /bank/wallet/{id}/spend}]
}

func ExampleDetails() {
	_, err := decideSpend(Wallet{Balance: 30}, Money{Amount: 100})

	if rejection, ok := errors.AsType[*domain.Error](err); ok && errors.Is(err, errOverdrawn) {
		missing, _ := domain.Details[Money](rejection)
		fmt.Println(rejection.Code, missing.Amount)
	}
	// Output: bank.wallet.too-little-money 70
}
