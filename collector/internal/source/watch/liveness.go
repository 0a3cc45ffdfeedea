package watch

import (
	"sync"
	"time"
)

// liveness tracks whether one kind's records can be trusted.
type liveness struct {
	staleAfter time.Duration

	mutex       sync.Mutex
	lastContact time.Time
	// failingSince is when a server that answers began to fail this kind.
	failingSince time.Time
	forbidden    bool
	settled      bool
	notInstalled bool
}

type livenessState struct {
	synced, settled, notInstalled bool
	lastContact                   time.Time
}

// confirm notes that the records are complete and the watch is alive.
func (l *liveness) confirm() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.lastContact, l.forbidden, l.settled, l.notInstalled = time.Now(), false, true, false
}

// refuse notes an error that the server itself gave. One kind that keeps
// failing must not hold back the first verdicts on the others for ever.
func (l *liveness) refuse(forbidden, notInstalled bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.failingSince.IsZero() {
		l.failingSince = time.Now()
	}
	l.forbidden, l.notInstalled = l.forbidden || forbidden, notInstalled
	l.settled = l.settled || forbidden || time.Since(l.failingSince) > l.staleAfter
}

func (l *liveness) read() livenessState {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	fresh := !l.lastContact.IsZero() && time.Since(l.lastContact) < l.staleAfter
	return livenessState{synced: fresh && !l.forbidden, settled: l.settled, notInstalled: l.notInstalled && l.lastContact.IsZero(), lastContact: l.lastContact}
}

// silenceLimit is how long a watch may be quiet before it is reopened. At the
// default it is longer than the minute between the server's bookmarks.
func (l *liveness) silenceLimit() time.Duration { return l.staleAfter / 2 }

// answerLimit leaves time for a second try on a new connection before the kind is stale.
func (l *liveness) answerLimit() time.Duration { return l.staleAfter / 5 }

// optionalPause is the longest wait between tries for an optional resource that is out of sync: a minute at the default.
func (l *liveness) optionalPause() time.Duration { return l.staleAfter * 2 / 5 }
