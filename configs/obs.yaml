# How many unslotted bursts are lost with void filling and a small pool of converters?
#
# After the textbook optical burst switch. Each packet here is one assembled burst.
# From a paper: only the idea; no figure.
# Our assumptions: every figure below.
# Left out: burst assembly, control packets and the offset by which they lead their bursts.
# Try: --set switch.fdl.scheduler=horizon, or --set switch.conversion.converters=12
name: Burst switch with void filling and a converter pool

switch:
  inputs: 8
  wavelengths: 8
  rate: 10Gbps
  conversion:
    mode: full
    converters: 24          # for 64 channels
    shared_by: node
  fdl:
    lines: 3
    step: 8km               # about one mean burst
    scheduler: void-filling

framing:
  guard: 1us

traffic:
  model: poisson
  load: 0.6
  size: 50kB
  size_distribution: exponential
