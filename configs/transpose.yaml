# yaml-language-server: $schema=config.schema.json
title: Transposing a matrix
description: A ladder of kernels, each of which removes one kind of waste, with a plain copy as the one to match.
experiments:
  - name: ladder
    plugin: transpose
    question: Why is a transpose slower than a copy of the same bytes, and what closes the gap?
    params: {rows: 8192, columns: 8192}
    explain: true
