// From samples to lines, on what nvdisasm lists of a real kernel.

#include "trace/line_finder.hpp"

#include <set>

#include "build/toolkit.hpp"
#include "support/test.hpp"
#include "trace/hot_lines.hpp"

using namespace culab;
using namespace culab::test;

namespace {

constexpr const char* source =
    R"(extern "C" __global__ void k(float* out, const float4* in, int width) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i].x + in[i].y + in[i].z + in[i].w;
  x = pow(double(x), 2.5);
  x += i / width;
  x += i / 7;
  x = x * 0.99 + 0.01;
  x = 3 / x;
  atomicAdd(out, x);
})";

struct Compiled {
  sass::Cubin cubin;
  std::vector<sass::Instruction> code;
};

Compiled compiled(const std::string& flag) {
  const auto nvcc = find_cuda_tool("nvcc"), nvdisasm = find_cuda_tool("nvdisasm");
  if (!nvdisasm) skip_for_want_of("nvdisasm");
  const Sandbox box;
  box.write("k.cu", source);
  REQUIRE(box.execute({nvcc.value(), "-cubin", "-arch=sm_80", flag, "k.cu"}).code == 0);
  sass::Cubin cubin(box.read("k.cubin"));
  const auto code = sass::read_instructions(cubin.listing_with("k", *nvdisasm, box / ""), "k");
  return {cubin, code};
}

/// As if each such instruction had been sampled once, as it was issued.
Profile sampled(const std::vector<sass::Instruction>& code, const auto& is_such) {
  std::vector<CodeSamples> samples;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (is_such(code[at])) samples.push_back({0, "k", 16 * at, "selected", 1});
  }
  Profile profile;
  add_hot_lines(profile, place_samples(code, samples));
  return profile;
}

}  // namespace

TEST_CASE("time in a library's routine or header goes to the line that called it") {
  const auto [cubin, code] = compiled("-lineinfo");
  CHECK_FALSE(cubin.is_for_debugger());
  const auto line_of = [&, &code = code](const auto& is_such) {
    const Profile profile = sampled(code, is_such);
    REQUIRE(profile.lines.size() == 1);
    CHECK(profile.lines[0].place.file.ends_with("/k.cu"));
    CHECK(std::abs(profile.lines[0].share - 1) < 1e-9);
    return profile.lines[0];
  };
  const HotLine power =
      line_of([](const auto& one) { return contains(one.routine, "accurate_pow"); });
  CHECK(power.place.line == 4);
  CHECK(power.mix.share_of(InstructionKind::fp64) > 0.3);
  CHECK(line_of([](const auto& one) { return one.is("RED"); }).place.line == 9);
  CHECK(line_of([](const auto& one) {
          return one.is("LDG");
        }).mix.share_of(InstructionKind::wide_load) == 1);

  std::map<unsigned, std::set<std::string>> marked;
  for (const LineSamples& samples : place_samples(code, {}))
    marked[samples.line].insert(samples.mark);
  CHECK(marked == decltype(marked){{4, {marks::power}},
                                   {5, {marks::integer_division}},
                                   {8, {marks::precise_division}}});
}

TEST_CASE("code that was built with -G is known as such") {
  CHECK(compiled("-G").cubin.is_for_debugger());
}
