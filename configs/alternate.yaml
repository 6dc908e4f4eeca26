# How many fewer calls does the NSFNET block if each may try other routes?
# Group: Networks
#
# With one path, each pair has one fixed route. Under heavy load the longer routes take room from other calls.
# Try: opsemu sweep, for all the curves
name: Alternate routes on the NSFNET

network: {file: nsfnet.txt, routing: alternate, paths: 3}

link: {length: 1000km}

switch: {wavelengths: 8}

traffic: {model: calls, load: 0.6, holding: 1s}

run:
  packets: 1M

sweep:
  - {key: network.paths, values: [1, 2, 3]}
  - {key: traffic.load, values: [0.4, 0.6, 0.8, 1.2]}
