// Every text in a run or a result, for changing them all in one way.
#pragma once

#include <functional>

#include "model/run.hpp"

namespace culab {

using ChangeText = std::function<void(std::string&)>;

/// These leave out the names by which its parts refer to each other, digests, and `Run::config`.
void change_texts(Run& run, const ChangeText& change);
void change_texts(Result& result, const ChangeText& change);

}  // namespace culab
