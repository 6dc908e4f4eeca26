# How much can input queues carry?
# Group: Published results
#
# Karol, Hluchyj and Morgan, IEEE Trans. Commun. 35(12), 1987: 0.75 with two ports, 0.618 with eight, and 0.586 in the limit.
# Try: opsemu sweep karol.yaml --metric throughput
name: Karol, Hluchyj and Morgan 1987

switch:
  inputs: 8
  buffer: {placement: input, packets: 16}

framing: {slot: 120ns}

traffic: {model: bernoulli, load: 1}

run: {packets: 1M}

sweep:
  - {key: switch.inputs, values: [2, 8, 128]}
