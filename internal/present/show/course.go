package show

import (
	"fmt"
	"net/netip"
	"strconv"

	"opsemu.example/opsemu"
	"opsemu.example/opsemu/units"
)

// When gives a time of a series in seconds, as Wireshark would, with the digits that set its stretch apart.
func When(s opsemu.Stretch) string {
	if s.From < 1e-3 && s.From >= 0 {
		return s.From.String()
	}
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.6f", float64(s.From)), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64) + " s"
}

// Lasting gives the length of a stretch, without the noise of its two ends' rounding.
func Lasting(s opsemu.Stretch) units.Seconds { return (s.To - s.From).Time().Seconds() }

// WorstMoment says what happened in the worst moment of a result that has one.
func WorstMoment(r *opsemu.Result) string {
	m := r.WorstMoments[0]
	meeting := fmt.Sprintf("%s met at output %d", Plural(m.Inputs, "input"), m.Output)
	if m.Inputs == 1 || r.Nodes != nil { // In a network they may have been lost anywhere on the way.
		meeting = fmt.Sprintf("%s sent to output %d", Plural(m.Inputs, "input"), m.Output)
	}
	text := fmt.Sprintf("at %s, %s, and lost %s", When(m.Stretch), meeting, Plural(m.Dropped, "packet"))
	if length := Lasting(m.Stretch); length > 0 {
		text += " in " + length.String()
	}
	return text + " (" + m.Reason + ")"
}

// Conversation names one: UDP 10.0.0.1:1000 to 10.0.0.3:53.
func Conversation(c opsemu.Conversation) string {
	switch {
	case !c.Source.IsValid():
		return "frames without an IP header"
	case c.SourcePort == 0 && c.DestinationPort == 0:
		return fmt.Sprintf("%s %v to %v", c.Protocol, c.Source, c.Destination)
	}
	return fmt.Sprintf("%s %v to %v", c.Protocol,
		netip.AddrPortFrom(c.Source, c.SourcePort), netip.AddrPortFrom(c.Destination, c.DestinationPort))
}

// Lost gives the count of a conversation's lost packets, and says if that is only a bound.
func Lost(c opsemu.Conversation) string {
	if c.Approximate {
		return "at least " + Count(c.Dropped)
	}
	return Count(c.Dropped)
}

// inFirstReplication qualifies a figure of a run's course, if the run had other replications.
func inFirstReplication(r *opsemu.Result) string {
	if r.Window.Replications > 1 {
		return ", in the first replication"
	}
	return ""
}

// courseFacts names the worst moments and the conversation that lost most.
func courseFacts(r *opsemu.Result) (text string) {
	if len(r.WorstMoments) > 0 {
		text = Wrap("worst moment: ", WorstMoment(r)+inFirstReplication(r)+".")
		if filter := r.WorstMoments[0].Filter; filter != "" { // on one line, to be copied
			text += "in Wireshark: " + Text(filter) + "\n"
		}
	}
	if len(r.WorstMoments) > 1 {
		var next []string
		for _, m := range r.WorstMoments[1:min(len(r.WorstMoments), 3)] {
			next = append(next, fmt.Sprintf("%s lost at output %d at %s", Count(m.Dropped), m.Output, When(m.Stretch)))
		}
		text += Wrap("next worst: ", List(next)+".")
	}
	if len(r.Conversations) > 0 {
		c := r.Conversations[0]
		text += Wrap("lost most: ", fmt.Sprintf("%s, %s of %s.", Conversation(c), Lost(c), Plural(c.Offered, "packet")))
	}
	return text
}
