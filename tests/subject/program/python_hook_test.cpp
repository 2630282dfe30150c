// The hook that a Python program gets in a traced run, with the Python that .ci/run installs.

#include "subject/program/events.hpp"
#include "subject/program/trace/stacks.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("Python's imports and readings of a clock are reported, and its own start-up is kept") {
  const os::Path python = build_folder / "python/bin/python3";
  if (!exists(python)) skip_for_want_of("Python 3.12 in build/python");
  const Sandbox box;
  box.write("site/sitecustomize.py", "print('customised')\n");
  box.write("a.py", "import time\nimport json\nstart = time.perf_counter()\n");
  os::Command command = box.command({python, "a.py"});
  set_variable(command, "PYTHONPATH", box / "site");
  set_variable(command, clocks_variable, "1");

  Texts texts;
  Strings seen;
  Events events(command, [&](const Ring::Entry& entry) {
    if (const auto* text = std::get_if<event::Text>(&entry.event)) texts.add(*text);
    if (const auto* imported = std::get_if<event::Import>(&entry.event))
      seen.push_back(texts[imported->name]);
    if (const auto* read = std::get_if<event::ClockRead>(&entry.event))
      seen.push_back(format_place(texts.stack(read->stack).place));
  });
  const os::Completed ran = os::run(command);
  while (events.pass_on(true)) continue;
  CHECK(ran.out + ran.err == "customised\n");
  CHECK(has(seen, "import json"));
  CHECK(has(seen, "a.py:3"));
}
