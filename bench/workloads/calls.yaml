network: {topology: torus, nodes: 16}
link: {length: 1km}
switch: {wavelengths: 80}
traffic: {model: calls, load: 0.7, holding: 1s}
run: {packets: 4M}
