package sweep

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/internal/fault"
)

// An input is a file that a design reads, as the sweep first found it.
type input struct {
	path   string
	info   fs.FileInfo
	digest string
}

func readInput(ctx context.Context, path string) (in input, err error) {
	in.path = path
	in.info, err = os.Stat(path)
	if err != nil {
		return in, err
	}
	if !in.info.Mode().IsRegular() {
		return in, fault.Input("%s is a folder or a pipe, which a sweep cannot read for each point", path).Advise("name an ordinary file")
	}
	file, err := os.Open(path)
	if err != nil {
		return in, err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	in.digest = hex.EncodeToString(sum.Sum(nil))
	return in, err
}

// unchanged returns an error if the file is no longer what its digest says.
func (in input) unchanged() error {
	now, err := os.Stat(in.path)
	if err != nil || now.Size() != in.info.Size() || !now.ModTime().Equal(in.info.ModTime()) ||
		!os.SameFile(now, in.info) {
		return fmt.Errorf("%s changed during the sweep; run the command again", in.path)
	}
	return nil
}

// program identifies the code that gives the results. Different builds share a version unless it
// names an unedited commit, so the others go by their bytes too.
var program = sync.OnceValues(func() (string, error) {
	version := opsemu.Version()
	if strings.Contains(version, "+") && !strings.HasSuffix(version, ".modified") {
		return version, nil
	}
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	self, err := readInput(context.Background(), path)
	return version + " " + self.digest, err
})
