# What does a slow circuit switch cost a training job, and how much of that does anticipating save?
# Group: Circuits and jobs
#
# The job is pipeline and data parallel. Its ranks compute for longer than a circuit takes to change.
# Try: opsemu sweep, with --metric time_circuit; or opsemu compare, with the example pipeline-fat-tree
name: A training job on slow circuits

switch:
  inputs: 16                # as many as the fat tree has hosts; the job takes the first six
  rate: 400Gbps
  circuit: {schedule: eclipse, anticipate: true}

framing:
  slot: 1s                  # the longest that a matching may last
  guard: 25ms

link: {length: 100m}

traffic: {model: flow-list, file: pipeline.goal, size: 9000B}

sweep:
  - {key: switch.circuit.anticipate, values: [false, true]}
