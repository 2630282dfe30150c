// After `culab run`, the world is as one plain run leaves it. All of this runs as a user who is not
// root, on files and servers that it makes itself.

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include "support/home.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

std::string python(const std::string& code) {
  return "python3 -Bc " + shell_word("import mmap, os, shutil, socket, sqlite3, tempfile\n" + code);
}

/// The script fails unless it sees what it should, and a check run that fails alone is reported.
void check_as_plain_run(const Home& home, const std::string& script,
                        const std::string& set_up = ":") {
  INFO(script);
  const auto after = [&](const std::string& line) {
    home.reset();
    const os::Completed done = home.shell(set_up + " && " + line);
    INFO(done.err);
    REQUIRE(done.exit.ok());
    return std::pair(done, tree_of(home.folder()));
  };
  const auto [plain, plain_tree] =
      after("bash -o pipefail -c " + shell_word("sh -ec " + shell_word(script) + " | cat"));
  const auto [ours, our_tree] = after(Home::culab_line(script));
  CHECK(our_tree == plain_tree);
  CHECK(ours.out == plain.out);
  CHECK_CONTAINS(ours.err, "check run (trace)");
  CHECK(gaps_of(home.row()) == "");
  CHECK(tree_of(home.box / "tmp").empty());
}

bool any_process_mentions(const std::string& word) {
  const std::filesystem::directory_iterator processes("/proc");
  return std::any_of(begin(processes), end(processes), [&](const auto& entry) {
    std::string command;
    std::getline(std::ifstream(entry.path() / "cmdline"), command);
    return contains(command, word);
  });
}

/// Listens on loopback, and counts those who have connected.
class Server {
 public:
  template <class Address>
  explicit Server(Address& address)
      : socket_(::socket(reinterpret_cast<sockaddr&>(address).sa_family,
                         SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
    socklen_t size = sizeof address;
    auto* any = reinterpret_cast<sockaddr*>(&address);
    REQUIRE(::bind(socket_.number(), any, size) == 0);
    REQUIRE(::listen(socket_.number(), 16) == 0);
    ::getsockname(socket_.number(), any, &size);
  }

  [[nodiscard]] int callers() const {
    int count = 0;
    while (os::Descriptor(::accept(socket_.number(), nullptr, nullptr))) ++count;
    return count;
  }

 private:
  os::Descriptor socket_;
};

}  // namespace

TEST_CASE("a script that changes files gets its check run and changes them once") {
  const Home home;
  for (const char* script : {
           "echo 2 >>log; test $(wc -l <log) = 2",
           "test $(cat state) = 1; echo 2 >new; mv new state; test $(cat state) = 2",
           "test $(cat ../data/results) = 1; echo 2 >>../data/results",
           "echo 2 >>$HOME/project/log; sed -i s/1/3/ $HOME/project/state; grep 3 state",
           "echo 2 >>link; test $(wc -l <../data/results) = 2",
           "file=$(mktemp); echo 2 >$file; cat $file; rm $file",
           "mkdir out; cd out; echo 2 >a; cat ../log a; cd ..; test -f out/a",
           "rm -r sub; test ! -e sub/a; mkdir sub; test -z \"$(ls sub)\"",
           "mv sub other; echo 2 >>other/a; test $(wc -l <other/a) = 2; test ! -e sub",
           "touch new; rm log; test \"$(echo *)\" = 'link new state sub'",
           "ln log second; echo 2 >>second; test $(wc -l <log) = 2",
           "ln -sf /proc/self/fd/3 log; (echo 2 >log) 3>&1 | cat",
           "chmod 600 ../data/results; truncate -s 0 state; test ! -s state; rm log",
           "printf '#!/bin/sh\\necho 2 >>log' >new; chmod +x new; ./new",
           "mkfifo pipe; echo 2 >pipe & cat pipe >>log; rm pipe",
           "(sleep 0.1; echo 2 >>log) &",
           "echo 2 >/dev/stdout | cat; echo 3 >/dev/null",
           "if echo 4 2>/dev/null >/etc/new; then exit 1; fi",
           "mkdir -p locked/in; chmod 500 locked/in",
           "cd; mkdir -p .cache/app; echo 2 >>.cache/app/a",
       })
    check_as_plain_run(home, script);
}

TEST_CASE("so does a program that uses SQLite or maps a file or serves itself") {
  need_program("/usr/bin/python3");
  const Home home;
  for (const char* code : {
           "db = sqlite3.connect('db'); db.execute('create table t(a)'); db.commit()",
           "db = sqlite3.connect('db'); db.execute('pragma journal_mode=wal')\n"
           "db.execute('create table t(a)'); db.commit(); db.close()",
           "f = open('state', 'r+b'); m = mmap.mmap(f.fileno(), 0); m[0] += 1; assert m[0] == 50",
           "os.fchmod(os.open('log', os.O_RDONLY), os.stat('log').st_mode ^ 0o040)",
           "shutil.copytree('sub', 'copy'); shutil.rmtree('sub'); assert os.listdir('copy') == "
           "['a']",
           "with tempfile.TemporaryFile() as f: f.write(b'1')",
           "s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname())",
           "s = socket.socket(socket.AF_UNIX); s.bind('s'); s.listen()\n"
           "socket.socket(socket.AF_UNIX).connect('s')",
           "import multiprocessing; assert multiprocessing.Pool(2).map(abs, [-1]) == [1]",
       })
    check_as_plain_run(home, python(code));
}

TEST_CASE("100 GB of data beside a program are read and not copied") {
  check_as_plain_run(Home(), "head -c 5 huge | wc -c >>log; ls", "truncate -s 100G huge");
}

TEST_CASE("a check run that must be refused something says what it was") {
  const Home home;
  for (const auto& [set_up, script, tried] :
       {words("truncate -s 2G huge", "echo 2 >>huge", "change ~/project/huge"),
        words("mkfifo pipe && { echo 2 >pipe & }", "cat pipe >>log", "open ~/project/pipe"),
        words("exec 5>>log", "echo 2 >>/dev/fd/5", "open /dev/fd/5"),
        words("{ sleep 9 >/dev/null 2>&1 & } && export OTHER=$!", "kill $OTHER",
              "signal process")}) {
    home.reset();
    const os::Completed done = home.shell(
        fmt::format("{} && {}", set_up, Home::culab_line(std::string(script), "--strict")));
    INFO(done.err);
    CHECK(done.exit.code == 3);
    CHECK(home.row().status == Status::ok);
    CHECK_CONTAINS(gaps_of(home.row()), tried);
    CHECK(home.read("log") ==
          (contains(script, "pipe") || contains(script, "fd") ? "1\n2\n" : "1\n"));
  }
}

TEST_CASE("a server that the program did not start hears from its real run alone") {
  need_program("/usr/bin/python3");
  const Home home;
  sockaddr_in by_port{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  sockaddr_un by_path{.sun_family = AF_UNIX};
  (home.box / "server").string().copy(by_path.sun_path, sizeof by_path.sun_path - 1);
  const Server port_server(by_port), path_server(by_path);
  permissions(home.box / "server", std::filesystem::perms::all);

  const int port = ntohs(by_port.sin_port);
  const std::string to_port =
      python(fmt::format("socket.create_connection(('127.0.0.1', {}))", port));
  CHECK(home.shell(Home::culab_line(to_port)).exit.ok());
  CHECK(port_server.callers() == 1);
  CHECK_CONTAINS(gaps_of(home.row()), fmt::format("connect to port {} of 127.0.0.1", port));

  CHECK(
      home.shell(Home::culab_line(python("socket.socket(socket.AF_UNIX).connect('../../server')")))
          .exit.ok());
  CHECK(path_server.callers() == 1);
  CHECK_CONTAINS(gaps_of(home.row()), "/server");

  CHECK(home.shell(Home::culab_line(to_port, "--safe-to-rerun")).exit.ok());
  CHECK(port_server.callers() == 2);
}

TEST_CASE("where there is no fence a program runs once unless it is declared safe") {
  const Home home;
  for (const std::string calls : {"ptrace", "seccomp,prctl", "process_vm_readv"}) {
    const std::string without =
        "ASAN_OPTIONS=detect_leaks=0 ${CULAB%culab}without_call " + calls + " ";
    home.reset();
    CHECK(home.shell(without + Home::culab_line("echo 2 >>log")).exit.ok());
    CHECK(home.read("log") == "1\n2\n");
    CHECK_CONTAINS(gaps_of(home.row()), "Accesses out of bounds");
    CHECK_CONTAINS(gaps_of(home.row()), "--safe-to-rerun");
    CHECK(home.shell(without + Home::culab_line("echo 3 >>log", "--safe-to-rerun")).exit.ok());
    CHECK(home.read("log") == "1\n2\n3\n3\n");
  }
}

TEST_CASE("a quick run has no check runs") {
  const Home home;
  const os::Completed done =
      home.shell(Home::culab_line("echo $CULAB_WATCH_CLOCKS >>log", "--quick --strict"));
  CHECK(done.exit.ok());
  CHECK(home.read("log") == "1\n1\n");  // Only the tracer sets that.
  CHECK_FALSE(contains(done.err, "check run"));
  CHECK_CONTAINS(gaps_of(home.row()), "this was a quick run");
}

TEST_CASE("the check run of a long program is cut short and its real run is traced") {
  const Home home;
  // Only a check run has no descriptor 5.
  CHECK(home.shell("exec 5</dev/null; " +
                   Home::culab_line("(: <&5) || sleep 1000; echo $CULAB_WATCH_CLOCKS >>log"))
            .exit.ok());
  CHECK(home.read("log") == "1\n1\n");
}

TEST_CASE("culab can be killed at any moment of a check run") {
  const Home home;
  const Tree before = tree_of(home.folder(), true);
  const std::string marker = home.box / "marker";
  const std::string script = fmt::format(
      "setsid sh -c 'while :; do echo 2 >>../data/results; done' {} & "
      "while :; do echo 2 >>log; mv state old; mv old state; rm -r sub; mkdir sub; done",
      marker);
  std::mt19937 random(1);
  for (int round = 0; round < 12; ++round) {
    os::Process culab(home.command("exec " + Home::culab_line(script)));
    std::string said;
    REQUIRE(eventually([&] { return culab.read(said, said, 5), contains(said, "check run"); }));
    std::this_thread::sleep_for(std::chrono::milliseconds(random() % 120));
    culab.signal(round % 3 == 0 ? SIGTERM : SIGKILL);
    finish(culab);
    CHECK(eventually([&] { return !any_process_mentions(marker); }));
    REQUIRE(tree_of(home.folder(), true) == before);
  }
}
