package engine_test

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"opsemu.example/opsemu/internal/designtest"
	"opsemu.example/opsemu/internal/emulate/engine"
	"opsemu.example/opsemu/internal/emulate/random"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// A tappedStream tells a test of each window that its source fills.
type tappedStream struct {
	wire.Stream
	filling func(end units.Time)
}

func (s tappedStream) Fill(batch []wire.Packet, end units.Time, limit int) []wire.Packet {
	s.filling(end)
	return s.Stream.Fill(batch, end, limit)
}

// tapped returns the setup of one replication on four ports, whose sources call filling.
func tapped(t *testing.T, filling func(input int, end units.Time), changes ...string) *engine.Setup {
	d := designtest.Load(t, "switch: {inputs: 4}\ntraffic: {load: 0.5}\nrun: {packets: 200k, replications: 1, warmup: 0}", changes...)
	p, err := planOf(t.Context(), d)
	if err != nil {
		t.Fatal(err)
	}
	offer := *p.Setup.Sources[0].Offer
	source := offer.Stream
	offer.Stream = func(ch wire.Channel) wire.Stream {
		return tappedStream{source(ch), func(end units.Time) { filling(ch.Input, end) }}
	}
	p.Setup.Sources[0].Offer = &offer
	return &p.Setup
}

func goroutine() string {
	stack := make([]byte, 64)
	name, _, _ := bytes.Cut(stack[:runtime.Stack(stack, false)], []byte("["))
	return string(name)
}

func TestEachPortHasItsOwnGoroutine(t *testing.T) {
	var lock sync.Mutex
	owners := map[string][]int{}
	s := tapped(t, func(input int, _ units.Time) {
		lock.Lock()
		defer lock.Unlock()
		if name := goroutine(); !slices.Contains(owners[name], input) {
			owners[name] = append(owners[name], input)
		}
	})
	if err := engine.New(s, engine.Observer{}).Add(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	for _, inputs := range owners {
		if len(owners) != 4 || len(inputs) != 1 {
			t.Fatalf("the goroutines filled the inputs %v, want one each of four", owners)
		}
	}
}

func TestAnIdlePortIsNotWoken(t *testing.T) {
	var woken [4]atomic.Int64
	s := tapped(t, func(input int, _ units.Time) { woken[input].Add(1) },
		"traffic={destinations: matrix, matrix: [[0,0.5,0,0],[0,0,0,0],[0,0,0,0.5],[0,0,0,0]]}")
	if err := engine.New(s, engine.Observer{}).Add(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	if woken[0].Load() == 0 || woken[1].Load() > 0 {
		t.Errorf("a busy port was woken %d times, and an idle one %d", woken[0].Load(), woken[1].Load())
	}
}

// A waitingNode lets every other goroutine go as far as it can before it takes its first packets.
type waitingNode struct {
	wire.Node
	first func(end units.Time)
}

func (n *waitingNode) Advance(arrivals []wire.Packet, end units.Time) error {
	if n.first != nil {
		synctest.Wait()
		n.first(end)
		n.first = nil
	}
	return n.Node.Advance(arrivals, end)
}

func TestPortsFillTheNextWindowWhileTheNodePlays(t *testing.T) {
	var filled atomic.Int64
	var playing, ahead units.Time
	s := tapped(t, func(_ int, end units.Time) { filled.Store(int64(end)) })
	build := s.Node.New
	s.Node.New = func(stream random.Stream, out *wire.Outbox) wire.Node {
		return &waitingNode{build(stream, out), func(end units.Time) { playing, ahead = end, units.Time(filled.Load()) }}
	}
	synctest.Test(t, func(t *testing.T) {
		if err := engine.New(s, engine.Observer{}).Add(t.Context(), 1); err != nil {
			t.Fatal(err)
		}
	})
	if ahead <= playing {
		t.Errorf("while the node played up to %v, the ports filled only up to %v", playing, ahead)
	}
}

// The bubble fails the test if a goroutine is left in it.
func TestAPortThatFailsEndsTheRun(t *testing.T) {
	s := tapped(t, func(input int, end units.Time) {
		if input == 2 && end > 5*units.Millisecond {
			panic(errors.New("the source broke"))
		}
	})
	synctest.Test(t, func(t *testing.T) {
		err := engine.New(s, engine.Observer{}).Add(t.Context(), 1)
		if err == nil || !strings.Contains(err.Error(), "input 2 failed: the source broke") {
			t.Errorf("got %v, want the port's error", err)
		}
	})
}
