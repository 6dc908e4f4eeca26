package inspect

import (
	"context"
	"errors"
	"io"
	"net/netip"

	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/internal/input/capture"
	"opsemu.example/opsemu/pcap"
	"opsemu.example/opsemu/traffic"
	"opsemu.example/opsemu/units"
)

// defaultMaxGap is that of traffic.max_gap.
const defaultMaxGap = 10 * units.Second

// A host is an IP address or, in a frame without one, a link address.
type host struct {
	ip   netip.Addr
	link capture.LinkAddress
}

func (h host) String() string {
	switch {
	case h.ip.IsValid():
		return h.ip.String()
	case h.link != 0:
		return h.link.String()
	}
	return "no address"
}

// records counts a capture as it was written.
type records struct {
	sizes                  sizeMix
	senders, receivers     talkers[host]
	ip, timed, outOfOrder  int64
	earliest, latest, last capture.Stamp
}

func (c *records) add(r *capture.Record) {
	c.sizes.add(r.Length)
	from, to := host{link: r.LinkSource}, host{link: r.LinkDestination}
	if r.IP {
		c.ip++
		from, to = host{ip: r.Source.Addr()}, host{ip: r.Destination.Addr()}
	}
	c.senders.add(from, float64(r.Length))
	c.receivers.add(to, float64(r.Length))
	if !r.Timed {
		return
	}
	if c.timed++; c.timed > 1 && r.Time.Before(c.last) {
		c.outOfOrder++
	}
	if c.timed == 1 || r.Time.Before(c.earliest) {
		c.earliest = r.Time
	}
	if c.timed == 1 || c.latest.Before(r.Time) {
		c.latest = r.Time
	}
	c.last = r.Time
}

func (s *Summary) readCapture(ctx context.Context) error {
	file, err := capture.Open(s.File)
	if err != nil {
		return err
	}
	defer file.Close()
	c := records{sizes: newSizeMix(packetClasses)}
	var record capture.Record
	for err = file.Next(&record); err == nil; err = file.Next(&record) {
		if err := interrupted(ctx, c.sizes.count); err != nil {
			return err
		}
		c.add(&record)
	}
	if err != io.EOF {
		return err
	}
	s.setSizes(c.sizes)
	s.Packets, s.IPPackets, s.OutOfOrder = new(c.sizes.count), new(c.ip), new(c.outOfOrder)
	s.Truncated, s.LinkTypes = new(file.Truncated()), []string{}
	for _, link := range file.LinkTypes() {
		s.LinkTypes = append(s.LinkTypes, link.String())
	}
	if c.timed > 0 {
		s.Duration = new(c.latest.Since(c.earliest))
	}
	if c.sizes.count == 0 {
		s.Warnings = append(s.Warnings, s.File+" has no packets to replay; check the capture's interface and filter")
		return nil
	}
	s.TopTalkers, s.TopReceivers = c.senders.top(host.String), c.receivers.top(host.String)
	return s.replayCapture(ctx)
}

// replayCapture plays the file as a run would, so that its rates and warnings are a run's.
func (s *Summary) replayCapture(ctx context.Context) error {
	source, err := pcap.Open(s.File, pcap.Options{Inputs: 1, Outputs: 1, MaxGap: defaultMaxGap})
	if err != nil {
		return err
	}
	defer source.Close()
	s.Traffic = &traffic.Config{Model: traffic.Pcap, File: s.absolute}
	bursts := newBursts()
	err = play(ctx, source, bursts.add)
	if errors.Is(err, fault.ErrInput) { // its records are sound, but it is too long to play
		s.Warnings = append(s.Warnings, err.Error())
		return nil
	}
	s.setRates(bursts, source.Tick())
	s.Warnings = append(s.Warnings, source.Warnings().Texts()...)
	return err
}
