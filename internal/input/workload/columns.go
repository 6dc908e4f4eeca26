// Package workload reads the text files that describe traffic and circuits: packet traces, flow
// lists, flow-size distributions, traffic matrices, schedules and departures.
package workload

import (
	"strings"

	"opsemu.example/opsemu/internal/input/table"
)

// maxPorts is the most ports that a switch may have on a side.
const maxPorts = 4096

// The names that headers give to the columns. A unit may follow any of them, as in time_ns.
const (
	timeNames = "time timestamp t ts arrival arrivaltime arrived epoch epochtime unixtime reltime " +
		"frametimeepoch frametimerelative frametime sent sendtime txtime tin timein seconds"
	startNames = "start starttime flowstart begin firstseen datefirstseen"
	gapNames   = "interarrival interarrivaltime iat gap delta deltatime timedelta frametimedelta ipg"
	sizeNames  = "size bytes length len packetsize pktsize packetlength packetlen pktlen framelen framesize " +
		"framelength wirelen origlen iplen flowsize flowbytes messagesize msgsize numbytes nbytes octets " +
		"ibyt inbytes totbytes octetdeltacount"
	packetsNames = "packets pkts ipkt inpkts inpackets npackets numpackets packetcount totpkts packetdeltacount"
	inputNames   = "input src source in from sender ingress inputport inport srcport sourceport ingressport srcid " +
		"srcnode srchost srctor ipsrc srcip sourceip srcaddr srcipaddr sa sourceaddress sourceipv4address ipv4srcaddr"
	outputNames = "output dst destination dest out to receiver egress target outputport outport dstport destport " +
		"destinationport egressport dstid dstnode dsthost dsttor ipdst dstip destinationip dstaddr dstipaddr da " +
		"destinationaddress destinationipv4address ipv4dstaddr"
)

// lesserNames yield to any other name of their column: beside an address, a port is TCP's.
var lesserNames = strings.Fields("frametime iplen in srcport sourceport out dstport destport destinationport")

func column(measure table.Measure, names ...string) table.Column {
	return table.Column{Measure: measure, Names: strings.Fields(strings.Join(names, " ")), Lesser: lesserNames}
}

func optional(c table.Column) table.Column {
	c.Optional = true
	return c
}

var (
	inputColumn  = column(table.Count, inputNames)
	outputColumn = column(table.Count, outputNames)
	sizeColumn   = column(table.Size, sizeNames)
)
