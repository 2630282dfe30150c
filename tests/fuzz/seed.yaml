title: "Every key"
description: |
  Some *text*.
x-base: &base {plugin: demo, timeout: 5s}
experiments:
  - <<: *base
    name: one
    question: 'Why?'
    params:
      n: {from: 1e3, to: 2^20, times: 10}
      x: {from: -0.5, to: 1.5, step: 0.25}
      size: [64MiB, 1_000]
    cases: [{y: 1, on: true}, {y: 2, mode: on}]
    variants: [a, b]
    baseline: b
    measure: {precision: 0.5%, max_time: 5us, timer: events, cache: warm, repeats: 2}
    sanitize: [leaks]
    expect:
      - {variant: a, where: {y: 2}, metric: bandwidth, at_least: 40GB/s, at_most: 1TB/s}
      - {status: crashed}
  - plugin: demo
    cases: [{label: small, n: 4}]
    explain: true
    tune: {variant: a, over: {y: [1, 2], on: [true, false]}, where: ["y * n % 3 <= max(1, 2 ** y) && !on"], budget: 5s}
    charts: [{kind: heatmap, x: y, y: on, value: time}, {x: label, panels: variant, y_scale: log}]
  - program: [a.cu, b.cu]
    params: {n: [2, 1KiB], word: [x, 007]}
    args: [--size, "{n}"]
    stdin: "{word} 3"
    env: {A: "1"}
    build: {defines: [n], sources: [c.cu]}
    metrics: {ms: "Took {} ms"}
    expect: [{finding: leak}]
slurm: {shards: 4, partition: p, gpus: 1, time: 10min, account: a, options: [--mem=8G]}
