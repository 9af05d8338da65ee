package loader

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// A socket is an open descriptor, told from a later one of the same number.
type socket struct {
	fd    int
	inode uint64
}

// pmiSocket returns the connection to a PMI launcher, or zero if there is none.
func pmiSocket() socket {
	var stat syscall.Stat_t
	fd, err := strconv.Atoi(os.Getenv("PMI_FD"))
	if err != nil || syscall.Fstat(fd, &stat) != nil {
		return socket{}
	}
	return socket{fd, stat.Ino}
}

// A pmiStore speaks version 1 of PMI, over the library's own connection while the library is idle.
type pmiStore struct {
	socket
	name string
}

func openPMI(s socket) store {
	if s == (socket{}) || s != pmiSocket() {
		return nil
	}
	p := &pmiStore{socket: s}
	p.ask("cmd=init pmi_version=1 pmi_subversion=1") // at the first, the launcher drops what was put
	if p.name = p.ask("cmd=get_my_kvsname")["kvsname"]; p.name == "" {
		return nil
	}
	return p
}

func (p *pmiStore) mark(value uint32) bool {
	return p.ask("cmd=put kvsname=%s key=mpigen-%s value=%d", p.name, os.Getenv("PMI_RANK"), value)["rc"] == "0"
}

func (p *pmiStore) markOf(rank int) (uint32, bool) {
	value, err := strconv.ParseUint(p.ask("cmd=get kvsname=%s key=mpigen-%d", p.name, rank)["value"], 10, 32)
	return uint32(value), err == nil
}

func (p *pmiStore) close() {}

// ask sends a command, and returns the fields of the line that answers it.
func (p *pmiStore) ask(format string, args ...any) map[string]string {
	if _, err := syscall.Write(p.fd, fmt.Appendf(nil, format+"\n", args...)); err != nil {
		return nil
	}
	var line string
	for part := make([]byte, 1024); !strings.HasSuffix(line, "\n"); {
		switch n, err := syscall.Read(p.fd, part); {
		case n > 0:
			line += string(part[:n])
		case err != syscall.EINTR:
			return nil
		}
	}
	fields := map[string]string{}
	for field := range strings.FieldsSeq(line) {
		name, value, _ := strings.Cut(field, "=")
		fields[name] = value
	}
	return fields
}
