# yaml-language-server: $schema=config.schema.json
title: This GPU
experiments:
  - plugin: device_query
    question: What is this GPU, and what does it allow?
