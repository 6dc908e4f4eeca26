package manifest_test

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/manifest"
	opswitch "opsemu.example/opsemu/switch"
	"opsemu.example/opsemu/traffic"
)

func ExampleEmit() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	result, err := opsemu.Run(ctx, opsemu.Design{
		Switch: opswitch.Config{Inputs: 4}, Traffic: traffic.Config{Load: 0.5}, Run: opsemu.RunConfig{Packets: 10_000},
	})
	check(err)
	public, private, err := ed25519.GenerateKey(nil)
	check(err)
	folder, err := os.MkdirTemp("", "review")
	check(err)
	defer os.RemoveAll(folder)

	m, err := manifest.Emit(ctx, manifest.Spec{Result: result, Folder: folder, Key: private})
	check(err)
	path := filepath.Join(folder, "manifest.json")
	check(os.WriteFile(path, m.Bytes(), 0o666))

	report, err := manifest.Verify(ctx, path, manifest.Options{Key: public, Replay: true})
	check(err)
	for _, c := range report.Checks {
		fmt.Printf("%s: %s\n", c.Name, c.Detail)
	}
	// Output:
	// digest: it matches the content
	// signature: trusted: it was made with the given key
	// inputs: the design reads no files
	// figures: a new run by the same version gave the same figures
}
