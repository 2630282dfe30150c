# yaml-language-server: $schema=config.schema.json
title: Bandwidth
description: A byte that crosses the bus counts once. Within one memory it counts when read and again when written.
experiments:
  - name: bus
    plugin: bandwidth
    question: How fast does data cross between host and GPU, and what does pinning gain?
    params: &sizes
      size: {from: 4KiB, to: 1GiB, times: 8}
    variants: [to_gpu_pinned, to_host_pinned, both_pinned, to_gpu_pageable, to_host_pageable, both_pageable]
    measure: {precision: 1%, max_time: 300ms}

  - name: memory
    plugin: bandwidth
    question: How fast does data move within the GPU's memory, and within the host's?
    params: *sizes
    variants: [device_memcpy, copy_kernel, triad_kernel, host_memcpy]
    measure: {precision: 1%, max_time: 300ms}
