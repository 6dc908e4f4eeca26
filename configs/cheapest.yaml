# Which mix of converters and delay lines keeps loss under 1e-3 at the least cost?
# Group: Packet switches
#
# Try: opsemu solve cheapest.yaml --for switch.conversion.converters --range 0:16
#        --for switch.fdl.lines --range 0:16 --target 'loss<=1e-3' --minimize cost
name: Converters and delay lines at a price

switch:
  inputs: 8
  wavelengths: 32
  conversion:
    mode: full
    converters: 2           # at each output
  fdl:
    lines: 4

framing:
  slot: 128ns
  guard: 8ns

traffic:
  model: bernoulli
  load: 0.8

run:
  packets: 500k

derived:
  cost: switch.conversion.converters + 3*switch.fdl.lines   # a line costs three converters
