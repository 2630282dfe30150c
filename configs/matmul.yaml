# yaml-language-server: $schema=config.schema.json
title: Multiplying matrices
description: A ladder of kernels, each of which loads less for the same arithmetic, with cuBLAS as the one to match. The first steps multiply FP32 numbers, and those on tensor cores bf16.
experiments:
  - name: ladder
    plugin: matmul
    question: How much does the last step gain over the first at 4096 square, and what limits each?
    params: {size: 4096}
    measure: {precision: 1%}
    explain: true

  - name: hopper
    plugin: matmul
    question: Do the last steps keep up with cuBLAS at 8192 square?
    params: {size: 8192}
    variants: [tma, specialised, clusters, cublas_bf16]
    baseline: cublas_bf16
    measure: {precision: 1%}

  - name: ragged
    plugin: matmul
    question: Which kernel is fastest when rows do not start at multiples of 16 bytes?
    params: {m: 2001, n: 1999, k: 2003}
    variants: [registers, cublas, tensor]
    measure: {precision: 1%}
    explain: true
