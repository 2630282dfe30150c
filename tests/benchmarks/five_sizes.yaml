title: One fill kernel at five sizes
experiments:
  - plugin: fill
    variants: [many_threads]
    params:
      elements: [1e3, 1e5, 1e6, 1e7, 1e8]
