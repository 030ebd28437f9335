package domain_test

import (
	"errors"
	"fmt"
	"net/http"
	"time"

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

func ExampleCommand_To() {
	request := spend.To("ann", Money{Amount: 30}).WithRequestID("lunch-monday").Expecting(4)

	fmt.Println(request.Contract, request.ID, request.RequestID, *request.Expected)
	// Output: bank.wallet.spend ann lunch-monday 4
}

func ExampleNewRejection() {
	errFrozen := domain.NewRejection(walletKind, "frozen").WithStatus(http.StatusLocked)

	err := errFrozen.Withf("frozen until %s", time.Monday)

	fmt.Println(err)
	fmt.Println(errors.Is(err, errFrozen), err.Status, err.Decided(), err.Retryable())
	// Output:
	// bank.wallet.frozen: frozen until Monday
	// true 423 true false
}

func ExampleEvolve() {
	type Price struct {
		Amount   int    `json:"amount"`
		Currency string `json:"currency"`
	}
	spentV2 := domain.Evolve(spent, 2, func(old Money) Price { return Price{old.Amount, "GBP"} })

	// A commit from a node's history, stored before there were currencies.
	commit := domain.Commit{Ref: walletKind.Ref("ann"), Events: []domain.StoredEvent{{Name: "spent", Data: []byte(`{"amount":30}`)}}}
	fmt.Println(spentV2.In(commit))
	// Output: [{30 GBP}] <nil>
}

func ExampleZonedTime() {
	saturday, _ := domain.NewZonedTime(time.Date(2027, 3, 27, 8, 0, 0, 0, time.UTC), "Europe/Berlin")
	sunday, _ := saturday.AddDate(0, 0, 1)
	fmt.Println(saturday)
	fmt.Println(sunday)
	fmt.Println(sunday.Time().Sub(saturday.Time()))
	// Output:
	// 2027-03-27T09:00:00+01:00[Europe/Berlin]
	// 2027-03-28T09:00:00+02:00[Europe/Berlin]
	// 23h0m0s
}
