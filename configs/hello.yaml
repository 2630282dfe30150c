# yaml-language-server: $schema=config.schema.json
title: Hello from the GPU
experiments:
  - name: hello
    plugin: hello
    question: What do two blocks of four threads print?
    expect:
      - {metric: lines, equals: 8}

  - name: overflow
    plugin: hello
    question: Do the lines of 65,536 threads all arrive?
    params: {blocks: 256, threads: 256, buffer: [1MiB, 64MiB]}
    expect:
      - {where: {buffer: 1MiB}, metric: lost_lines, at_least: 1}
      - {where: {buffer: 64MiB}, metric: lines, equals: 65_536}
