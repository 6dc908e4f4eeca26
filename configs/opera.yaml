# How soon do short flows cross 108 racks whose circuits keep changing?
# Group: Published results
#
# Mellette et al., Opera, NSDI 2020: short flows take several hops at once, and finish about as soon as on a network
# that never changes. Bulk flows wait for their circuits. Read the fct rows, by size.
# From the paper: 108 racks of 6 hosts, 6 uplinks of 10 Gb/s that change in turn, and 10 µs to reconfigure.
# Our assumptions: the matchings, which the seed draws; the slot, the fibres and the flows.
# Left out: the paper's transport protocol for short flows, and its small buffers.
# Try: --set switch.circuit.short_flows=null, or --set 'switch.outages=[{output: 5, wavelength: 0, from: 0, to: 1s}]'
name: Mellette et al. 2020

switch:
  inputs: 108
  wavelengths: 6            # uplinks
  rate: 10Gbps
  circuit:
    schedule: opera
    routing: two-hop        # for bulk flows
    short_flows: {below: 15MB, routing: earliest}

framing: {slot: 100us, guard: 10us}

link: {length: 500ns}

traffic: {model: flow-list, file: opera-flows.txt, hosts_per_port: 6}
