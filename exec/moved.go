package exec

import (
	"context"
	"errors"
	"io/fs"
	"os"
)

// errMoved ends a launch whose project is no longer where its settings were read.
var errMoved = errors.New("moved")

// stopIfMoved ends the launch once the project's folder has been moved, replaced or
// removed. The settings at its old path lack the project's denials. They are published
// at once but count only when they have settled, so the command never gets to use them.
func (l *launch) stopIfMoved(ctx context.Context, end context.CancelCauseFunc, project fs.FileInfo) {
	for seen := l.began; project != nil; {
		select {
		case <-ctx.Done():
			return
		case <-seen.replaced:
		}
		seen = l.settings.current()
		if now, err := os.Stat(l.options.Settings.Dir); !errors.Is(err, fs.ErrPermission) && (err != nil || !os.SameFile(project, now)) {
			end(errMoved)
		}
	}
}
