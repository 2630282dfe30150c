#pragma once

#include <cstddef>

/// C = A × B. A is m by k, and B is k by n. All are stored row by row.
template <class T>
struct Product {
  const T* a;
  const T* b;
  float* c;
  int m, n, k;
};

/// 16 bytes of a row, which one instruction can move: four floats, or the bits of eight bf16.
struct alignas(16) Piece {
  float values[4];
};

/// Zeros stand for what is outside the matrix. `column` is where a piece starts.
template <class T>
__device__ Piece load_piece(const T* matrix, int rows, int columns, int row, int column) {
  constexpr int count = sizeof(Piece) / sizeof(T);
  const T* start = matrix + static_cast<std::size_t>(row) * columns + column;
  if (row < rows && column < columns && columns % count == 0)
    return *reinterpret_cast<const Piece*>(start);
  T elements[count];
#pragma unroll
  for (int i = 0; i < count; ++i)
    elements[i] = row < rows && column + i < columns ? start[i] : T(0.0F);
  Piece piece;
  memcpy(&piece, elements, sizeof piece);
  return piece;
}

__device__ inline void store_piece(const Piece& piece, float* matrix, int rows, int columns,
                                   int row, int column) {
  if (row >= rows) return;
  float* start = matrix + static_cast<std::size_t>(row) * columns + column;
  if (column < columns && columns % 4 == 0) {
    *reinterpret_cast<Piece*>(start) = piece;
    return;
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (column + i < columns) start[i] = piece.values[i];
  }
}
