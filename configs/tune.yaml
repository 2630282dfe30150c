# yaml-language-server: $schema=config.schema.json
title: Tuning a matrix product
description: >-
  The kernel is `plugins/matmul/registers.cuh`. A block computes a tile of BM by BN elements, in steps of BK,
  and a thread TM by TN of them. A warp is WN threads wide, and BLOCKS blocks should fit on a multiprocessor.
experiments:
  - name: tiles
    plugin: matmul
    question: Which tile sizes are best, and how near to cuBLAS do they come?
    params: {size: [2048, 4096]}
    variants: [cublas, registers]
    measure: {precision: 1%}
    tune:
      variant: registers
      over:
        BM: [64, 128, 256]
        BN: [64, 128, 256]
        BK: [8, 16]
        TM: [4, 8, 16]
        TN: [4, 8, 16]
        WN: [4, 8]
        BLOCKS: [1, 2, 3]
      where:
        - TM * TN >= 32 && TM * TN <= 128                   # Sums that a thread keeps.
        - BM * BN / (TM * TN) >= 128                        # Threads in a block.
        - 4 * BM * BN / (TM * TN) <= BK * min(BM, BN)       # Each loads four floats or more of a tile.
        - BM >= 32 / WN * TM && BN >= WN * TN               # A warp fits in the tile.
        - 8 * BK * (BM + BN + 4) <= 49152                   # Shared memory.
        - BLOCKS * BM * BN / (TM * TN) * (TM * TN + 36) <= 65536   # Registers.
