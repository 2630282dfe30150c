# yaml-language-server: $schema=config.schema.json
title: A tour of your GPU
experiments:
  - plugin: hello
    question: Does the GPU work?

  - plugin: device_query
    question: What is it?

  - plugin: bandwidth
    question: How fast does data move?
    params: {size: 256MiB}
    variants: [to_gpu_pageable, to_gpu_pinned, to_host_pinned, copy_kernel, host_memcpy]
    measure: &quick {precision: 2%, max_time: 500ms}

  - plugin: fill
    question: How much faster do many threads fill an array than one CPU core?
    params:
      elements: {from: 1e3, to: 1e8, times: 10}
    variants: [cpu, many_threads, vectorized]
    measure: *quick

  - plugin: device_heap
    question: What does new in a kernel's loop do without delete?
    params: {free: false}
