# What throughput does a shorter cycle cost?
# Group: Published results
#
# Amir et al., STOC 2022, the schedule of Shale: with h dimensions a packet waits for a cycle of only h·(n − 1) slots, but
# makes 2h·(n − 1)/n hops. Any permutation then carries n/(2h·(n − 1)) of the open time, which tends to 1/(2h).
# That is 0.26 here. The sweep runs each number of dimensions at three quarters of what it can carry.
# Try: opsemu sweep shale.yaml --metric goodput,hop_count,lat_total
name: Amir et al. 2022

switch:
  inputs: 64                # 64, 8² and 4³
  circuit: {schedule: shale, dimensions: 2, routing: spray}

framing: {slot: 132ns, guard: 12ns}

traffic: {load: 0.2, destinations: permutation}

run: {packets: 100k, replications: 3}

sweep:
  - {key: switch.circuit.dimensions, values: [1, 2, 3]}
  - {key: traffic.load, values: [0.35, 0.2, 0.15], tie: true}
