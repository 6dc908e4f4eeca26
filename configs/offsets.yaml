# How much extra offset isolates a class of bursts from the other?
# Group: Classes and bursts
#
# Try: opsemu sweep, for each class's loss against the offset
name: Offsets as priority

switch:
  inputs: 8
  wavelengths: 4
  rate: 10Gbps
  conversion: {mode: full, choice: min-gap}   # packs the bookings, which leaves wider voids

traffic:
  load: 0.6
  size: 50kB                # 40 µs
  size_distribution: exponential
  classes:
    - {name: gold, share: 0.3, offset: 80us}
    - {name: bulk, share: 0.7}

run:
  packets: 2M

sweep:
  - {key: "traffic.classes[gold].offset", values: [0, 20us, 40us, 80us, 120us, 200us]}
