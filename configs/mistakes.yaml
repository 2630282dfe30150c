# yaml-language-server: $schema=config.schema.json
title: Three launch mistakes
description: A one-off program runs each of these without a word. Here each is caught, beside its fix.
experiments:
  - name: bounds
    plugin: mistakes
    question: What do 98 blocks of 1,024 threads do to an array of 100,000 elements?
    params: {elements: 100_000}
    variants: [no_bounds_check, bounds_check]
    expect:
      - {variant: no_bounds_check, status: wrong}
      - {variant: bounds_check, status: ok}

  - name: grid
    plugin: mistakes
    question: What does a cap of 65,535 blocks do to a large array?
    params: {elements: 70_000_000}
    variants: [capped_grid, grid_stride]
    expect:
      - {variant: capped_grid, status: wrong}
      - {variant: grid_stride, status: ok}

  - name: block
    plugin: mistakes
    question: What happens with 2,048 threads in a block?
    variants: [oversized_block, legal_block]
    expect:
      - {variant: oversized_block, status: error}
      - {variant: legal_block, status: ok}
