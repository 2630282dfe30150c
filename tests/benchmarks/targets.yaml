title: Speed targets of the shipped kernels
description: They were set on Hopper, and another card may miss them.
experiments:
  - name: launches
    plugin: fill
    params: {elements: 100_000, rounds: 10_000}
    variants: [many_threads, graph, resident]
    expect:
      - {variant: graph, metric: speedup, at_least: 4}
      - {variant: resident, metric: bandwidth, at_least: 3000GB/s}

  - name: fill
    plugin: fill
    params: {elements: 2^29}
    variants: [thrust, vectorized]
    expect:
      - {variant: vectorized, metric: speedup, at_least: 0.99}

  - plugin: reduce
    params: {elements: 2^28}
    variants: [cub, wide_loads]
    expect:
      - {variant: wide_loads, metric: speedup, at_least: 0.97}

  - plugin: heap_speed
    params: {size: [64, 1KiB]}
    timeout: 2min
    expect:
      - {variant: pooled, metric: speedup, at_least: 1000}

  - name: transpose
    plugin: transpose
    variants: [copy, padded]
    expect:
      - {variant: padded, metric: speedup, at_least: 0.92}
