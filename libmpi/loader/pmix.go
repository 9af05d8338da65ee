package loader

/*
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

// The layouts and numbers are those of the PMIx standard's ABI.
typedef struct { char nspace[256]; uint32_t rank; } pmix_proc;
typedef struct { uint16_t type; union { bool flag; uint32_t number; uint64_t largest[3]; } data; } pmix_value;
typedef struct { char key[512]; uint32_t flags; pmix_value value; } pmix_info;
enum { PMIX_BOOL = 1, PMIX_INT = 6, PMIX_UINT32 = 14, PMIX_GLOBAL = 3 };

static bool pmix_start(uintptr_t init, pmix_proc *self) { return ((int (*)(pmix_proc *, void *, size_t))init)(self, NULL, 0) == 0; }

static void pmix_end(uintptr_t finalize) { ((int (*)(void *, size_t))finalize)(NULL, 0); }

static bool pmix_mark(uintptr_t put, uintptr_t commit, uint32_t number) {
	pmix_value value = {PMIX_UINT32, {.number = number}};
	return ((int (*)(uint8_t, const char *, pmix_value *))put)(PMIX_GLOBAL, "mpigen", &value) == 0 && ((int (*)(void))commit)() == 0;
}

// With patience, in seconds, PMIx fetches the key from another host, and waits in case it comes later.
static bool pmix_mark_of(uintptr_t get, pmix_proc peer, uint32_t patience, uint32_t *number) {
	pmix_info at_once = {"pmix.immediate", 0, {PMIX_BOOL, {true}}}, within = {"pmix.timeout", 0, {PMIX_INT, {.number = patience}}};
	pmix_value *found = NULL;
	int status = ((int (*)(pmix_proc *, const char *, pmix_info *, size_t, pmix_value **))get)(&peer, "mpigen", patience ? &within : &at_once, 1, &found);
	if (status == 0) *number = found->data.number;
	free(found);
	return status == 0;
}
*/
import "C"

import (
	"math"
	"os"
	"path/filepath"

	"github.com/mpigen/mpigen/libmpi/workaround"
)

// A pmixStore is a second user of the library's own PMIx client, which counts its users.
type pmixStore struct {
	client   object
	self     C.pmix_proc
	patience C.uint32_t
	// name is where the library keeps its own copy of self, if it has to be told.
	name *C.pmix_proc
}

func openPMIx(library string, oneHost bool) store {
	// With an asynchronous exchange, MPI_Init does not wait for the keys.
	if os.Getenv("PMIX_NAMESPACE") == "" || os.Getenv("OMPI_MCA_pmix_base_async_modex") != "" {
		return nil
	}
	client, ok := pmixClient(library)
	p := &pmixStore{client: client}
	if !oneHost {
		p.patience = 5 // which only a job with other ranks spends
	}
	if workaround.PMIxStartedEarly.On() {
		p.name = unsetName()
		ok = ok && p.name != nil
	}
	var self C.pmix_proc
	if !ok || !bool(C.pmix_start(p.function("PMIx_Init"), &self)) {
		return nil
	}
	if p.self = self; p.name != nil {
		*p.name = self
		*lastOf(p.name) = 1 // which PMIx_Init would clear
	}
	return p
}

// unsetName finds Open MPI's name for this process, which follows one word, by its first value.
func unsetName() *C.pmix_proc {
	const invalidRank = math.MaxUint32 - 3
	if info := process.symbol("opal_process_info"); info != 0 {
		if name := at[C.pmix_proc](info + 8); *name == (C.pmix_proc{rank: invalidRank}) {
			return name
		}
	}
	return nil
}

func lastOf(name *C.pmix_proc) *C.char { return &name.nspace[len(name.nspace)-1] }

// pmixClient finds the copy of PMIx that the library will use. Before Open MPI 5 a plug-in links it.
func pmixClient(library string) (object, bool) {
	if has("PMIx_Init") {
		return process, true
	}
	for _, folder := range []string{"openmpi", "openmpi/lib/openmpi*"} {
		plugins, _ := filepath.Glob(filepath.Join(filepath.Dir(library), folder, "mca_pmix_*[0-9]x.so"))
		if len(plugins) == 1 {
			plugin, err := open(plugins[0], private)
			return plugin, err == nil && plugin.symbol("PMIx_Init") != 0
		}
	}
	return 0, false
}

func (p *pmixStore) function(name string) C.uintptr_t { return C.uintptr_t(p.client.symbol(name)) }

func (p *pmixStore) mark(value uint32) bool {
	return bool(C.pmix_mark(p.function("PMIx_Put"), p.function("PMIx_Commit"), C.uint32_t(value)))
}

func (p *pmixStore) markOf(rank int) (uint32, bool) {
	peer := p.self
	peer.rank = C.uint32_t(rank)
	var value C.uint32_t
	found := C.pmix_mark_of(p.function("PMIx_Get"), peer, p.patience, &value)
	return uint32(value), bool(found)
}

// close leaves our use of the client to a library that did not start it, since that will end it all the same.
func (p *pmixStore) close() {
	if p.name != nil && *lastOf(p.name) != 0 {
		*lastOf(p.name) = 0
		return
	}
	C.pmix_end(p.function("PMIx_Finalize"))
}
