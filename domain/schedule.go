package domain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/troupe/troupe/internal/base/model"
)

const (
	maxRule = 256
	// searchYears covers the longest gap between two leap days.
	searchYears = 9
)

var ruleParser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.DowOrDom | cron.DomL).WithMaxSearchYears(searchYears)

// Schedule is a rule of the calendar in a time zone: see [Timer.Every].
type Schedule struct {
	rule, zone string
	parsed     cron.Schedule
	location   *time.Location
}

// NewSchedule returns the schedule of a cron rule in a zone of the IANA database, such as Europe/London.
// A rule has five fields: minute, hour, day of the month (L is the last), month and day of the week.
//
// A time that the zone's clocks skip is due as they jump. One that they show twice is due the first time.
func NewSchedule(rule, zone string) (Schedule, error) {
	location, err := loadLocation(zone)
	if err != nil {
		return Schedule{}, err
	}
	// The library would search minute by minute for a field of nothing but commas, so that counts as none.
	fields := strings.Fields(rule)
	blank := slices.ContainsFunc(fields, func(field string) bool { return strings.Trim(field, ",") == "" })
	if len(rule) > maxRule || len(fields) != 5 || blank || strings.ContainsAny(rule, "=@") { // the library would take a zone or an interval there
		return Schedule{}, fmt.Errorf("the rule %.100q must have five fields and at most %d bytes, as \"0 0 1 * *\" does", rule, maxRule)
	}
	rule = strings.Join(fields, " ")
	parsed, err := ruleParser.Parse(rule)
	if err != nil {
		return Schedule{}, fmt.Errorf("the rule %q: %w", rule, err)
	}
	if parsed.Next(time.Unix(0, 0).UTC()).IsZero() {
		return Schedule{}, fmt.Errorf("the rule %q names a day that never comes", rule)
	}
	return Schedule{rule, zone, parsed, location}, nil
}

// Next returns the schedule's first time after an instant, in its zone. It is zero for the zero Schedule.
// Zones' rules change, so call it in a decide function, and never in an apply function.
func (s Schedule) Next(after time.Time) time.Time {
	if s.parsed == nil {
		return time.Time{}
	}
	// The library counts on a clock with no daylight saving. Left to itself, it would
	// give a repeated time twice, and pass over a midnight that does not exist.
	clock := after.UTC().Add(s.offsetAt(after))
	for {
		if clock = s.parsed.Next(clock); clock.IsZero() {
			return clock
		}
		if next := s.firstAt(clock).In(s.location); next.After(after) {
			return next
		}
	}
}

// firstAt returns the first instant at which the zone's clocks have reached a time, given as if it were UTC.
func (s Schedule) firstAt(clock time.Time) time.Time {
	const day = 24 * time.Hour
	earlier, later := s.offsetAt(clock.Add(-day)), s.offsetAt(clock.Add(day))
	for _, offset := range [...]time.Duration{earlier, later} {
		if instant := clock.Add(-offset); s.offsetAt(instant) == offset {
			return instant
		}
	}
	jump, _ := clock.Add(-earlier).In(s.location).ZoneBounds()
	return jump
}

func (s Schedule) offsetAt(instant time.Time) time.Duration {
	_, seconds := instant.In(s.location).Zone()
	return time.Duration(seconds) * time.Second
}

// Every makes the timer due at each of a schedule's times after the command is decided, until it is
// cancelled or replaced. A firing that is rejected does not end it.
//
// No time is skipped: after an outage, each one that was missed fires, in order. [Decision.Due] says which.
func (t Timer[T]) Every(schedule Schedule, body T) Events {
	return t.change(&body, model.Timer{Every: &model.Schedule{Rule: schedule.rule, Zone: schedule.zone}})
}
