# How near is the reduced-load fixed point to the loss of a burst network?
# Group: Published results
#
# Rosberg, Vu, Zukerman and White, IEEE J. Sel. Areas Commun. 21(7), 2003. Their fixed point is the approximation.
# They assume one fixed route for each pair. The loads are ours.
name: Rosberg et al. 2003

network: {file: nsfnet.txt, routing: shortest}

link: {length: 100km}

switch:
  wavelengths: 32
  rate: 10Gbps
  conversion: {mode: full}

traffic: {load: 0.7, size: 50kB, size_distribution: exponential}

run: {packets: 1M}
