package traffic

import (
	"cmp"
	"fmt"
	"strings"

	"opsemu.example/opsemu/internal/design/keys"
	"opsemu.example/opsemu/internal/fault"
	"opsemu.example/opsemu/units"
)

// Validate checks the section by itself. It opens no file.
func (c Config) Validate() error {
	if err := keys.Check(c, "traffic"); err != nil {
		return err
	}
	c = keys.WithDefaults(c)
	if len(c.Classes) > 0 {
		return c.validateClasses()
	}
	if err := c.validateNeeds(); err != nil {
		return err
	}
	for _, need := range []struct {
		missing         bool
		key, by, sample string
	}{
		{c.HotShare == nil && c.Destinations == Hotspot, "hot_share", "a hotspot", "20%"},
		{c.Matrix == nil && c.MatrixFile == "" && c.Destinations == Matrix, "matrix", "a matrix pattern",
			"[[0, 0.5], [0.3, 0]], or set traffic.matrix_file"},
		{c.Shaper != nil && c.Shaper.Rate == 0, "shaper.rate", "a shaper", "20Gbps"},
		{c.Shaper != nil && c.Shaper.Bucket == 0, "shaper.bucket", "a shaper", "15kB"},
	} {
		if need.missing {
			return fault.Key("traffic."+need.key, "%s needs this key", need.by).
				Advise("add it, such as %s", need.sample)
		}
	}
	if c.Model == FromSource && c.Open == nil {
		return fault.Key("traffic.model", "source is for Go programs that set Config.Open; for a file, write pcap or trace")
	}
	if s := c.Shaper; s != nil && s.Peak != 0 && s.Peak < s.Rate {
		return fault.Key("traffic.shaper.peak", "%v is below traffic.shaper.rate", s.Peak).
			Advise("raise it to %v or more", s.Rate)
	}
	if s := c.Shaper; s != nil && s.Rate.Time(s.Bucket) >= units.MaxTime {
		return fault.Key("traffic.shaper.bucket", "it would take over 100 days to fill; shrink it, "+
			"or raise traffic.shaper.rate")
	}
	if c.End > 0 && c.End <= c.Start {
		return fault.Key("traffic.end", "%v is not after traffic.start (%v), so no packet would play", c.End, c.Start).Advise("raise it")
	}
	return c.validateHosts()
}

// samples are values to suggest for a missing key.
var samples = map[string]string{"load": "0.8", "burst": "8", "holding": "10ms", "message": "150kB",
	"file": "the file's path"}

// validateNeeds refuses a section that lacks a key which its model needs.
func (c Config) validateNeeds() error {
	for key := range strings.FieldsSeq(definitions[c.Model].needs) {
		inMatrix := key == "load" && c.Destinations == Matrix
		if !keys.IsSet(&c, key) && !inMatrix {
			return fault.Key("traffic."+key, "model %s needs this key", c.Model).
				Advise("add it, such as %s", cmp.Or(samples[key], "1"))
		}
	}
	return nil
}

func (c Config) validateHosts() error {
	first := map[string]int{}
	for i, host := range c.Hosts {
		key := fmt.Sprintf("traffic.hosts[%d].prefix", i)
		if !host.Prefix.IsValid() {
			return fault.Key(key, "this is no address prefix").Advise("write one like 10.0.0.0/24")
		}
		prefix := host.Prefix.Masked().String()
		if j, seen := first[prefix]; seen {
			return fault.Key(key, "%s is traffic.hosts[%d] already", prefix, j).Advise("keep one")
		}
		first[prefix] = i
	}
	return nil
}
