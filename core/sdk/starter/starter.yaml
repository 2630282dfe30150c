title: The experiment starter
experiments:
  - plugin: starter.cu
    question: From what size does the GPU beat the CPU?
    params:
      elements: {from: 1e3, to: 1e7, times: 10}
    baseline: cpu
    measure: {precision: 5%, max_time: 100ms}   # Quick, for editing. Drop it for finer times.
