# What does it cost to send again what a bufferless switch loses?
# Group: Packet switches
#
# Read sendings and lat_end_to_end. Each sending counts towards loss.
# Try: opsemu sweep, or --set traffic.load=0.7, which is more than the switch can carry
name: Bufferless switch whose inputs resend

switch:
  inputs: 16

framing:
  slot: 128ns
  guard: 8ns

traffic:
  model: bernoulli
  load: 0.4
  resend_after: 1280ns      # for the news of a loss to come back

run:
  packets: 500k

sweep:
  - {key: traffic.load, values: [0.1, 0.2, 0.3, 0.4, 0.5]}
