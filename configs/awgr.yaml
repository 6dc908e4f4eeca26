# How many receivers does each output of an AWGR need?
# Group: Packet switches
#
# Each input tunes its laser to the wavelength that leads to its packet's output.
# Try: opsemu sweep, for loss against receivers, or --set switch.fdl.lines=2
name: AWGR switch with several receivers at each output

switch:
  inputs: 32
  awgr: {receivers: 2}      # even inputs reach one, and odd inputs the other

framing:
  slot: 128ns
  guard: 8ns

traffic:
  model: bernoulli
  load: 0.6

run:
  packets: 1M

sweep:
  - {key: switch.awgr.receivers, values: [1, 2, 4, 8, 16]}
