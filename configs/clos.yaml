# How much more does a Clos or a Benes fabric lose than one crossbar, and how many delay lines mend it?
# Group: Networks
#
# Each joins 16 hosts. The crossbar is a leaf-spine of one leaf, whose spine stays idle.
# Try: opsemu sweep, for all three; or --out clos, for the loss of each tier
name: Clos against Benes against one crossbar

network: {topology: clos, leaves: 4, spines: 4, hosts: 4}

link: {length: 128ns}

switch:
  fdl: {lines: 2}           # at each output of each switch

framing: {slot: 128ns, guard: 8ns}

traffic: {model: bernoulli, load: 0.5}

run:
  packets: 1M

sweep:
  - {key: switch.fdl.lines, values: [0, 1, 2, 3, 4]}
  - {key: network.topology, values: [clos, benes, leaf-spine]}
  - {key: network.hosts, values: [4, 16, 16], tie: true}
  - {key: network.leaves, values: [4, "null", 1], tie: true}
  - {key: network.spines, values: [4, "null", 1], tie: true}
