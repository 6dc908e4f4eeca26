# How much less is lost if a burst that finds no channel loses only its head?
# Group: Classes and bursts
#
# Each packet stands for a burst. Read byte_loss: a burst that loses its head still counts as delivered.
# Try: opsemu sweep, for the switch with and without segmentation
name: Burst switch with segmentation

switch:
  inputs: 4
  wavelengths: 8
  rate: 10Gbps
  conversion: {mode: full}
  segmentation: true

traffic:
  load: 0.7
  size: 50kB
  size_distribution: exponential

run:
  packets: 1M

sweep:
  - {key: traffic.load, values: [0.3, 0.5, 0.7, 0.9]}
  - {key: switch.segmentation, values: [false, true]}
