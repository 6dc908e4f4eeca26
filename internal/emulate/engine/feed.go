package engine

import (
	"context"
	"io"
	"sort"

	"golang.org/x/sync/errgroup"

	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// A feed is the one reader of a file. It reads ahead on a goroutine of its own.
type feed struct {
	full, empty chan []traffic.Packet
	chunk, left []traffic.Packet
	played      func([]traffic.Packet) // may be nil
	File
	flows bool
	dealt uint32 // flows
}

// start opens the file and begins to read it.
func (f *feed) start(ctx context.Context, group *errgroup.Group, s *Setup, replication int) {
	const chunks, chunkSize = 4, 4096
	f.full = make(chan []traffic.Packet, chunks)
	f.empty = make(chan []traffic.Packet, chunks)
	for range chunks {
		f.empty <- make([]traffic.Packet, chunkSize)
	}
	group.Go(func() error {
		defer close(f.full)
		source, err := f.Open(replication, s.Shift(f.Lead), s.Until)
		if err != nil {
			return err
		}
		if closer, ok := source.(io.Closer); ok {
			defer closer.Close()
		}
		return f.read(ctx, source)
	})
}

func (f *feed) read(ctx context.Context, source traffic.Source) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case chunk := <-f.empty:
			n, err := source.Read(chunk[:cap(chunk)])
			if err != nil && err != io.EOF {
				return err
			}
			if f.played != nil {
				f.played(chunk[:n])
			}
			f.full <- chunk[:n]
			if err == io.EOF {
				return nil
			}
		}
	}
}

// next returns the time of the first packet not yet dealt.
func (f *feed) next() units.Time {
	for len(f.left) == 0 {
		if f.chunk != nil {
			f.empty <- f.chunk
		}
		f.chunk = <-f.full
		if f.chunk == nil {
			return wire.Never
		}
		f.left = f.chunk
	}
	return f.left[0].Time
}

// take returns the next packets from before end, at most limit of them. They hold until the next call.
func (f *feed) take(end units.Time, limit int) []traffic.Packet {
	n := sort.Search(min(len(f.left), limit), func(i int) bool { return f.left[i].Time >= end })
	packets := f.left[:n]
	f.left = f.left[n:]
	return packets
}
