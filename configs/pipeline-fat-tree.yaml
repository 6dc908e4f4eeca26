# How long does a training job take on a fat tree of packet switches, and where does its time go?
# Group: Circuits and jobs
#
# The job is that of the example pipeline. Its six ranks take the first hosts.
# Try: --out run, for a report of each rank's activity; or --set traffic.window=100kB
name: A training job on a fat tree

network: {topology: fat-tree, radix: 4}

link: {length: 100m}

switch:
  rate: 400Gbps
  buffer: {packets: unlimited}

traffic: {model: flow-list, file: pipeline.goal, size: 9000B}
