package traffic

import (
	"opsemu.example/opsemu/internal/emulate/demand"
	"opsemu.example/opsemu/internal/emulate/part"
	"opsemu.example/opsemu/internal/emulate/wire"
)

func init() {
	packets := part.Source{Replayed: true, Once: true}
	definitions[FromSource] = definition{traits: packets, takes: "load", offer: offerReplay}
	definitions[Trace] = definition{
		traits: packets, takes: "load file start end overhead time_unit hosts_per_port host_rate", needs: "file", offer: offerReplay,
	}
	definitions[Pcap] = definition{
		traits: packets, takes: "load file start end overhead ports_by hosts max_gap mtu decapsulate", needs: "file", offer: offerReplay,
	}
	definitions[FlowList] = definition{
		traits: part.Source{Replayed: true, Once: true, Flows: true},
		takes:  "load size file time_unit hosts_per_port host_rate", needs: "file", offer: offerFlowList,
	}
}

func offerReplay(_ *Config, _ wire.Fabric, o *demand.Offer) error {
	o.Framed = true
	return nil
}

func offerFlowList(_ *Config, f wire.Fabric, o *demand.Offer) error {
	o.Framed = f.Slot > 0
	return nil
}
