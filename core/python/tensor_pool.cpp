#include "python/tensor_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace culab::python {
namespace {

constexpr const char* allocating = "allocating a tensor";

/// As a float it is huge, so that a read of it shows in the output.
constexpr unsigned char guard = 0x7D;

/// While it lives, this thread may allocate and wait although it is recording a graph.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

bool is_recording(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return stream != nullptr && cudaStreamIsCapturing(stream, &status) == cudaSuccess &&
         status != cudaStreamCaptureStatusNone;
}

}  // namespace

void* TensorPool::take(std::size_t bytes, cudaStream_t stream) {
  const std::lock_guard lock(mutex_);
  const bool recording = is_recording(stream);
  Block* block = recording ? nullptr : reuse(bytes, stream);
  if (block == nullptr) block = &create(bytes);
  block->stream = stream;
  block->in_graph = recording;
  block->used = true;
  block->shared = block->free = false;
  return data_of(*block);
}

/// One that was freed in this run may still be in use by work that its stream has queued.
TensorPool::Block* TensorPool::reuse(std::size_t bytes, cudaStream_t stream) {
  std::list<Block*>& blocks = free_[bytes];
  const bool wants_fresh = spare_blocks_ > 0 && spare_bytes_ >= bytes;
  if (wants_fresh) {
    --spare_blocks_;
    spare_bytes_ -= bytes;
  }
  const auto found = std::ranges::find_if(blocks, [&](const Block* block) {
    return block->freed_in != run_ || (block->stream == stream && !block->shared && !wants_fresh);
  });
  if (found == blocks.end()) return nullptr;
  Block* block = *found;
  blocks.erase(found);
  return block;
}

TensorPool::Block& TensorPool::create(std::size_t bytes) {
  const RelaxedCapture relaxed;
  const auto allocate = [&] { return Region(Place::device, bytes + 2 * zone_bytes_); };
  std::optional<Region> region;
  try {
    region = allocate();
  } catch (const Failure& failure) {
    if (!failure.short_of_memory) throw;
    trim();
    region = allocate();
  }
  Block& block =
      blocks_.try_emplace(region->data() + zone_bytes_, Block{*region, bytes}).first->second;
  if (zone_bytes_ == 0) return block;
  fill(data_of(block), poison_, bytes);
  fill_guards(block);
  return block;
}

/// On a stream of its own, since the caller's may be recording, or be held behind a gate.
void TensorPool::fill(std::byte* start, unsigned char value, std::size_t bytes) {
  if (own_stream_ == nullptr)
    check(cudaStreamCreateWithFlags(&own_stream_, cudaStreamNonBlocking), allocating);
  check(cudaMemsetAsync(start, value, bytes, own_stream_), allocating);
}

void TensorPool::fill_guards(const Block& block) {
  fill(block.region.data(), guard, zone_bytes_);
  fill(data_of(block) + block.bytes, guard, zone_bytes_);
  check(cudaStreamSynchronize(own_stream_), allocating);
}

void TensorPool::give_back(void* data) {
  const std::lock_guard lock(mutex_);
  const auto found = blocks_.find(data);
  if (found == blocks_.end() || found->second.in_graph) return;
  Block& block = found->second;
  block.freed_in = run_;
  block.free = true;
  free_[block.bytes].push_front(&block);
}

void TensorPool::share(void* data) {
  const std::lock_guard lock(mutex_);
  if (const auto found = blocks_.find(data); found != blocks_.end()) found->second.shared = true;
}

void TensorPool::begin_run() {
  const std::lock_guard lock(mutex_);
  ++run_;
}

void TensorPool::poison(unsigned char value) {
  constexpr std::size_t most_spare_blocks = 256, most_spare_bytes = std::size_t{1} << 30;
  const std::lock_guard lock(mutex_);
  poison_ = value;
  spare_blocks_ = most_spare_blocks;
  spare_bytes_ = most_spare_bytes;
  for (const auto& [data, block] : blocks_) {
    if (block.free) fill_bytes(data, value, block.bytes, true);
  }
}

std::optional<Failure> TensorPool::find_overrun() {
  const std::lock_guard lock(mutex_);
  spare_blocks_ = 0;
  std::optional<Failure> first;
  for (auto& [data, block] : blocks_) {
    if (zone_bytes_ == 0 || !std::exchange(block.used, !block.free)) continue;
    const auto overrun = find_overrun_around(data_of(block), block.bytes, zone_bytes_, guard, true);
    if (!overrun) continue;
    fill_guards(block);
    if (first) continue;
    const std::ptrdiff_t count = overrun->last - overrun->first + 1;
    first.emplace(
        Symptom::overrun,
        fmt::format(
            "Wrote out of bounds, {}{} bytes {} of a tensor of {} bytes that it had allocated.",
            std::cmp_equal(count, zone_bytes_) ? "at least " : "", format_whole(count),
            overrun->first < 0 ? "before the start" : "past the end",
            format_whole(static_cast<std::int64_t>(block.bytes))));
  }
  return first;
}

void TensorPool::trim() {
  const std::lock_guard lock(mutex_);
  free_.clear();
  std::erase_if(blocks_, [](const auto& entry) { return entry.second.free; });
}

}  // namespace culab::python
