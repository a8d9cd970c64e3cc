package record

import (
	"os"
	"runtime"
)

// oneCore keeps the process to one core until restore, and to two while sealing is true. Relaying is
// many small steps, and handing them between cores costs more than doing them on one.
// Sealing is one long step, which must not hold them up. A GOMAXPROCS that the user has set stands.
func oneCore() (sealing func(bool), restore func()) {
	if os.Getenv("GOMAXPROCS") != "" {
		return nil, func() {}
	}
	runtime.GOMAXPROCS(1)
	return func(begins bool) {
		if begins {
			runtime.GOMAXPROCS(2)
		} else {
			runtime.GOMAXPROCS(1)
		}
	}, runtime.SetDefaultGOMAXPROCS
}
