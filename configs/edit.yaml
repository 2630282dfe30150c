# yaml-language-server: $schema=config.schema.json
title: An edit, judged and tuned
description: Two whole programs from `configs/programs/`, and no plugin.
experiments:
  - name: heat
    question: Does the edit give the same temperatures, and which block makes it fastest?
    program: [programs/heat.cu, programs/heat_edited.cu]
    reference: heat
    build: {defines: [BLOCK_X, BLOCK_Y]}
    tune:
      variant: heat_edited
      over: {BLOCK_X: [16, 32, 128], BLOCK_Y: [16, 2, 4]}
      where: [BLOCK_X * BLOCK_Y <= 1024]
