# Does an extra offset of five bursts isolate a class?
# Group: Published results
#
# Yoo, Qiao and Dixit, IEEE J. Sel. Areas Commun. 18(10), 2000: an isolated class has Erlang B of its own load.
# Here that is B(4, 1.6) = 0.05647.
name: Yoo, Qiao and Dixit 2000

switch:
  inputs: 8
  wavelengths: 4
  rate: 10Gbps
  conversion: {mode: full, choice: min-gap}   # packs the bookings, which leaves wider voids

traffic:
  load: 0.8
  size: 50kB                # 40 µs
  size_distribution: exponential
  classes:
    - {name: high, share: 0.5, offset: 200us}
    - {name: low, share: 0.5}

run: {packets: 2M}
