switch: {inputs: 1024, buffer: {packets: 8}}
traffic: {model: poisson, load: 0.8}
run: {packets: 60M}
