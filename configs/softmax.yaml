# yaml-language-server: $schema=config.schema.json
title: Softmax in bf16
description: >
  Four shapes from language models and classifiers. The logits are made up: 16,381 draws from a normal
  distribution with a deviation of 3, repeated to fill each matrix.
experiments:
  - name: shapes
    plugin: softmax
    question: Should a row get a thread, a warp or a block?
    params:
      # numpy.save("logits.npy", numpy.random.default_rng(0).normal(0, 3, 16381).astype("float16"))
      logits: data/logits.npy
    cases:
      - {label: expert routing, rows: 262_144, cols: 64}
      - {label: image classes, rows: 16_384, cols: 1000}
      - {label: attention, rows: 8192, cols: 4096}
      - {label: gpt2 vocabulary, rows: 512, cols: 50_257}
    measure: {precision: 1%}
    explain: true
    charts:
      - {x: label, y: bandwidth}
