# yaml-language-server: $schema=config.schema.json
title: Filling an array
description: Writing one value to every element is the simplest work a GPU can do. It shows what a launch costs, and how fast memory is.
experiments:
  - name: threads
    plugin: fill
    question: How much faster do many threads fill an array than one?
    params: {elements: 100_000, rounds: 10_000}
    baseline: one_thread
    explain: true
    measure: {precision: 2%}
    expect:
      - {variant: many_threads, metric: speedup, at_least: 5}

  - name: bandwidth
    plugin: fill
    question: How large must the array be to use all of the memory's bandwidth?
    params:
      elements: [1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 2^29]   # The last is 4 GiB, and is skipped where it does not fit.
    variants: [cpu, many_threads, vectorized, thrust]
    baseline: thrust
    measure: {precision: 2%, max_time: 500ms}
    explain: true
