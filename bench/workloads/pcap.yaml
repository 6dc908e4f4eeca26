switch: {inputs: 16, fdl: {lines: 8, step: 60ns}}
traffic: {model: pcap, file: capture.pcap} # the benchmark writes it
