switch: {inputs: 16, circuit: {schedule: rotor}}
framing: {slot: 12us, guard: 1.2us}
traffic: {model: poisson, load: 0.6}
run: {packets: 20M}
