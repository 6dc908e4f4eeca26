# How much sooner does a permutation end on a fat tree if its packets are sprayed, and not its flows hashed?
# Group: Networks
#
# Each host sends 2 MB to another. Hashed flows that meet on a link share it, and sprayed packets arrive out of order.
# Try: opsemu sweep, for both; each seed hashes the flows anew
name: Spraying against hashing

network: {topology: fat-tree, radix: 4, routing: spray}

link: {length: 1us}

switch:
  buffer: {packets: unlimited}

traffic: {model: flow-list, file: permutation.txt, size: 9000B}

sweep:
  - {key: network.routing, values: [ecmp, spray]}
  - {key: seed, values: [1, 2, 3, 4, 5]}
