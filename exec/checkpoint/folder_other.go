//go:build !linux && !darwin

package checkpoint

import (
	"errors"
	"os"
)

// No sandbox starts here, so there are no checkpoints.
type folderHandle int

func openRoot(string) (folderHandle, error)               { return 0, errors.ErrUnsupported }
func (folderHandle) folder(string) (folderHandle, error)  { return 0, errors.ErrUnsupported }
func (folderHandle) close()                               {}
func (folderHandle) names() ([]string, error)             { return nil, errors.ErrUnsupported }
func (folderHandle) stat(string) (stamp, error)           { return stamp{}, errors.ErrUnsupported }
func (folderHandle) open(string) (*os.File, stamp, error) { return nil, stamp{}, errors.ErrUnsupported }
func (folderHandle) readLink(string) (string, error)      { return "", errors.ErrUnsupported }
func (folderHandle) create(string) (*os.File, error)      { return nil, errors.ErrUnsupported }
func (folderHandle) makeLink(string, string) error        { return errors.ErrUnsupported }
func (folderHandle) makeFolder(string, uint32) error      { return errors.ErrUnsupported }
func (folderHandle) setOwner(string, stamp) error         { return errors.ErrUnsupported }
func (folderHandle) setTime(string, int64) error          { return errors.ErrUnsupported }
func (folderHandle) setMode(string, stamp, uint32) error  { return errors.ErrUnsupported }
func (folderHandle) rename(string, string) error          { return errors.ErrUnsupported }
func (folderHandle) remove(string, kind) error            { return errors.ErrUnsupported }
func setMode(*os.File, uint32) error                      { return errors.ErrUnsupported }
func rename(from, to string) error                        { return os.Rename(from, to) }
func diskSpace(string) (free, total int64)                { return 0, 0 }
func isDiskFull(error) bool                               { return false }
