title: Copies of 1 GiB, to set beside nvbandwidth and BabelStream
experiments:
  - plugin: bandwidth
    params: {size: 1GiB}
    variants: [to_gpu_pinned, to_host_pinned, device_memcpy, copy_kernel, triad_kernel]
