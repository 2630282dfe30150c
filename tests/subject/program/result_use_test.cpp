// Whether the result of a failed call was read, from real code and real stacks, without a GPU.

#include "subject/program/trace/result_use.hpp"

#include <elf.h>

#include "build/toolkit.hpp"
#include "subject/program/trace/failures.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const os::Path styles_folder = source_folder / "tests/fixtures/results_used";

void add_text(Texts& texts, event::TextId id, std::string_view text) {
  for (event::Text piece{id}; !text.empty(); text.remove_prefix(piece.size)) {
    piece.size = static_cast<std::uint32_t>(text.copy(piece.bytes, sizeof piece.bytes));
    texts.add(piece);
  }
}

/// For each style of styles.cu, whether its call's result counts as dropped if that call fails.
std::map<std::string, std::optional<bool>> judge_styles(const Strings& flags) {
  const Sandbox box;
  const os::Path nvcc = find_cuda_tool("nvcc").value_or("nvcc");
  const std::string printer = box / "libculab-injected.so";
  const Ran printer_built = box.execute({nvcc, "-shared", "-Xcompiler=-fPIC", "-cudart=none", "-o",
                                         printer, styles_folder / "stack_printer.cpp"});
  const Ran built = box.execute(concat({nvcc, styles_folder / "styles.cu", printer}, flags));
  INFO(printer_built.text << built.text);
  REQUIRE(built.code == 0);

  Texts texts;
  FailureBook book;
  Strings names;
  const os::Path toolkit = canonical(nvcc).parent_path().parent_path();
  const std::string path =
      "LD_LIBRARY_PATH=" + (toolkit / "lib64:").string() + (toolkit / "lib").string();
  for (const std::string& style :
       split(box.execute({"env", path, "./a.out"}).text.substr(1), '#')) {
    const std::size_t gap = style.find(' '), end = style.find('\n');
    names.push_back(style.substr(0, gap));
    const auto id = static_cast<event::TextId>(2 * names.size());
    add_text(texts, id, style.substr(gap + 1, end - gap - 1));
    add_text(texts, id + 1, style.substr(end + 1));
    book.call(1, {.function = id, .stack = id + 1, .error = 1}, false);
  }
  std::map<std::string, std::optional<bool>> dropped;
  for (const FailedCall& call : book.failures(texts)) dropped[names[dropped.size()]] = call.dropped;
  REQUIRE(dropped.size() > 30);
  return dropped;
}

void check_styles(const Strings& flags) {
  const bool optimised = !has(flags, "-O0");
  for (const auto& [name, dropped] : judge_styles(flags)) {
    INFO(name << " with " << join(flags, " "));
    CHECK(dropped.has_value());
    CHECK(dropped == (name.starts_with("drops") || (name.starts_with("stores") && optimised) ||
                      (name == "asserts" && has(flags, "-DNDEBUG"))));
  }
}

/// The call returns to the first of these instructions.
std::optional<bool> dropped_on_arm(const std::vector<std::uint32_t>& code) {
  constexpr std::uint64_t address = 0x1000;
  const std::size_t bytes = sizeof code[0] * code.size();
  const struct {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
  } start{{.e_machine = EM_AARCH64, .e_phoff = sizeof(Elf64_Ehdr), .e_phnum = 1},
          {PT_LOAD, PF_X, sizeof start, address, address, bytes}};
  const Sandbox box;
  box.write("code", std::string(reinterpret_cast<const char*>(&start), sizeof start) +
                        std::string(reinterpret_cast<const char*>(code.data()), bytes));
  return drops_result({{box / "code", address}});
}

}  // namespace

TEST_CASE("a result is dropped only if an optimised program never reads it") {
  check_styles({"-O3", "-g", "-DNDEBUG"});
}

TEST_CASE("a result is followed in a debug build") {
  check_styles({"-O0", "-G"});
}

TEST_CASE("a result is followed from the shared runtime, even in a stripped executable") {
  check_styles({"-O2", "-cudart=shared", "-Xlinker=-s"});
}

TEST_CASE("a result of the static runtime is not judged in a stripped executable") {
  for (const auto& [name, dropped] : judge_styles({"-Xlinker=-s"})) {
    INFO(name);
    CHECK(dropped.has_value() == name.ends_with("the_driver"));
  }
}

TEST_CASE("a result is followed through AArch64 code") {
  constexpr std::uint32_t cbz_w0 = 0x34000040, cmp_w0 = 0x7100001F, str_w0 = 0xB9000020,
                          mov_w0_0 = 0x52800000, mov_w19_w0 = 0x2A0003F3, mov_w19_0 = 0x2A1F03F3,
                          tst_w19 = 0x7200027F, call_after_next = 0x94000002, br_x17 = 0xD61F0220,
                          ret = 0xD65F03C0;
  for (const std::uint32_t use : {cbz_w0, cmp_w0, str_w0})
    CHECK(dropped_on_arm({use, mov_w0_0}) == false);
  CHECK(dropped_on_arm({mov_w0_0, cmp_w0}) == true);
  CHECK(dropped_on_arm({mov_w19_w0, call_after_next, tst_w19, mov_w0_0, ret}) == false);
  CHECK(dropped_on_arm({mov_w19_w0, call_after_next, mov_w19_0, mov_w0_0, ret}) == true);

  // The result is where the next function's first argument goes.
  CHECK(dropped_on_arm({call_after_next, ret, cmp_w0}) == false);
  CHECK(dropped_on_arm({call_after_next, ret, mov_w0_0}) == true);
  CHECK_FALSE(dropped_on_arm({call_after_next, ret, br_x17}).has_value());
}

TEST_CASE("a result is not judged in a file that is gone") {
  CHECK_FALSE(drops_result({{"/no/such/program", 0x1000}}).has_value());
}

TEST_CASE("every sticky error is a fault of the GPU, and not a failed call") {
  for (const int error : {226, 700, 702, 710, 714, 719, 721, 810, 911}) {
    INFO(error);
    FailureBook book;
    book.call(1, {.error = error}, false);
    CHECK(book.has_fault());
  }
  for (const int error : {1, 2, 701, 720}) {
    FailureBook book;
    book.call(1, {.error = error}, false);
    CHECK_FALSE(book.has_fault());
  }
}
