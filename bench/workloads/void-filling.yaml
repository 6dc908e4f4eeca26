switch: {inputs: 16, wavelengths: 4, conversion: {mode: full}, fdl: {lines: 8, scheduler: void-filling}}
traffic: {model: poisson, load: 0.8, size_distribution: exponential}
run: {packets: 20M}
