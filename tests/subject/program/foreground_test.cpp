// A program on the command line behaves as it would under `time`.

#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "support/home.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

/// A running command, and all that it has printed.
struct Talk {
  os::Process process;
  std::string out, err;

  explicit Talk(const os::Command& command) : process(command) {}

  bool says(std::string_view text) {
    return eventually([&] { return process.read(out, err, 5), contains(out + err, text); });
  }
};

os::Command at_terminal(const Home& home, const std::string& line) {
  need_program("script");
  return home.command("exec script -qec " + shell_word("exec " + line) + " /dev/null");
}

/// Takes a moment to save, and counts its signals.
const std::string saver =
    "trap 'echo signal >>log; sleep 0.3; echo saved >>log; exit 0' INT TERM USR1; "
    "echo ready; read line || :; while :; do sleep 0.01 || :; done";

}  // namespace

TEST_CASE("all of a program's output passes through and culab's own words do not join it") {
  const Home home;
  const std::string script = "seq 100000; printf 'a\\0\\265\\r'; echo oops >&2";
  const os::Completed ours = home.shell(Home::culab_line(script));
  CHECK(ours.out == home.shell(script).out);
  CHECK_CONTAINS(ours.err, "oops\n");
  CHECK_CONTAINS(ours.err, "Report: ");

  const std::string mixed = "for i in $(seq 500); do echo out $i; echo err $i >&2; done";
  CHECK_CONTAINS(home.shell(Home::culab_line(mixed) + " 2>&1").out,
                 home.shell(mixed + " 2>&1").out);
  CHECK(home.shell(Home::culab_line("yes", "--quick") + " | head -1").out == "y\n");
}

TEST_CASE("input and output pass through as they come and the check run gets that input") {
  const Home home;
  Talk talk(
      home.command(Home::culab_line("test $(cat state) = 1; echo 2 >state; rm -r sub; echo first?; "
                                    "read a; echo then?; read b; test $a$b = xy")));
  REQUIRE(talk.says("first?"));
  talk.process.write("x\n");
  REQUIRE(talk.says("then?"));
  talk.process.write("y\n");
  CHECK(finish(talk.process).ok());
  CHECK(home.read("state") == "2\n");
  CHECK(gaps_of(home.row()) == "");
  CHECK(home.row().program->input.value().bytes == 4);
}

TEST_CASE("input from a file or a pipe reaches every run whole") {
  const Home home;
  for (const auto& [before, lines] :
       {std::pair{"seq 3 |", 3}, {"seq 3 >in; <in", 3}, {"seq 900000 |", 900'000}}) {
    home.reset();
    const std::string script = fmt::format("test $(wc -l) = {}; echo 2 >>log", lines);
    CHECK(home.shell(before + (" " + Home::culab_line(script))).exit.ok());
    CHECK(home.read("log") == "1\n2\n");
    CHECK(gaps_of(home.row()) == "");
  }
}

TEST_CASE("a program leaves the input that it does not read for the shell") {
  CHECK(Home().shell("seq 3 | { " + Home::culab_line("read n; test $n = 1") + "; cat; }").out ==
        "2\n3\n");
  CHECK(Home()
            .shell("seq 3 | while read n; do export n; " + Home::culab_line("echo $n") + "; done")
            .out == "1\n2\n3\n");
}

TEST_CASE("a program that asks at the terminal works and its check run gets what was typed") {
  const Home home;
  Talk talk(at_terminal(
      home, Home::culab_line("test -t 0; test $(cat state) = 1; echo 2 >state; test ! -t 1 || "
                             "printf 'How many? '; read n; test $n = 42; echo $n >>log")));
  REQUIRE(talk.says("How many? "));
  talk.process.write("42\n");
  CHECK(talk.says("Report: "));
  CHECK(finish(talk.process).ok());
  CHECK(home.read("log") == "1\n42\n");
  CHECK(gaps_of(home.row()) == "");
}

TEST_CASE("so does one that takes single keys and discards what was typed ahead") {
  need_program("/usr/bin/python3");
  const Home home;
  Talk talk(
      at_terminal(home, Home::culab_line("python3 -Bc 'import os, tty; tty.setcbreak(0); "
                                         "print(\"Key?\"); assert os.read(0, 1) == b\"y\"'")));
  REQUIRE(talk.says("Key?"));
  talk.process.write("y");
  CHECK(talk.says("Report: "));
  CHECK(home.row().status == Status::ok);
  CHECK(gaps_of(home.row()) == "");
}

TEST_CASE("output that cannot be written fails the run") {
  const os::Completed done =
      Home().shell(Home::culab_line("echo hello", "--quick") + " >/dev/full");
  CHECK(done.exit.code == 1);
  CHECK_CONTAINS(done.err, "No space left on device");
}

TEST_CASE("a signal reaches the program once and it has time to save") {
  const Home home;
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) {
    home.reset();
    Talk talk(home.command("exec " + Home::culab_line(saver, "--quick") + " </dev/null"));
    REQUIRE(talk.says("ready"));
    talk.process.signal(signal);
    CHECK(finish(talk.process).code == (signal == SIGUSR1 ? 0 : 130));
    CHECK(home.read("log") == "1\nsignal\nsaved\n");
    CHECK(home.row().output == "ready\n");
    CHECK(home.row().findings.empty());
  }

  home.reset();
  Talk talk(at_terminal(home, Home::culab_line(saver, "--quick")));
  REQUIRE(talk.says("ready"));
  talk.process.write("\3");
  CHECK(talk.says("was interrupted"));
  CHECK(home.read("log") == "1\nsignal\nsaved\n");
}

TEST_CASE("an interrupted config reports the repeats that had finished and can be resumed") {
  const Sandbox box;
  box.write_program(
      "p",
      "trap 'echo saved >saved; exit 1' TERM; echo >>runs\n"
      "if [ $(wc -l <runs) = 3 ]; then touch ready; while :; do sleep 0.01; done; fi");
  box.write("c.yaml", "experiments: [{program: p, quick: true, measure: {repeats: 4}}]");
  os::Process process(box.command({box.program, "run", "c.yaml", "--out", "out"}));
  REQUIRE(eventually([&] { return exists(box / "ready"); }));
  process.signal(SIGTERM);
  CHECK(finish(process).code == 130);
  CHECK(box.read("saved") == "saved\n");
  CHECK(box.results().results.at(0).seconds);
  CHECK_CONTAINS(box.read("out/report.md"), "In the runs that had finished, it takes");
  CHECK(box.culab({"run", "c.yaml", "--out", "out", "--resume"}).code == 0);
  CHECK(box.results().results.at(0).incidents.empty());
}

TEST_CASE("only --timeout limits a program on the command line and it ends every process") {
  const Home home;
  REQUIRE(home.shell(Home::culab_line("true")).exit.ok());
  CHECK(home.box.results("reports/out").experiments.at(0).timeout == 0);

  const std::string script =
      "setsid env -i sleep 1000 >/dev/null 2>&1 & echo $! >child; sleep 1000";
  CHECK(home.shell(Home::culab_line(script, "--timeout 0.5")).exit.code == 1);
  CHECK(home.row().status == Status::timeout);
  CHECK_FALSE(is_alive(home.read("child")));
  CHECK_CONTAINS(home.shell(Home::culab_line(script, "--timeout soon")).err,
                 "'soon' is not a time");
}

TEST_CASE("a program's children may finish but do not outlive a killed culab") {
  const Home home;
  CHECK(home.shell(Home::culab_line("(sleep 1.5; echo late) &", "--quick")).out == "late\n");

  CHECK(home.shell(Home::culab_line(
                       "(until [ -e go ]; do sleep 0.01; done; echo 2 >>log) >/dev/null 2>&1 &"))
            .exit.ok());
  CHECK_CONTAINS(findings_of(home.row()), "were left to run");
  home.box.write("home/project/go", "");
  CHECK(eventually([&] { return home.read("log") == "1\n2\n"; }));

  Talk talk(home.command(
      "exec " +
      Home::culab_line("setsid sleep 1000 & echo $! >child; echo ready; wait", "--quick")));
  REQUIRE(talk.says("ready"));
  talk.process.signal(SIGKILL);
  CHECK(eventually([&] { return !is_alive(home.read("child")); }));
}

TEST_CASE("a run that was paused has no time") {
  const Home home;
  for (const bool whole_job : {true, false}) {
    home.reset();
    Talk talk(
        home.command("exec " + Home::culab_line("echo $$ >id; echo ready; read line", "--quick")));
    REQUIRE(talk.says("ready"));
    const int paused = whole_job ? talk.process.id() : std::stoi(home.read("id"));
    ::kill(paused, SIGSTOP);
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    ::kill(paused, SIGCONT);
    talk.process.write("\n");
    CHECK(finish(talk.process).ok());
    CHECK_FALSE(home.row().seconds);
    CHECK_CONTAINS(gaps_of(home.row()), "paused");
  }
}
