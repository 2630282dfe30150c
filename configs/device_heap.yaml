# yaml-language-server: $schema=config.schema.json
title: new and delete inside a kernel
description: Each thread runs ten rounds, and round `i` allocates `n*m + i` doubles. Addresses and races are observations of this run, not promises of CUDA's.
experiments:
  - name: reuse
    plugin: device_heap
    question: With delete, is the address reused? Without it, how much leaks? Does a local pointer differ?
    params:
      pointer: [global, local]
      free: [true, false]
    expect:
      - {where: {free: true}, metric: distinct_addresses, equals: 1}
      - {where: {free: false}, metric: leaked_bytes, equals: 840}

  - name: race
    plugin: device_heap
    question: Why do four threads that share a __device__ pointer stop after one round, and what is the fix?
    params: {threads: 4}
    cases:
      - {pointer: global, free: true}    # The faulty kernel.
      - {pointer: global, free: false}   # The same race, without the delete that makes it fatal.
      - {pointer: local, free: true}     # The fix.
    expect:
      - {where: {pointer: global, free: true}, status: crashed}
      - {where: {pointer: global, free: false}, metric: overwritten_pointers, at_least: 1}
      - {where: {pointer: local}, metric: rounds_completed, equals: 10}

  - name: zeroed
    plugin: device_heap
    question: Is new memory zeroed? What does a reused block hold?
    params: {pointer: local, rounds: 4}
    expect:
      - {metric: dirty_blocks, at_least: 1}

  - name: exhaustion
    plugin: device_heap
    question: What happens when 1,024 threads hold 16 KiB each, and the heap runs out?
    params: {threads: 1024, rounds: 1, n: 32, m: 64, pointer: local, free: false, heap: [8MiB, 64MiB]}
    expect:
      - {where: {heap: 8MiB}, metric: failed_allocations, at_least: 1}
      - {where: {heap: 64MiB}, metric: failed_allocations, equals: 0}
