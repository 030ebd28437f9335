package domain

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for a machine with no zone database, such as a scratch container
)

// ZonedTime is a time with the name of its zone, for calendar arithmetic. A stored [time.Time]
// keeps only its offset, so a day after 09:00 it may be 10:00 on the zone's clocks.
//
// The offset is stored beside the name, so a ZonedTime reads the same on every machine. The zones'
// rules change, and each machine has its own copy. So call [NewZonedTime], [ZonedTime.AddDate] and
// [ZonedTime.Location] in a decide function and put the result in the event, never in an apply function.
//
// Its JSON is a string as in RFC 9557, such as "2040-03-24T09:00:00+01:00[Europe/Berlin]".
// Values can be compared with ==, and the zero value is the zero time in UTC.
type ZonedTime struct {
	utc    time.Time
	offset int
	zone   string // empty for UTC
}

// NewZonedTime returns the instant t in a zone of the IANA database, such as Europe/Berlin.
func NewZonedTime(t time.Time, zone string) (ZonedTime, error) {
	location, err := loadLocation(zone)
	if err != nil {
		return ZonedTime{}, err
	}
	return withZoneName(t.In(location), zone)
}

func withZoneName(t time.Time, zone string) (ZonedTime, error) {
	_, offset := t.Zone()
	if offset%60 != 0 || t.Year() < 0 || t.Year() > 9999 {
		return ZonedTime{}, fmt.Errorf("%v cannot be written in RFC 3339, which needs a year from 0 to 9999 and an offset of whole minutes", t)
	}
	if zone == "UTC" {
		zone = ""
	}
	return ZonedTime{t.UTC(), offset, zone}, nil
}

// Time returns the time at its stored offset.
func (z ZonedTime) Time() time.Time {
	if z.offset == 0 {
		return z.utc
	}
	return z.utc.In(time.FixedZone("", z.offset))
}

// Zone returns the name of the zone.
func (z ZonedTime) Zone() string { return cmp.Or(z.zone, "UTC") }

// Location returns this machine's rules for the zone.
func (z ZonedTime) Location() (*time.Location, error) { return loadLocation(z.Zone()) }

// AddDate returns the same time of day on another date, as [time.Time.AddDate] does.
func (z ZonedTime) AddDate(years, months, days int) (ZonedTime, error) {
	location, err := z.Location()
	if err != nil {
		return ZonedTime{}, err
	}
	t := z.Time()
	moved := time.Date(t.Year()+years, t.Month()+time.Month(months), t.Day()+days, t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), location)
	return withZoneName(moved, z.zone)
}

// String returns the text of its JSON.
func (z ZonedTime) String() string { return z.Time().Format(time.RFC3339Nano) + "[" + z.Zone() + "]" }

// MarshalText implements [encoding.TextMarshaler].
func (z ZonedTime) MarshalText() ([]byte, error) { return []byte(z.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler]. It does not look the zone up,
// so that a stored value stays readable on a machine that lacks it.
func (z *ZonedTime) UnmarshalText(text []byte) error {
	stamp, zone, _ := strings.Cut(string(text), "[")
	zone, closed := strings.CutSuffix(zone, "]")
	t, err := time.Parse(time.RFC3339, stamp)
	if err != nil || !closed || !rfc3339.MatchString(stamp) || !isZoneName(zone) {
		return fmt.Errorf("%.100q is not a time with a zone, such as 2040-03-24T09:00:00+01:00[Europe/Berlin]", text)
	}
	*z, err = withZoneName(t, zone)
	return err
}

var (
	// rfc3339 is stricter than [time.Parse], which takes an offset of 24 hours and drops digits beyond the nanosecond.
	rfc3339  = regexp.MustCompile(`^.{10}T\d\d:\d\d:\d\d(\.\d{1,9}0*)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$`)
	zoneName = regexp.MustCompile(`^[A-Z][\w+-]{0,31}(/[A-Z][\w+-]{0,31}){0,2}$`)

	// locations spares a decide function the reading of a file.
	locations sync.Map // of names to *time.Location
)

// isZoneName rules out the names of a machine's own zone, Local and localtime.
func isZoneName(name string) bool { return name != "Local" && zoneName.MatchString(name) }

func loadLocation(name string) (*time.Location, error) {
	if location, ok := locations.Load(name); ok {
		return location.(*time.Location), nil
	}
	if isZoneName(name) {
		if location, err := time.LoadLocation(name); err == nil {
			locations.Store(name, location)
			return location, nil
		}
	}
	return nil, fmt.Errorf("%.100q is not the name of a time zone, such as Europe/Berlin", name)
}
