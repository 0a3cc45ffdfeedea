package watch

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/workloadexporter/workload_exporter/collector/internal/source/wire"
)

// Values of the reason label on the error counter.
const (
	ReasonForbidden   = "Forbidden"
	ReasonExpired     = "Expired"
	ReasonThrottled   = "Throttled"
	ReasonServerError = "ServerError"
	ReasonUnreachable = "Unreachable"
)

func errorReason(err error) string {
	var status apierrors.APIStatus
	switch {
	case apierrors.IsForbidden(err):
		return ReasonForbidden
	case errors.Is(err, errRestored), apierrors.IsResourceExpired(err), apierrors.IsGone(err), apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge):
		return ReasonExpired
	case apierrors.IsTooManyRequests(err):
		return ReasonThrottled
	case errors.As(err, &status), errors.Is(err, wire.ErrNotKubernetes):
		return ReasonServerError
	}
	return ReasonUnreachable
}

// streak is a run of failures.
type streak struct {
	mutex sync.Mutex
	// logged is the fault that was logged last, so that a lasting fault is one line.
	logged string
	pause  time.Duration
}

// failed counts and logs a failure, and returns how long to wait before the next try.
func (f *follower) failed(err error) time.Duration {
	reason := errorReason(err)
	// An optional resource may well be forbidden or not installed.
	declined := f.kind.Optional() && (reason == ReasonForbidden || apierrors.IsNotFound(err))
	if !declined {
		f.countError(f.kind, reason)
	}
	if reason == ReasonUnreachable {
		f.dialer.CloseAll()
	} else {
		f.health.refuse(declined || reason == ReasonForbidden, errors.Is(err, errNotInstalled))
	}
	if f.sampledVersion = ""; reason == ReasonExpired {
		f.version = ""
	}
	f.streak.mutex.Lock()
	defer f.streak.mutex.Unlock()
	f.log(reason, err)

	const shortestPause, longestRetryAfter = 250 * time.Millisecond, 60
	longestPause := min(f.health.answerLimit(), 10*time.Second)
	if f.kind.Optional() && !f.health.read().synced {
		longestPause = f.health.optionalPause()
	}
	if f.streak.pause = min(max(2*f.streak.pause, shortestPause), longestPause); declined {
		f.streak.pause = longestPause
	}
	retryAfter, _ := apierrors.SuggestsClientDelay(err)
	return max(wait.Jitter(f.streak.pause, 0.5), time.Duration(min(retryAfter, longestRetryAfter))*time.Second)
}

func (f *follower) log(reason string, err error) {
	message, details := "Cannot list or watch; retrying", []any{"reason", reason}
	level, grant := slog.LevelWarn, []any{"grant", "list and watch on " + f.permission()}
	switch {
	case errors.Is(err, errRestored):
		f.logger.Warn("The server's resource version has gone back, as it does when etcd is restored; listing again")
		return
	case reason == ReasonExpired:
		f.logger.Debug("The watch expired; listing again")
		return
	case errors.Is(err, errWithheld):
		message = "Cannot follow changes; retrying"
	case reason == ReasonForbidden && f.kind.Optional():
		message, details = "Going on without an optional resource, which is forbidden", grant
	case reason == ReasonForbidden:
		message, details = "Missing permission: the verdicts that need it are withheld until it is granted", grant
	case f.kind.Optional() && apierrors.IsNotFound(err):
		message, details = "Going on without an optional resource until it is installed", nil
		if errors.Is(err, errNotInstalled) {
			level = slog.LevelInfo
		}
	}
	if f.secondary {
		level = slog.LevelDebug
	}
	if f.streak.logged != message+reason {
		f.streak.logged = message + reason
		f.logger.Log(context.Background(), level, message, append(details, "err", err)...)
	}
}

func (f *follower) recovered() {
	f.streak.mutex.Lock()
	defer f.streak.mutex.Unlock()
	if f.streak.logged != "" && !f.secondary {
		f.logger.Info("Watching again")
	}
	f.streak.logged, f.streak.pause = "", 0
}
