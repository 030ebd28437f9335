package docs_test

import (
	"errors"
	"fmt"
	"strings"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
)

type SignUp struct {
	Email string `json:"email" troupe:"required"`
	Seats int    `json:"seats"`
}

func (c SignUp) Validate(v *domain.Violations) {
	if !strings.Contains(c.Email, "@") {
		v.Addf("/email", "%q is no address", c.Email)
	}
	if c.Seats < 1 {
		v.Addf("/seats", "it must be at least 1")
	}
}

func Example_validation() {
	customer := domain.Kind{Context: "billing", Name: "customer"}
	signUp := domain.NewCommand[SignUp](customer, "sign-up", domain.Creates)
	node, stop := start(troupe.Config{Aggregates: []domain.Definition{domain.NewAggregate(customer,
		domain.Handle(signUp, func(struct{}, SignUp) (domain.Events, error) { return nil, nil }),
	)}})
	defer stop()
	_, err := node.Send(ctx, signUp.To("ann", SignUp{Email: "ann"}))
	if refusal, ok := errors.AsType[*domain.Error](err); ok {
		fmt.Println(refusal.Violations)
	}
	// Output: [{/email invalid "ann" is no address} {/seats invalid it must be at least 1}]
}
