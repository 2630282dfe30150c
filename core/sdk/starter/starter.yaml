title: My starter experiment
experiments:
  - plugin: starter.cu
    question: From what size does the GPU beat the CPU?
    params:
      elements: {from: 1e3, to: 1e7, times: 10}
    baseline: cpu
