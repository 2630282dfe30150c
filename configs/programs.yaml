# yaml-language-server: $schema=config.schema.json
title: Programs, as they are
description: Most of these programs have a deliberate bug, which the config expects culab to find. Each has a `main()`, and none was changed to run here. They are in `configs/programs/`.
experiments:
  - name: fill
    program: [programs/fill.cu, programs/fill_fixed.cu]
    question: Can a million doubles really be filled so quickly, and did the fix help?
    params: {n: 1e6}
    args: ["{n}"]
    metrics: {fill_ms: "Filled in {} ms"}
    explain: true
    expect:
      - {variant: fill, finding: out_of_bounds}
      - {variant: fill_fixed, metric: culab.kernel_time, at_most: 1ms}

  - name: heap
    program: programs/heap.cu
    question: Why do four threads stop after one round, with no error?
    params: {THREADS: [1, 4]}
    stdin: "3"
    build: {defines: [THREADS]}
    expect:
      - {where: {THREADS: 4}, finding: double_free}

  - name: histogram
    program: programs/histogram.cu
    question: Why is the count different in every run?
    expect:
      - {finding: race}

  - name: pipeline
    program: programs/pipeline.cu
    question: The answer is right. Will it still be on a busier machine?
    expect:
      - {finding: missing_wait}

  - name: steps
    program: programs/steps.cu
    question: Where does the time go when the GPU has almost nothing to do?
    expect:
      - {finding: launch_bound}
      - {finding: small_copies}
