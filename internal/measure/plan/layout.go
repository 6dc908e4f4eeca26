package plan

import (
	"opsemu.example/opsemu/internal/emulate/fabric"
	"opsemu.example/opsemu/internal/emulate/wire"
	"opsemu.example/opsemu/units"
)

// linkNodes gives a switch its links. A network has its own already.
func (p *Plan) linkNodes() {
	s := &p.Setup
	if s.Layout == nil {
		s.Direct = wire.Delays{
			Fibre: units.Time(p.Link.Length), Switching: p.Switch.SwitchingTime, Processing: p.Switch.ProcessingTime,
		}
	}
	s.PerNode, s.Links = s.Direct.Total(), 2*s.Outputs
	if s.Hops > 1 {
		path := fabric.Path{Node: s.Node, Hops: s.Hops, Delays: s.Direct, Stores: p.Node.StoreAndForward}
		for _, source := range s.Sources {
			path.Patterns = append(path.Patterns, source.Pattern)
		}
		s.Layout = path.Layout(s.Fabric, s.Treats)
	}
	if s.Layout != nil {
		s.Links = len(s.Layout.Links) + len(s.Layout.Sites) // A packet with no route is lost at a site.
	}
}
