package codec

import (
	"net/url"
	"reflect"
	"sync"
	"time"
	"unsafe"
)

// standard holds the coders of the standard library's types that would lose something otherwise.
var standard = map[reflect.Type]coder{
	reflect.TypeFor[time.Time]():    {encode: encodeTime, decode: decodeTime},
	reflect.TypeFor[url.Userinfo](): {encode: encodeUser, decode: decodeUser},
}

// With these a URL goes field by field. Its text form does not tell all URLs apart.

func encodeUser(e *encoder, p unsafe.Pointer) {
	user := (*url.Userinfo)(p)
	password, set := user.Password()
	e.string(user.Username())
	if e.length(0, !set); set {
		e.string(password)
	}
}

func decodeUser(d *decoder, p unsafe.Pointer) {
	user := url.User(d.string())
	if d.number() != 0 {
		user = url.UserPassword(user.Username(), d.string())
	}
	*(*url.Userinfo)(p) = *user
}

// A time's own MarshalBinary keeps only the offset of its zone, so that a time in
// Paris would lose its name and its summers. These keep the location too.

func encodeTime(e *encoder, p unsafe.Pointer) {
	t := *(*time.Time)(p)
	zone, offset := t.Zone()
	e.word(uint64(t.Unix()))
	e.word(uint64(offset))
	e.number(t.Nanosecond())
	e.string(zone)
	var location string
	if start, end := t.ZoneBounds(); t.Location() == time.UTC || t.Location() == time.Local || !start.IsZero() || !end.IsZero() {
		location = t.Location().String()
	}
	e.string(location)
}

func decodeTime(d *decoder, p unsafe.Pointer) {
	seconds, offset := int64(d.word()), int(d.word())
	t, zone := time.Unix(seconds, int64(d.number())), d.string()
	if location := loadLocation(d.string()); location != nil {
		if name, here := t.In(location).Zone(); name == zone && here == offset {
			*(*time.Time)(p) = t.In(location)
			return
		}
	}
	*(*time.Time)(p) = t.In(time.FixedZone(zone, offset))
}

var locations sync.Map // of name to *time.Location

func loadLocation(name string) *time.Location {
	if name == "" {
		return nil
	}
	if location, ok := locations.Load(name); ok {
		return location.(*time.Location)
	}
	location, err := time.LoadLocation(name)
	if err == nil {
		locations.Store(name, location)
	}
	return location
}
