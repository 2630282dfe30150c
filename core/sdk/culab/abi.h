/* The C interface between culab and a plugin. Most authors want <culab/plugin.cuh> instead.
 *
 * A plugin is a shared library that exports one function, culab_entry.
 *
 * Growth: a struct starts with its size and grows only at its end, and zero in an added field means
 * what its absence did. Arrays hold pointers, so that their elements can grow too. A host refuses a
 * plugin that sets a field, flag or value that it does not know. The version changes only if an
 * existing field changes its meaning.
 *
 * Ownership: none crosses. What a plugin passes to the host is copied during the call, unless a
 * comment says otherwise. No exception may cross either. Text is UTF-8; a null string is empty.
 *
 * Threads: call the host only from the thread that it called you on.
 */
#ifndef CULAB_ABI_H
#define CULAB_ABI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CULAB_ABI_VERSION 1

enum { CULAB_NO_UNIT, CULAB_BYTES, CULAB_SECONDS, CULAB_BYTES_PER_SECOND };
enum { CULAB_INTEGER, CULAB_REAL, CULAB_FLAG, CULAB_CHOICE, CULAB_TEXT, CULAB_FILE };
enum { CULAB_ON_DEVICE, CULAB_ON_HOST };
enum { CULAB_OUTPUT, CULAB_INPUT, CULAB_IN_PLACE, CULAB_REFERENCE, CULAB_DEVICE_REFERENCE };
enum { CULAB_DEVICE_MEMORY, CULAB_PINNED_MEMORY, CULAB_PAGEABLE_MEMORY };
enum {
  CULAB_OPAQUE,
  CULAB_SIGNED,
  CULAB_UNSIGNED,
  CULAB_FLOATING,
  CULAB_FP16,
  CULAB_BF16,
  CULAB_FP8_E4M3,
  CULAB_FP8_E5M2
};
enum { CULAB_ERROR, CULAB_WRONG, CULAB_SKIPPED };
enum {
  CULAB_FRESH_PROCESS = 1,
  CULAB_DEBUG_BUILD = 2,
  CULAB_SEEDED = 4, /* It draws its values with the host's `seed`, and says which it drew. */
  CULAB_ALIGNED_BUFFERS = 8 /* Its buffers must start where cudaMalloc would start them. */
};
enum { CULAB_ON_REQUEST = 1 };
enum { CULAB_FROM_VALUES, CULAB_FROM_BUFFER, CULAB_FROM_VARIANT };
enum { CULAB_UNSTATED, CULAB_FP32, CULAB_FP64, CULAB_TENSOR_16, CULAB_TENSOR_TF32 };
enum { CULAB_MOST_DIMENSIONS = 4 };

/* A flag is 0 or 1, and a choice is the index of one of `choices`; both use `integer`.
 * An integer or real must give both ends of its range. */
typedef struct culab_param {
  uint32_t size;
  uint32_t type; /* CULAB_INTEGER... */
  const char* name;
  const char* help;
  const char* choices; /* Separated by '|'. */
  int64_t integer, integer_min, integer_max;
  double real, real_min, real_max;
  uint64_t unit;
  const char* text;    /* The default of a text. A file has none. */
  int64_t multiple_of; /* Of an integer. 0 means 1. */
} culab_param;

typedef struct culab_variant {
  uint32_t size;
  uint32_t side; /* CULAB_ON_DEVICE... */
  const char* name;
  const char* help;
  uint64_t flags; /* CULAB_ON_REQUEST: it runs only if a config names it. */
} culab_variant;

typedef struct culab_metric {
  uint32_t size;
  uint32_t unit;
  const char* name;
  const char* help;
} culab_metric;

/* A kernel in a file of its own, which the host compiles for the values of its parameters. */
typedef struct culab_kernel {
  uint32_t size;
  const char* file;
  const char* expression; /* Its name, with any template arguments: "sgemm<BM, BN>". */
  const char* macros;     /* The names of the parameters that it takes as macros. */
} culab_kernel;

typedef struct culab_launch {
  uint32_t size;
  uint32_t argument_count;
  const culab_kernel* kernel; /* Equal to one that the plugin lists. */
  uint32_t grid[3], block[3];
  uint64_t shared_bytes;
  void* stream;
  const void* const* arguments; /* The address of each. */
  const uint64_t* argument_sizes;
} culab_launch;

/* The host fills in `id`, `host` and `device`, and the plugin the rest. The memory is the host's,
 * and lasts until `run` returns. The plugin writes the contents of an input or in-place buffer to
 * `host`, then calls `upload`. A reference is plain host memory in which to compute expected
 * values. A device reference is the same on the GPU; if its `device` is null, leave it uncomputed.
 */
typedef struct culab_buffer {
  uint32_t size;
  uint32_t role; /* CULAB_OUTPUT... */
  const char* name;
  uint64_t count;
  uint64_t element_size;
  uint32_t element_kind; /* CULAB_OPAQUE... */
  uint32_t memory;       /* Where `device` points: CULAB_DEVICE_MEMORY... */

  uint64_t id;
  void* host;   /* What host variants use. */
  void* device; /* What device variants use; null if none will run. */

  uint64_t lanes; /* Numbers of that kind in an element, as in a float4. 0 means 1. */
  uint64_t shape[CULAB_MOST_DIMENSIONS]; /* Extents whose product is `count`, then zeros. */

  /* If `drawn` is not 0, the contents are random numbers. `upload` may then replace them, in `host`
   * too, with any others from `least` to `most`. */
  uint64_t drawn;
  double least, most;
} culab_buffer;

/* The plugin gives the type, as for a buffer. The host fills in the rest, with memory of its own
 * that lasts until the next `load`. The shape is the file's, and the last extent changes fastest.
 */
typedef struct culab_array {
  uint32_t size;
  uint32_t element_kind;
  uint64_t element_size, lanes;

  const void* values;
  uint64_t count;
  const uint64_t* shape;
  uint64_t dimensions;
} culab_array;

/* Expected values come from `values`, which is host memory that must last until `execute` returns;
 * or from the reference buffer `source`; or from what `variant` leaves in the buffer `source`.
 * A source may have another kind of floating-point element. If the expected values need a variant
 * or a GPU that the case was not going to use, the host stops the plugin and calls `run` again. */
typedef struct culab_expectation {
  uint32_t size;
  uint32_t constant; /* If not 0, `values` is the one value of every element. */
  uint64_t buffer;
  const void* values;
  double absolute, relative; /* Tolerances, for elements that are numbers. */

  double typical; /* Adds this share of the mean expected magnitude to `absolute`. */
  uint32_t nan;   /* If not 0, NaN matches NaN. */
  uint32_t from;  /* CULAB_FROM_VALUES... */
  uint64_t source;
  const char* variant;
} culab_expectation;

/* The code of one variant. The host calls `run` and `check` only during `execute`. `check` follows
 * the first run, and a later one only if that left other values where `check` had looked. */
typedef struct culab_body {
  uint32_t size;
  uint32_t timed; /* If 0, the body runs once. */
  const char* variant;
  void* data;
  void (*run)(void* data, void* stream); /* The stream is a cudaStream_t, or null on the host. */
  void (*check)(void* data);             /* Optional, and may `fail`. */
  double bytes, flops;                   /* The work of one run. */
  const uint64_t* writes;                /* The buffers that it must get right; if null, all. */
  uint64_t write_count;
  uint64_t arithmetic; /* The unit that does its flops: CULAB_UNSTATED... */
} culab_body;

typedef struct culab_table {
  uint32_t size;
  uint32_t columns;
  const char* title;
  const char* const* cells; /* Row by row, headings first. */
  uint64_t cell_count;
} culab_table;

/* Series that have one title are drawn in one chart. */
typedef struct culab_series {
  uint32_t size;
  uint32_t count;
  const char *title, *x_label, *y_label, *name;
  const double *x, *y;
} culab_series;

/* The host's side of one case, valid until `run` returns. A function that returns int gives 0 if
 * the plugin may go on; otherwise the host has recorded why not, and the plugin should return.
 *
 * Metrics, notes, tables and series belong to the variant whose first run or check is under way.
 * Outside `execute` they belong to the whole case. In later runs they are ignored. */
typedef struct culab_host {
  uint32_t size;
  void* context;

  int (*integer)(void* context, const char* param, int64_t* value);
  int (*real)(void* context, const char* param, double* value);
  int (*wants)(void* context, const char* variant); /* 1 if it will run, else 0. */

  int (*allocate)(void* context, culab_buffer* buffer);
  int (*upload)(void* context, uint64_t buffer);
  int (*download)(void* context, uint64_t buffer); /* Makes `host` what this variant wrote. */
  int (*expect)(void* context, const culab_expectation* expectation);
  int (*execute)(void* context, const culab_body* const* bodies, uint64_t count); /* Once. */

  int (*metric)(void* context, const char* name, double value);
  int (*note)(void* context, const char* text);
  int (*table)(void* context, const culab_table* table);
  int (*series)(void* context, const culab_series* series);
  int (*printed_lines)(void* context, uint64_t* count); /* Of this variant, so far. */

  /* Fails the variant under way or, outside `execute`, the case. `cuda_error` may be 0. */
  void (*fail)(void* context, uint32_t how, int32_t cuda_error, const char* message);

  /* Any host that accepts a plugin with `kernels`, or with a text or file, has these. */
  int (*launch)(void* context, const culab_launch* launch);
  int (*text)(void* context, const char* param, const char** value); /* Copy it at once. */
  int (*load)(void* context, const char* param, culab_array* array);

  uint64_t seed; /* Any host that accepts CULAB_SEEDED has this. */
} culab_host;

/* Owned by the plugin, and valid as long as it is loaded. It must be readable without a GPU. */
typedef struct culab_plugin {
  uint32_t size;
  uint32_t version; /* CULAB_ABI_VERSION */
  const char* name;
  const char* summary;
  const char* compiler;
  const char* architectures; /* As in __CUDA_ARCH_LIST__: "750,900". */
  uint64_t flags;            /* CULAB_FRESH_PROCESS... */
  const culab_param* const* params;
  uint64_t param_count;
  const culab_variant* const* variants;
  uint64_t variant_count;
  const culab_metric* const* metrics;
  uint64_t metric_count;
  void (*run)(const culab_host* host); /* Called for each case. */
  int32_t (*load_code)(void); /* Optional: loads the GPU code, and gives CUDA's error or 0. */
  const char* source_digest;  /* Optional: changes with its sources, and with nothing else. */
  const culab_kernel* const* kernels;
  uint64_t kernel_count;
} culab_plugin;

__attribute__((visibility("default"))) const culab_plugin* culab_entry(void);

#ifdef __cplusplus
}
#endif

#endif
