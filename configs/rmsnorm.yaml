# yaml-language-server: $schema=config.schema.json
title: RMSNorm in CUDA, Triton and PyTorch
description: The variants are in `configs/python/rmsnorm.py`, which needs PyTorch and Triton.
experiments:
  - plugin: python/rmsnorm.py
    question: Does a kernel of our own beat PyTorch's?
    baseline: built_in
    explain: true
