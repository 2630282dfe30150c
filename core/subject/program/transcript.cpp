#include "subject/program/transcript.hpp"

#include <utility>

namespace culab {

void Transcript::add(std::string_view text) {
  constexpr std::size_t most_unread_bytes = std::size_t{256} << 20;
  if (!wanted_) return;
  unread_.emplace_back(text);
  bytes_ += text.size();
  unread_bytes_ += text.size() + sizeof(std::string);
  if (unread_bytes_ > most_unread_bytes) catch_up();
}

void Transcript::catch_up() {
  for (const std::string& piece : std::exchange(unread_, {})) {
    figures_.add(piece);
    text_.append(piece, 0, most_kept_output_bytes - text_.size());
  }
  unread_bytes_ = 0;
}

Figures Transcript::figures() {
  catch_up();
  return figures_.finish();
}

std::string Transcript::take_text() {
  catch_up();
  if (was_cut()) text_ += cut_mark;
  return std::move(text_);
}

}  // namespace culab
