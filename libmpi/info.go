package libmpi

var (
	procInfoCreate = Proc{Name: "MPI_Info_create"}
	procInfoDup    = Proc{Name: "MPI_Info_dup"}
	procInfoSet    = Proc{Name: "MPI_Info_set"}
	procInfoGet    = Proc{Name: "MPI_Info_get"}
	procInfoNkeys  = Proc{Name: "MPI_Info_get_nkeys"}
	procInfoFree   = Proc{Name: "MPI_Info_free"}
)

// Before Init the library's errors are fatal, so all that an info procedure can
// object to is checked here.

// InfoKey passes a key.
func (c *Call) InfoKey(i int, key string) {
	if key == "" {
		c.Fail(ErrInfoKey, "the key is empty")
	}
	c.Name(i, key, "MPI_MAX_INFO_KEY", ErrInfoKey)
}

// InfoValue passes a value.
func (c *Call) InfoValue(i int, value string) {
	if value == "" && !Running.current() {
		c.Fail(ErrInfoValue, "the value is empty")
	}
	c.Name(i, value, "MPI_MAX_INFO_VAL", ErrInfoValue)
}

// PresentKey passes a key that the call's info object must have.
func (c *Call) PresentKey(i int, key string) {
	if c.InfoKey(i, key); c.err != nil {
		return
	}
	if _, found := infoValue(c.on.raw, key); !found {
		c.Fail(ErrInfoNokey, "there is no key %q", key)
	}
}

// KeyIndex passes the index of a key of the call's info object.
func (c *Call) KeyIndex(i, n int) {
	if c.err == nil {
		c.Below(i, n, c.ask(&procInfoNkeys, 1, c.on.raw)[0].int(), ErrArg)
	}
}

// InfoValueRoom passes the length of the longest value.
func (c *Call) InfoValueRoom(i int) {
	if c.err == nil {
		c.Word(i, constant("MPI_MAX_INFO_VAL"))
	}
}

func infoValue(info uintptr, key string) (value string, found bool) {
	if info == kinds[KindInfo].null {
		return "", false
	}
	c := open(&procInfoGet)
	c.arg[0] = info
	c.String(1, key)
	c.InfoValueRoom(2)
	c.OutString(3)
	c.Out(4)
	if found = c.Invoke() && c.GotBool(4); found {
		value = c.GotString(3)
	}
	_ = c.close()
	return value, found
}

// Hints passes an info object to a procedure that refuses the null one, which stands for no hints.
func (c *Call) Hints(i int, info Handle) {
	if c.HandleOrNull(i, KindInfo, info); info.obj == nil {
		c.copyInfo(i)
	}
}

// copyInfo replaces argument i, an info object or null, by a copy that lasts for the call.
func (c *Call) copyInfo(i int) {
	var made [5]cell
	if c.arg[i] == kinds[KindInfo].null {
		made = c.ask(&procInfoCreate, 1)
	} else {
		made = c.ask(&procInfoDup, 1, c.arg[i])
	}
	if c.err != nil {
		return
	}
	info := KindInfo.trim(uintptr(made[0]))
	c.arg[i] = info
	c.later(func() { _ = askByRef(&procInfoFree, info) })
}

// amendInfo is copyInfo with one more entry.
func (c *Call) amendInfo(i int, key, value string) {
	if c.copyInfo(i); c.err != nil {
		return
	}
	set := open(&procInfoSet)
	set.arg[0] = c.arg[i]
	set.String(1, key)
	set.String(2, value)
	set.Invoke()
	c.failWith(set.close())
}
