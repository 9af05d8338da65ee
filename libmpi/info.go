package libmpi

import "github.com/mpigen/mpigen/libmpi/std"

// InfoValueRoom passes the length of the longest value.
func (c *Call) InfoValueRoom(i int) {
	if c.Err == nil {
		c.Word(i, Constant("MPI_MAX_INFO_VAL"))
	}
}

// InfoValue looks a key up in an info object of the library's, which may be null.
func InfoValue(info uintptr, key string) (value string, found bool) {
	if info == KindInfo.Null() {
		return "", false
	}
	c := BeginInternal(&std.InfoGet)
	c.Arg[0] = info
	c.String(1, key)
	c.InfoValueRoom(2)
	c.OutString(3)
	c.Out(4)
	found = c.Invoke() && c.GotBool(4)
	if found {
		value = c.GotString(3)
	}
	_ = c.EndInternal()
	return value, found
}

// Hints passes an info object to a procedure that refuses the null one, which stands for no hints.
func (c *Call) Hints(i int, info Handle) {
	c.HandleOrNull(i, KindInfo, info)
	if info.obj == nil {
		c.copyInfo(i)
	}
}

// copyInfo replaces argument i, an info object or null, by a copy that lasts for the call.
func (c *Call) copyInfo(i int) {
	var made [5]Cell
	if c.Arg[i] == KindInfo.Null() {
		made = c.Ask(&std.InfoCreate, 1)
	} else {
		made = c.Ask(&std.InfoDup, 1, c.Arg[i])
	}
	if c.Err != nil {
		return
	}
	info := KindInfo.Trim(uintptr(made[0]))
	c.Arg[i] = info
	c.Defer(func() { _ = AskByRef(&std.InfoFree, info) })
}

// amendInfo is copyInfo with one more entry.
func (c *Call) amendInfo(i int, key, value string) {
	c.copyInfo(i)
	if c.Err != nil {
		return
	}
	set := BeginInternal(&std.InfoSet)
	set.Arg[0] = c.Arg[i]
	set.String(1, key)
	set.String(2, value)
	set.Invoke()
	c.FailWith(set.EndInternal())
}
