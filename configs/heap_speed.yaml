# yaml-language-server: $schema=config.schema.json
title: Allocating inside a kernel, fast
description: CUDA's built-in heap against the allocator in `plugins/heap_speed/pool.cuh`, and against storage that needs no allocator at all.
experiments:
  - name: loop
    plugin: heap_speed
    question: How fast can 262,144 threads each allocate, use and free a block ten times?
    params: {size: [64, 1KiB]}
    timeout: 2min
    explain: true

  - name: mixed
    plugin: heap_speed
    question: And with sizes from 16 B to 4 KiB, in divergent warps?
    params: {pattern: mixed, threads: 32_768}
    timeout: 2min
    explain: true

  - name: held
    plugin: heap_speed
    question: And when all blocks are held, then freed by other threads in a later launch?
    params: {pattern: held, threads: 32_768}
    timeout: 2min
    explain: true
