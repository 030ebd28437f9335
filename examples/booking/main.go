// Booking shows a timer: of two seats that are held for a second, the one that
// is not paid for expires.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/troupe/troupe"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/saga"
	"github.com/troupe/troupe/store/memory"
)

func main() {
	if err := run(context.Background(), time.Second); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, patience time.Duration) (err error) {
	lost := make(chan string, 1)
	notify := saga.New("theatre", "notify", saga.On(expired, func(_ context.Context, run *saga.Run, _ none) error {
		lost <- run.Source.ID
		return nil
	}))
	node, err := troupe.Start(ctx, troupe.Config{Aggregates: []domain.Definition{bookings}, Sagas: []*saga.Saga{notify}, Store: memory.New()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, node.Stop(ctx)) }()

	for _, request := range []domain.Request{hold.To("ann", Hold{"A1", patience}), pay.To("ann", none{}), hold.To("bob", Hold{"A2", patience})} {
		if _, err := node.Send(ctx, request); err != nil {
			return err
		}
	}
	fmt.Println("ann and bob hold a seat each, and ann has paid")

	_, tooLate := node.Send(ctx, pay.To(<-lost, none{}))
	fmt.Println("bob pays too late:", tooLate)
	return nil
}
