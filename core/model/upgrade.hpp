// Brings the JSON that an earlier release stored to today's format, as it is read. Nothing else in
// culab knows an earlier format.
#pragma once

#include <nlohmann/json.hpp>

namespace culab {

using Json = nlohmann::ordered_json;

/// `format` is the one that it was stored in. The run is without its results.
void upgrade_run(Json& run, int format);
void upgrade_result(Json& result, int format);

}  // namespace culab
