package save

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/gofrs/flock"
)

const lockSuffix = ".lock"

var errHeld = errors.New("another process holds the lock")

// hold locks a file that exists only until release is called. The system frees the lock of a process
// that is killed. If the disk has no locks, hold returns that error and a release that does nothing.
func hold(path string) (release func(), err error) {
	for {
		lock, err := take(path)
		if err != nil {
			return func() {}, err
		}
		// The last holder may have removed the file after it was opened here. That lock would guard nothing.
		opened, _ := lock.Stat()
		if named, _ := os.Stat(path); os.SameFile(opened, named) {
			return sync.OnceFunc(func() { giveUp(lock) }), nil
		}
		lock.Unlock()
	}
}

// take opens a file for writing, which an exclusive lock needs on NFS, and locks it.
func take(path string) (*flock.Flock, error) {
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if _, absent := os.Lstat(path); errors.Is(err, fs.ErrPermission) && absent == nil {
		// It is another user's. A local disk can lock it read-only. NFS cannot, and it must then count as held.
		lock = flock.New(path)
		locked, _ = lock.TryLock()
		err = nil
	}
	switch {
	case errors.Is(err, syscall.ENOLCK), errors.Is(err, errors.ErrUnsupported): // so nobody holds it
		os.Remove(path)
		return nil, err
	case err != nil:
		return nil, err
	case !locked:
		return nil, errHeld
	}
	return lock, nil
}

// giveUp removes a lock's file while it is held, so that nobody locks a file that is about to go.
// Windows removes no open file. There it goes afterwards, unless the next holder has it open.
func giveUp(lock *flock.Flock) {
	stillThere := os.Remove(lock.Path()) != nil
	lock.Unlock()
	if stillThere {
		os.Remove(lock.Path())
	}
}

// Claim makes a folder, and keeps other claims out of it until release is called. A folder that it
// made is removed again if it is still empty then. On a disk without locks every claim succeeds.
func Claim(folder string) (release func(), err error) {
	_, absent := os.Lstat(folder)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, Failure(folder, err)
	}
	unlock, err := hold(filepath.Join(folder, ".opsemu"+lockSuffix))
	if errors.Is(err, errHeld) {
		return nil, fmt.Errorf("another opsemu is writing to %s; wait until it ends, or choose another --out", folder)
	}
	RemoveStaleDrafts(folder)
	return func() {
		unlock()
		if absent != nil {
			os.Remove(folder)
		}
	}, nil
}

// RemoveStaleDrafts removes the drafts that killed processes left in a folder. A draft that is
// still being written is told by its lock.
func RemoveStaleDrafts(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), draftPrefix) {
			continue
		}
		draft := filepath.Join(folder, strings.TrimSuffix(entry.Name(), lockSuffix))
		if release, err := hold(draft + lockSuffix); err == nil {
			os.Remove(draft)
			release()
		}
	}
}
