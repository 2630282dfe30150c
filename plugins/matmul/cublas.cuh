// cuBLAS, opened only when a variant wants it: it is slow to load, and not every toolkit has it.
#pragma once

#include <culab/plugin.cuh>

#include "product.cuh"

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
#include <dlfcn.h>

template <class Function>
Function* find_in_cublas(const char* name) {
  static void* const library = [] {
    const std::string file = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
    void* found = dlopen(file.c_str(), RTLD_LAZY);
    return found != nullptr ? found : dlopen(("/usr/local/cuda/lib64/" + file).c_str(), RTLD_LAZY);
  }();
  if (library == nullptr) culab::skip("cuBLAS was not found. Put its folder in LD_LIBRARY_PATH.");
  return reinterpret_cast<Function*>(dlsym(library, name));
}

inline void check_cublas(cublasStatus_t status) {
  culab::require(status == CUBLAS_STATUS_SUCCESS,
                 "cuBLAS gave the status " + std::to_string(status));
}

/// It sums in FP32, and does not use TF32.
template <class T>
void multiply_with_cublas(const Product<T>& p, cudaStream_t stream) {
  using Gemm =
      cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                     const void*, const void*, cudaDataType, int, const void*, cudaDataType, int,
                     const void*, void*, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
  static Gemm* const gemm = find_in_cublas<Gemm>("cublasGemmEx");
  static const auto set_stream = find_in_cublas<decltype(cublasSetStream_v2)>("cublasSetStream_v2");
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr)
    check_cublas(find_in_cublas<decltype(cublasCreate_v2)>("cublasCreate_v2")(&handle));
  check_cublas(set_stream(handle, stream));

  // It stores column by column, and so sees every matrix transposed: Cᵀ = Bᵀ × Aᵀ.
  const cudaDataType type = sizeof(T) == sizeof(float) ? CUDA_R_32F : CUDA_R_16BF;
  const float one = 1, zero = 0;
  const cublasStatus_t status =
      gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, p.n, p.m, p.k, &one, p.b, type, p.n, p.a, type, p.k,
           &zero, p.c, CUDA_R_32F, p.n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH)
    culab::skip("cuBLAS cannot do this on this GPU.");
  check_cublas(status);
}

#else

template <class T>
void multiply_with_cublas(const Product<T>& /*p*/, cudaStream_t /*stream*/) {
  culab::skip("The toolkit that built this plugin has no cuBLAS.");
}

#endif
