// What the fuzzers of results and journals do with a run that was accepted.
#pragma once

#include "base/error.hpp"
#include "judge/judge.hpp"
#include "model/json.hpp"
#include "report/report.hpp"

namespace culab::test {

/// Whatever `parse` accepts must be fit to report, compare, store and read again.
inline int use_run(Run (*parse)(std::string_view), std::string_view text) {
  Run run;
  try {
    run = parse(text);
  } catch (const UsageError&) {
    return 0;
  }
  judge(run);
  render_report(run);
  render_comparison(compare(run, run, 0.02));
  parse_results(format_results(run));
  return 0;
}

}  // namespace culab::test
