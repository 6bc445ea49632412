package workspace

import (
	"context"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// mergeBase returns the commit at which HEAD left ref.
func mergeBase(ctx context.Context, root, ref string) (string, error) {
	if ref == "" || strings.HasPrefix(ref, "-") {
		return "", failure.Failf(failure.ErrUsage, "--base %q is not a git revision; name a branch, tag or commit, such as origin/main", ref)
	}
	shallow, err := git(ctx, root, "rev-parse", "--is-shallow-repository")
	if err != nil {
		return "", failure.Failf(failure.ErrUsage, "--base needs git, and has to run inside a repository: %v", err)
	}
	commit, err := git(ctx, root, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	known := err == nil
	if known {
		commit, err = git(ctx, root, "merge-base", "HEAD", strings.TrimSpace(commit))
	}
	switch isShallow := strings.TrimSpace(shallow) == "true"; {
	case err == nil:
		return strings.TrimSpace(commit), nil
	case isShallow:
		return "", failure.Failf(failure.ErrUsage, "--base %s: this shallow clone does not reach back to it; fetch that branch and the history (git fetch --unshallow, or fetch-depth: 0)", ref)
	case known && err.Error() != "": // git says nothing if the histories are only unrelated
		return "", incomplete(ref, "git cannot read the history ("+err.Error()+")")
	case known:
		return "", failure.Failf(failure.ErrUsage, "--base %s shares no history with HEAD; name the branch that this one started from", ref)
	}
	return "", failure.Failf(failure.ErrUsage, "--base %s: git knows no such revision; check the spelling, or get it with git fetch", ref)
}
