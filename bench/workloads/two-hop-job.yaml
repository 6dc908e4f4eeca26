switch: {inputs: 32, circuit: {routing: two-hop}}
framing: {slot: 120us, guard: 12us}
traffic: {model: all-reduce, message: 100MB}
