package watch

import (
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func errorReason(err error) string {
	var status apierrors.APIStatus
	switch {
	case apierrors.IsForbidden(err):
		return ReasonForbidden
	case apierrors.IsResourceExpired(err), apierrors.IsGone(err), apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge):
		return ReasonExpired
	case apierrors.IsTooManyRequests(err):
		return ReasonThrottled
	case errors.As(err, &status):
		return ReasonServerError
	}
	return ReasonUnreachable
}

// report counts a failure, logs it unless it repeats the last one, and decides whether the watch can resume.
func (f *follower) report(err error) {
	reason := errorReason(err)
	f.sink.CountError(f.client.kind, reason)
	if reason == ReasonUnreachable {
		f.client.dialer.CloseAll()
	} else {
		f.health.refuse(reason == ReasonForbidden)
	}
	if reason == ReasonExpired {
		f.version = ""
		f.logger.Debug("The watch expired; listing again")
		return
	}
	if reason == f.failure {
		return
	}
	f.failure = reason
	if reason == ReasonForbidden {
		f.logger.Warn("Missing permission: the verdicts that need it are withheld until it is granted",
			"grant", "list and watch on "+Permission(f.client.kind), "err", err)
	} else {
		f.logger.Warn("Cannot list or watch; retrying", "reason", reason, "err", err)
	}
}

func (f *follower) recovered() {
	if f.failure != "" {
		f.logger.Info("Watching again")
	}
	f.failure, f.pause = "", 0
}
