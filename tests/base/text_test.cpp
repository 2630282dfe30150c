#include "base/capture.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("a shell word reaches a command as it was") {
  const Sandbox box;
  for (const char* text : {"plain", "", "a b", "it's", "$(touch x) `y` \"z\" ; * \\", "é\n中"}) {
    CHECK(box.execute({"sh", "-c", "printf %s " + shell_word(text)}).text == text);
  }
}

TEST_CASE("captured output keeps its start and end and counts its lines") {
  Capture capture;
  for (int i = 0; i < 1000; ++i) capture.add(std::to_string(i) + "\n");
  CHECK(capture.lines() == 1000);
  CHECK(capture.text().starts_with("0\n1\n"));
  CHECK(
      capture.text().ends_with("15\n[shortened from 1,000 lines]\n994\n995\n996\n997\n998\n999\n"));
}

TEST_CASE("captured output marks a line of which it keeps only a part") {
  const auto captured = [](std::string_view text) {
    Capture capture({.head_lines = 2, .tail_lines = 2, .bytes = 4});
    capture.add(text);
    return capture.text();
  };
  CHECK(captured("abcdefgh") == "abcdefgh");
  CHECK(captured("abcdefghi") == "abcd…\n[shortened from 1 line]\n…fghi\n");
  CHECK(captured("abc\ndef\nghi\n") == "abc\n[shortened from 3 lines]\nghi\n");
}

TEST_CASE("a shortened text is marked, and no character is cut in two") {
  CHECK(shortened("abc", 3) == "abc");
  CHECK(shortened("abcd", 3) == "abc…");
  CHECK(shortened("a中b", 3) == "a…");
}

TEST_CASE("each byte that is not UTF-8 is shown as a replacement character") {
  CHECK(printable("12 \xB5s") == "12 \uFFFDs");
  CHECK(printable("caf\xE9 12\n\xD7"
                  "5\xE9") == "caf\uFFFD 12\n\uFFFD5\uFFFD");
  CHECK(printable("12 µs, 中, 😀") == "12 µs, 中, 😀");
}
