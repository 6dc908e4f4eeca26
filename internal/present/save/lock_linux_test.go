package save

import (
	"os"
	"path/filepath"
	"testing"
)

// NFS gives an exclusive lock only to a file that is open for writing.
func TestALockIsOpenForWriting(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.lock")
	release, err := hold(path)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, descriptor := range descriptors {
		if link, err := os.Lstat(descriptor); err == nil && Same(descriptor, path) && link.Mode()&0o200 != 0 {
			return
		}
	}
	t.Error("no descriptor may write to the lock")
}
