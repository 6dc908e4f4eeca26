switch: {inputs: 16, fdl: {lines: 8}}
framing: {slot: 128ns, guard: 8ns}
traffic: {model: bernoulli, load: 0.8}
run: {packets: 60M}
