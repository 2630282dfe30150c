// An optional value that is kept on the heap.
#pragma once

#include <memory>
#include <optional>

namespace culab {

/// Like std::optional, but an empty one takes only a pointer. For what is large and seldom there.
template <class T>
class Boxed {
 public:
  using value_type = T;

  Boxed() = default;
  Boxed(T value) : held_(std::make_unique<T>(std::move(value))) {}
  Boxed(const Boxed& other) : held_(other ? std::make_unique<T>(*other) : nullptr) {}
  Boxed(Boxed&&) noexcept = default;
  Boxed& operator=(Boxed other) noexcept {
    held_ = std::move(other.held_);
    return *this;
  }
  ~Boxed() = default;

  [[nodiscard]] bool has_value() const { return held_ != nullptr; }
  explicit operator bool() const { return has_value(); }

  T& operator*() { return *held_; }
  const T& operator*() const { return *held_; }
  T* operator->() { return held_.get(); }
  const T* operator->() const { return held_.get(); }

  [[nodiscard]] T value_or(T other) const { return held_ ? *held_ : std::move(other); }
  T& emplace(T value) { return *(*this = std::move(value)); }

 private:
  std::unique_ptr<T> held_;
};

}  // namespace culab
