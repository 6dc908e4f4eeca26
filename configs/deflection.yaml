# Which loses less on a torus: deflection, or delay lines?
# Group: Networks
#
# Try: opsemu sweep, for all four
name: Deflection against delay lines

network: {topology: torus, nodes: 16, routing: deflection}

link: {length: 100m}

framing: {slot: 128ns, guard: 8ns}

traffic: {model: bernoulli, load: 0.8}

run:
  packets: 1M

sweep:
  - {key: traffic.load, values: [0.4, 0.6, 0.8, 1]}
  - {key: network.routing, values: [ecmp, ecmp, ecmp, deflection]}
  - {key: switch.fdl.lines, values: [0, 1, 2, 0], tie: true}
