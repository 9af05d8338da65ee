package loader

// #include <elf.h>
import "C"

import (
	"os"
	"syscall"
	"unsafe"
)

// replaceImport makes the shared object that holds address, if any, call function in place of the named one.
func replaceImport(address uintptr, name string, function uintptr) {
	base, dynamic := dynamicSection(address)
	type entry struct{ tag, value uintptr }
	entries := map[uintptr]uintptr{}
	for ; dynamic != 0 && at[entry](dynamic).tag != C.DT_NULL; dynamic += unsafe.Sizeof(entry{}) {
		entries[at[entry](dynamic).tag] = at[entry](dynamic).value
	}
	// glibc has turned the offsets into addresses, and musl has not.
	locate := func(tag uintptr) uintptr {
		if entries[tag] < base {
			return base + entries[tag]
		}
		return entries[tag]
	}
	for table, size := range map[uintptr]uintptr{C.DT_RELA: C.DT_RELASZ, C.DT_JMPREL: C.DT_PLTRELSZ} {
		for _, r := range unsafe.Slice(at[C.Elf64_Rela](locate(table)), entries[size]/C.sizeof_Elf64_Rela) {
			symbol := at[C.Elf64_Sym](locate(C.DT_SYMTAB) + uintptr(r.r_info>>32)*C.sizeof_Elf64_Sym)
			if symbol.st_name != 0 && C.GoString(at[C.char](locate(C.DT_STRTAB)+uintptr(symbol.st_name))) == name {
				overwrite(base+uintptr(r.r_offset), function)
			}
		}
	}
}

// overwrite changes a word that the dynamic loader may have made read-only.
func overwrite(address, value uintptr) {
	size := uintptr(os.Getpagesize())
	if syscall.Mprotect(unsafe.Slice(at[byte](address&-size), size), syscall.PROT_READ|syscall.PROT_WRITE) == nil {
		*at[uintptr](address) = value
	}
}
