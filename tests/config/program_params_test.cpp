// What a program gets for the values that a config gives its parameters.

#include "subject/program/program_kind.hpp"
#include "support/samples.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const Program& program_of(const Step& step) {
  return dynamic_cast<const ProgramSubject&>(*step.subject).program();
}

std::string echoing(const std::string& values, const std::string& keys = "") {
  return "experiments: [{program: echo, args: ['{v}'], params: {v: " + values + "}, " + keys + "}]";
}

/// The argument of each case, parted by spaces.
std::string passed(const std::string& config, const Strings& set = {}) {
  const Step step = plan_of(config, set).steps.at(0);
  Strings arguments;
  for (std::size_t i = 0; i < step.experiment.cases; ++i)
    arguments.push_back(fill_in(program_of(step), "{v}", step.sweep.at(i)));
  return join(arguments, " ");
}

}  // namespace

TEST_CASE("a program's parameters are passed as typed, but for unquoted whole numbers") {
  for (const auto& [values, arguments] :
       {words(R"("7B")", "7B"), words(R"("3.10")", "3.10"), words("3.10", "3.10"),
        words("'2024_01_15'", "2024_01_15"), words(R"("1234e56")", "1234e56"),
        words("1234e56", "1234e56"), words("'1e3'", "1e3"), words("007", "007"),
        words("18446744073709551615", "18446744073709551615"),
        words("[1, 18446744073709551614, 18446744073709551615]",
              "1 18446744073709551614 18446744073709551615"),
        words("[3.1, 3.10]", "3.1 3.10"), words("[1e-3, 0.50, 1, 2.0]", "1e-3 0.50 1 2.0"),
        words("[1e3, auto]", "1e3 auto"), words("[1e3, 1KiB, '5']", "1000 1024 5"),
        words("[0.5, 1e3]", "0.5 1000"),
        words("{from: '1e3', to: 2e3, step: 500}", "1000 1500 2000"),
        words("{from: 0, to: 1, step: 0.50}", "0.0 0.5 1.0")}) {
    INFO(values);
    const std::string config = echoing(std::string(values));
    CHECK(passed(config) == arguments);
    CHECK(passed(plan_of(config).config) == arguments);
    CHECK(passed(echoing("1"), {"v=" + std::string(values)}) == arguments);
  }
}

TEST_CASE("a program's definitions and cases are passed as typed") {
  const Step step =
      plan_of("experiments: [{program: a.cu, cases: [{V: 0.10}], build: {defines: [V]}}]")
          .steps.at(0);
  CHECK(definitions_for(program_of(step), step.sweep.at(0), false) == Strings{"-DV=0.10"});
}

TEST_CASE("numbers that are passed as typed are still numbers to charts and expectations") {
  const std::string config = echoing(
      "[0.05, 0.10, 1e-3]", "charts: {kind: lines, x: v}, expect: {where: {v: 0.1}, status: ok}");
  CHECK(plan_of(config).steps.at(0).experiment.expect.at(0).rows == 1);
  CHECK(passed(config, {"v=[0.1, 0.20]"}) == "0.1 0.20");
  CHECK(mistakes_in(echoing("['3.10', '3.9']", "expect: {where: {v: 3.10}, status: ok}")).empty());
}

TEST_CASE("a report's config keeps only the quotes that matter") {
  CHECK_CONTAINS(plan_of(echoing("['7B', 'big', '4']")).config, R"(["7B", big, 4])");
  CHECK_CONTAINS(plan_of(experiment("demo", "params: {size: '1KiB'}")).config, "size: 1KiB");
}

TEST_CASE("a program prints its parameters as they were typed") {
  const Sandbox box;
  box.run(R"(experiments:
  - program: echo
    params: {a: "7B", b: 3.10, c: "2024_01_15", d: 18446744073709551615}
    args: ["{a}", "{b}", "{c}", "{d}"]
)");
  CHECK(box.results().results.at(0).output == "7B 3.10 2024_01_15 18446744073709551615\n");
}
