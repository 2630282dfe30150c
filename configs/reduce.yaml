# yaml-language-server: $schema=config.schema.json
title: Summing an array
description: A ladder of kernels, each of which changes one thing, with CUB as the one to match.
experiments:
  - name: ladder
    plugin: reduce
    question: What does each step gain on 1 GiB?
    params: {elements: 2^28}
    explain: true
    baseline: cub

  - name: sizes
    plugin: reduce
    question: From what size is the GPU worth it?
    params:
      elements: {from: 1e3, to: 1e8, times: 10}
    variants: [cub, cpu, warp_shuffle, wide_loads]
    explain: true
