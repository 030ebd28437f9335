package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/troupe/troupe/domain"
	"github.com/troupe/troupe/remote/admin"
)

type membersCommand struct{ adminPort }

func (*membersCommand) Help() string {
	return `The counts are of the commands that each node has decided since it started.

Example:

	troupe members --admin http://localhost:8081`
}

func (*membersCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	cluster, err := client.Cluster(ctx)
	if err != nil {
		return err
	}
	stats, err := client.Stats(ctx)
	if err != nil {
		return err
	}
	type member struct {
		admin.Member
		Stats admin.NodeStats `json:"stats"`
	}
	var members []member
	for _, m := range cluster.Members {
		found := member{m, admin.NodeStats{Node: m.Node, Unreachable: "it has just left"}}
		if i := slices.IndexFunc(stats.Nodes, func(s admin.NodeStats) bool { return s.Node == m.Node }); i >= 0 {
			found.Stats = stats.Nodes[i]
		}
		members = append(members, found)
	}
	heading := []any{"NODE", "PARTITIONS", "STARTED", "COMMITTED", "REJECTED", "DUPLICATE", "FAILED", "BUSY", "P99", "STATUS"}
	list(t, members, heading, func(m member) []any {
		counts := m.Stats.Commands
		return []any{
			m.Node, m.Partitions, moment(m.Stats.Started), counts.Committed, counts.Rejected, counts.Duplicate, counts.Failed, counts.Busy,
			seconds(m.Stats.Latency.Quantile(0.99), 10*time.Microsecond), cmp.Or(m.Stats.Unreachable, "up"),
		}
	})
	for _, lost := range stats.Lost {
		t.Notef("The node %s was lost at %s, and is not back.", lost.Node, moment(lost.Time))
	}
	return nil
}

type partitionsCommand struct{ adminPort }

func (*partitionsCommand) Help() string {
	return `Example:

	troupe partitions --admin http://localhost:8081`
}

func (*partitionsCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	cluster, err := client.Cluster(ctx)
	if err != nil {
		return err
	}
	type partition struct {
		Partition int    `json:"partition"`
		Owner     string `json:"owner"`
		Records   uint64 `json:"records"`
	}
	partitions := make([]partition, len(cluster.Owners))
	for p, owner := range cluster.Owners {
		if owner < 0 || owner >= len(cluster.Members) || p >= len(cluster.Records) {
			return fmt.Errorf("the answer names no owner or length for partition %d", p)
		}
		partitions[p] = partition{p, cluster.Members[owner].Node, cluster.Records[p]}
	}
	list(t, partitions, []any{"PARTITION", "OWNER", "RECORDS"}, func(p partition) []any { return []any{p.Partition, p.Owner, p.Records} })
	return nil
}

type lagCommand struct{ adminPort }

func (*lagCommand) Help() string {
	return `Lag goes by saved progress, so under load a healthy subscription is about a second behind.

Example:

	troupe lag --json | jq 'select(.lagSeconds > 60)'`
}

func (*lagCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	subscriptions, err := client.Subscriptions(ctx)
	if err != nil {
		return err
	}
	list(t, subscriptions, []any{"SUBSCRIPTION", "KIND", "RECORDS BEHIND", "TIME BEHIND", "PARKED", "STALLED"}, func(s admin.Subscription) []any {
		parked := fmt.Sprint(s.Parked)
		if s.MoreParked {
			parked += "+"
		}
		behind := seconds(s.LagSeconds, 100*time.Millisecond).String()
		if s.Rebuilding {
			behind = "rebuilding"
		}
		return []any{s.Name, s.Kind, s.Lag, behind, parked, s.Stalled}
	})
	return nil
}

type projectionsCommand struct{ adminPort }

func (*projectionsCommand) Help() string {
	return `Example:

	troupe projections --admin http://localhost:8081`
}

func (*projectionsCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	projections, err := client.Projections(ctx)
	if err != nil {
		return err
	}
	t.listProjections(projections...)
	subscriptions, err := client.Subscriptions(ctx)
	for _, s := range subscriptions {
		if s.Kind == "projection" && s.Parked > 0 {
			t.Notef("%s lacks the commits of parked aggregates. See: troupe parked --subscription %[1]s", s.Name)
		}
	}
	return err
}

type rebuildCommand struct {
	Projection string `arg:"" help:"The projection, such as sales/sold."`
	adminPort
}

func (*rebuildCommand) Help() string {
	return `The old rows are served until the new ones have caught up. It returns once the rebuild has begun.

Example:

	troupe rebuild sales/sold && troupe projections`
}

func (c *rebuildCommand) Run(ctx context.Context, t *terminal, client *admin.Client) error {
	projection, err := client.Rebuild(ctx, c.Projection)
	if err == nil {
		t.listProjections(projection)
	}
	return err
}

func (t *terminal) listProjections(projections ...domain.ProjectionStatus) {
	list(t, projections, []any{"PROJECTION", "SERVED", "LATEST", "REBUILDING", "RECORDS", "NOTE"}, func(p domain.ProjectionStatus) []any {
		note := p.Stalled
		if note == "" && p.OutOfOrder {
			note = "out of order since a resume; a rebuild fixes that"
		}
		return []any{p.Name, p.Served, p.Latest, p.Rebuilding, fmt.Sprintf("%d of %d", p.Done, p.Total), note}
	})
}
