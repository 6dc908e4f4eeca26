# Can one round of iSLIP carry all of a uniform load?
# Group: Published results
#
# McKeown, IEEE/ACM Trans. Netw. 7(2), 1999: it reaches a throughput of 100%.
# Its pointers fall out of step only once the queues are long. Hence the warm-up.
name: McKeown 1999

switch:
  inputs: 16
  buffer: {placement: voq, packets: 256, scheduler: islip, iterations: 1}

framing: {slot: 120ns}

traffic: {model: bernoulli, load: 0.99}

run: {packets: 4M, replications: 2, warmup: 60ms}
