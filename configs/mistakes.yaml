# yaml-language-server: $schema=config.schema.json
title: Mistakes that go unnoticed
description: A one-off program reports no error for any of these. Here each is caught, beside its fix.
experiments:
  - name: bounds
    plugin: mistakes
    question: What do 98 blocks of 1,024 threads do to an array of 100,000 elements?
    params: {elements: 100_000}
    variants: [no_bounds_check, bounds_check]
    expect:
      - {variant: no_bounds_check, finding: out_of_bounds}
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
      - {variant: oversized_block, finding: launch_refused}
      - {variant: legal_block, status: ok}

  - name: counter
    plugin: mistakes
    explain: true
    question: What does a work queue do when its counter is never reset?
    variants: [stale_counter, reset_counter]
    expect:
      - {variant: stale_counter, finding: not_repeatable}
      - {variant: reset_counter, status: ok}

  - name: maximum
    plugin: mistakes
    explain: true
    question: What if a maximum starts from whatever the output holds?
    variants: [unset_maximum, set_maximum]
    expect:
      - {variant: unset_maximum, finding: not_repeatable}
      - {variant: set_maximum, status: ok}

  - name: shared
    plugin: mistakes
    explain: true
    question: Does shared memory start as zeros?
    variants: [unset_shared, cleared_shared]
    expect:
      - {variant: unset_shared, finding: wrong_output}
      - {variant: cleared_shared, status: ok}

  - name: input
    plugin: mistakes
    explain: true
    question: May a kernel use its input as working space?
    variants: [works_in_input, works_in_output]
    expect:
      - {variant: works_in_input, finding: changed_input}
      - {variant: works_in_output, status: ok}

  - name: stream
    plugin: mistakes
    question: What is the time of work on a stream that nothing waits for?
    variants: [unjoined_stream, joined_stream]
    expect:
      - {variant: unjoined_stream, finding: escaped_work}
      - {variant: joined_stream, status: ok}

  - name: tail
    plugin: mistakes
    question: Is a kernel that is right on 100,000 elements right on any number?
    variants: [dropped_tail, kept_tail]
    expect:
      - {variant: dropped_tail, finding: fragile}
      - {variant: kept_tail, status: ok}

  - name: sign
    plugin: mistakes
    question: May a maximum start from 0?
    variants: [maximum_from_zero, set_maximum]
    expect:
      - {variant: maximum_from_zero, finding: fragile}
      - {variant: set_maximum, status: ok}
