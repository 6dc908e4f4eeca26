switch: {inputs: 108, wavelengths: 6, rate: 10Gbps, circuit: {schedule: opera, routing: two-hop, short_flows: {}}}
framing: {slot: 100us, guard: 10us}
link: {length: 500ns}
traffic: {model: flows, file: flow-sizes.txt, load: 0.05}
run: {packets: 2M, replications: 2}
