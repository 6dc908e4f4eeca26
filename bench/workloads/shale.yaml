switch: {inputs: 64, circuit: {schedule: shale, routing: spray}}
framing: {slot: 1.32us, guard: 120ns}
traffic: {load: 0.1, destinations: permutation}
run: {packets: 2M}
