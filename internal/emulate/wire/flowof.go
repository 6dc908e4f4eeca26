package wire

// FlowOf returns a number that is the same for all packets of p's flow, or false if p is in none. A slot
// goes by the last packet that it carries. A captured packet has its conversation for a Tag.
func (s *InputState) FlowOf(p *Packet, captured bool) (flow uint64, ok bool) {
	if p.Marks&Framed != 0 {
		p = &s.reassembly.Reader.At(s.segments.Reader.At(p.Tag).packet).Packet
	}
	if p.Marks&InFlow != 0 {
		return uint64(s.Flows.Reader.At(p.Tag).ID), true
	}
	return uint64(p.Tag), captured && p.Tag != 0
}
