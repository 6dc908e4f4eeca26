# How long do packets take over a cyclic schedule that reconfigures in nanoseconds?
# Group: Circuits and jobs
#
# After Sirius (SIGCOMM 2020), which sends each packet by way of a random port. It does not reproduce the paper's results.
# From the paper: a cyclic schedule, spraying, 50 Gb/s channels, 3.84 ns to reconfigure.
# Our assumptions: the ports, the uplinks, the slot, the packet size and the traffic.
# Left out: the paper's congestion control and time synchronisation; the lasers and gratings.
# Try: --set traffic.destinations=permutation, and then --set switch.circuit.routing=direct
name: After Sirius

switch:
  inputs: 32
  wavelengths: 2            # uplinks
  rate: 50Gbps              # paper
  circuit:
    schedule: rotor         # paper
    routing: spray          # paper

framing:
  slot: 99.84ns             # 96 ns for one packet, and the guard
  guard: 3.84ns             # paper

traffic:
  model: poisson
  load: 0.3
  size: 600B
