package console_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/troupe/troupe/deploy"
	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/admin"
	"github.com/troupe/troupe/saga"
)

func TestErasuresAndBuildsShowWhatTheyWaitFor(t *testing.T) {
	s, b := startBilling(t, "")
	client, err := admin.NewClient(b.url, admin.Options{})
	require.NoError(t, err)
	t.Cleanup(client.Close)

	b.step("an erasure waits", func(t *testing.T) {
		s.park(issue.To("B-1", Bill{}))
		_, err := client.Erase(t.Context(), domain.ErasureRequest{Action: domain.ActionDelete, Ref: bill.Ref("B-1")})
		require.NoError(t, err)
		b.open("erasures")
		b.sees("tbody", "B-1", "Delete", "Waiting", "The saga billing/collect has parked version 1 of billing.bill/B-1")
	})

	b.step("an erasure completes", func(*testing.T) {
		b.click("tbody .reason a")
		b.click(`[aria-label="Skip B-1"]`)
		b.click("dialog .danger:last-child")
		b.sees("output", "Skipped 1 aggregate.")
		b.open("erasures")
		b.sees("tbody .badge", "Complete")
		b.click("tbody .ref a")
		b.sees("main", "Erasure: Delete", "Complete", "It takes no more commands")
	})

	b.step("a build lacks a saga", func(t *testing.T) {
		s.config.Sagas = append(s.config.Sagas, saga.New("billing", "audit", saga.On(issued, func(context.Context, *saga.Run, Bill) error { return nil })))
		newer := s.addNode()
		b.open("builds")
		b.sees("tbody tr", "Build 2", newer.Addresses().Internal)
		b.sees(".card:last-child", "What build 1 lacks", "billing/audit", "Another node has it")

		require.NoError(t, newer.Stop(t.Context()))
		s.issue(issue.To("B-2", Bill{}))
		b.sees("main", "Not running", "No node has it", "behind")
	})
	require.NoError(t, client.Apply(t.Context(), deploy.Change{Verb: deploy.Retires, Sort: deploy.Saga, Name: "billing/audit"}))
	b.sees(".card:last-child", "Retired", "billing/audit")
}
