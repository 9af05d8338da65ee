package loader

import (
	"sync"
	"syscall"

	"github.com/mpigen/mpigen/internal/launcher"
	"github.com/mpigen/mpigen/libmpi/abi"
	"github.com/mpigen/mpigen/libmpi/identity"
	"github.com/mpigen/mpigen/libmpi/workaround"
)

// Load finds and loads the library. Later calls return the first one's result.
// The error lists every file that was tried.
func Load() (*Library, error) { return loadOnce() }

var loadOnce = sync.OnceValues(func() (*Library, error) {
	launch := launcher.Started()
	if launch.Inherited {
		// Otherwise MPI_Init would claim the parent's rank, and break the job.
		if err := launcher.LeaveJob(); err != nil {
			return nil, err
		}
	}
	l, err := loadWithWorkarounds(candidates(launch))
	if err == nil && !launch.Inherited {
		shareCores(launch.LocalSize)
		err = l.join(launch)
	}
	if err != nil {
		withdrawDefaults()
		return nil, err
	}
	return l, nil
})

// loadWithWorkarounds decides the rows of the table, some before it loads a library and the rest after.
func loadWithWorkarounds(list []candidate) (l *Library, err error) {
	facts := workaround.Library{Has: has, Loaded: loaded}
	if err := workaround.Resolve(facts, true); err != nil {
		return nil, err
	}
	setDefaults()
	shared := alreadyLoaded() != ""
	var gtlErr error
	KeepSignals(func() {
		if workaround.CrayGTL.On() {
			gtlErr = loadGTL()
		}
		l, err = search(list)
	})
	if err != nil {
		return nil, err
	}
	if gtlErr != nil && l.Vendor == identity.CrayMPICH {
		return nil, gtlErr
	}
	l.shared, facts.Identity, facts.ABI = shared, l.Identity, l.Family
	// Once other code has started MPI the caches cannot be turned off, so there is no choice.
	if workaround.ReleasesUnseen.On() && (shared || !releasesMayExhaustMappings()) {
		facts.ReleasesSeen = exposeReleases()
	}
	if err := workaround.Resolve(facts, false); err != nil {
		return nil, err
	}
	setDefaults()
	return l, nil
}

func has(symbol string) bool { return process.symbol(symbol) != 0 }

func loaded(file string) bool {
	_, err := open(file, ifLoaded)
	return err == nil
}

// join makes this process a rank of the launcher's job.
func (l *Library) join(launch launcher.Launch) error {
	l.launch = launch
	pmi := pmiSocket()
	if pmi != (socket{}) {
		// A child that kept it open would hide this process's death from the launcher.
		syscall.CloseOnExec(pmi.fd)
	}
	if launch.Family == abi.MPICH {
		l.watcher.pmi = pmi
	}
	return l.checkLauncher()
}
