// Nothing private reaches a run's folder.

#include <fmt/format.h>

#include <random>

#include "base/capture.hpp"
#include "base/digest.hpp"
#include "store/privacy.hpp"
#include "support/home.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

void check_absent(const os::Path& folder, const Strings& words) {
  const Tree tree = tree_of(folder);
  REQUIRE(tree.contains("results.json"));
  for (const auto& [file, text] : tree) {
    for (const std::string& word : words) {
      INFO(file << " holds " << word);
      CHECK_FALSE(contains(text, word));
    }
  }
}

}  // namespace

TEST_CASE(
    "secrets on the command line are masked wherever they appear and still reach the program") {
  Sandbox box;
  box.environment.emplace_back("HF_TOKEN=hf_inherited");
  box.write_program("show", "echo \"$@\" $HF_TOKEN | tee seen");
  const Strings secrets{"MADEUP1",  "MADE UP\"2", "MADEUP3", "MADEUP4",
                        "MADEUP55", "MADEUP6",    "zq7"};
  REQUIRE(box.culab({"run",
                     "show",
                     "--out",
                     "out",
                     "--with-source",
                     "--",
                     "--api-key",
                     secrets[0],
                     "--password=" + secrets[1],
                     "dbSecret=" + secrets[2],
                     "https://me:" + secrets[3] + "@example.com/",
                     "Authorization: Bearer " + secrets[4],
                     "{\"access_token\": \"" + secrets[5] + "\"}",
                     "--token",
                     secrets[6],
                     "--max-tokens",
                     "100000000",
                     "--key",
                     "42",
                     "--key-type",
                     "uint64_t"})
              .code == 0);
  check_absent(box / "out", {"MADE", "zq7", "hf_inherited"});
  for (const std::string& secret : secrets) CHECK_CONTAINS(box.read("seen"), secret);
  CHECK_CONTAINS(box.results().results.at(0).output,
                 "> --max-tokens 100000000 --key 42 --key-type uint64_t <masked-");
}

TEST_CASE("so are those of a config and Slurm's account and address") {
  const Sandbox box;
  const std::string config = R"(experiments:
  - program: sh
    params: {k: [MADEUP1, MADEUP2], password: MADEUP3}
    args: [-c, 'echo $WANDB_API_KEY "$@" >&2; cat', --auth-token, "{k}", "{password}"]
    env: {WANDB_API_KEY: MADEUP4}
    stdin: "token=MADEUP5"
slurm: {shards: 2, account: MADEUP6, options: [--mail-user=MADEUP7@example.com]}
)";
  REQUIRE(box.run(config, {"--set", "password=MADEUP8", "--with-source"}).code == 0);
  check_absent(box / "out", {"MADEUP"});
  CHECK(box.culab({"run", "config.yaml", "--out", "out", "--set", "password=MADEUP8", "--resume"})
            .code == 0);
  CHECK_CONTAINS(box.culab({"run", "out/sources/config.yaml", "--out", "theirs"}).text,
                 "in place of a secret");
  box.write("config.yaml", "title: Other\n" + config);
  CHECK(box.culab({"report", "out", "--config", "config.yaml"}).code == 0);
  check_absent(box / "out", {"MADEUP"});
}

TEST_CASE("a secret is known by its name and ordinary settings are not") {
  const auto hides = [](const std::string& arguments, std::string text) {
    Privacy("experiments: [{program: p, args: [" + arguments + "]}]", {}).hide(text);
    return text.starts_with("<masked-") && text.ends_with('>');
  };
  for (const char* arguments :
       {"--api-keys, Zq81xx7", "--db-pass, Zq81xx7", "MYSQL_PWD=Zq81xx7", "-DAPI_KEY=Zq81xx7",
        "'https://Zq81xx7@example.com/a.git'", "-H, 'Authorization: Bearer Zq81xx7'",
        "'https://example.com/?a=1&token=Zq81xx7&b=2'"}) {
    INFO(arguments);
    CHECK(hides(arguments, "Zq81xx7"));
  }
  CHECK(hides("'postgres://me:a@Zq81@example.com/'", "a@Zq81"));
  CHECK(hides(R"(--password, 'Zq81\abc')", R"(Zq81\\abc)"));
  for (const char* flag : {"--sort-key", "--metric_key", "--pad_token", "--no-token", "--tokenizer",
                           "--monkey", "--pass"})
    CHECK_FALSE(hides(flag + std::string(", loss"), "loss"));
}

TEST_CASE("nothing private is left where the excerpt of a program's output is cut") {
  Sandbox box;
  box.environment.insert(box.environment.end(),
                         {"HOME=" + (box / "MADEUPhome").string(), "USER=MADEUPuser"});
  // An excerpt has 8,192 bytes from each end, in at most 60 and 20 lines.
  box.write_program("cut", R"sh(
spaces() { printf "%$((8192 - ${#1} + 2))s" ""; }
echo "$(spaces "$1")$1 and $1$(spaces "$1.")"
(seq 59; echo "$SSH_KEY"; seq 100; echo "$SSH_KEY"; seq 19) >&2)sh");
  const std::string config = R"yaml(experiments:
  - program: sh
    params: {name: [API_TOKEN, HOME, USER]}
    args: [-c, './cut "$(printenv {name})"']
    env: {API_TOKEN: xxMADEUP1234, SSH_KEY: "MADEUPfirst\nMADEUPsecond"}
)yaml";
  REQUIRE(box.run(config).code == 0);
  check_absent(box / "out", {"MADE", "DEUP"});
  const Run run = box.results();
  for (const auto& [index, mask] : {std::pair{0, "<masked-"}, {1, "~"}, {2, "<user>"}})
    CHECK_CONTAINS(run.results.at(index).output, std::string("]\n…") + mask);
}

TEST_CASE("wherever a text is cut, at most two characters of a secret stay together") {
  std::mt19937 random(1);
  const auto letters = [&](std::string_view alphabet, std::size_t count) {
    std::string text;
    while (text.size() < count) text += alphabet[random() % alphabet.size()];
    return text;
  };
  // Few letters, so that secrets resemble each other and repeat themselves. Nothing else has them.
  constexpr std::string_view secret_letters = "QXZ";
  for (int round = 0; round < 2000; ++round) {
    const auto line = [&] { return letters(secret_letters, 8 + random() % 20); };
    const Strings secrets{line(), line(), join({line(), line(), line()}, "\n")};
    const Privacy privacy(fmt::format(R"(env: {{A_KEY: {}, B_KEY: {}, C_KEY: "{}"}})", secrets[0],
                                      secrets[1], join(split(secrets[2], '\n'), "\\n")),
                          {});
    std::string whole;
    for (int i = 0; i < 4; ++i) whole += secrets[random() % 3] + letters("ab \n", 1 + random() % 9);

    Capture capture({1 + random() % 5, 1 + random() % 5, 1 + random() % 60});
    for (const char letter : whole) capture.add({&letter, 1});
    for (std::string text : {capture.text(), shortened(whole, random() % whole.size()),
                             shortened(capture.text(), random() % capture.text().size())}) {
      INFO("round " << round << ": " << text);
      privacy.hide(text);
      std::size_t together = 0, most_together = 0;
      for (const char letter : text) {
        together = contains(secret_letters, {&letter, 1}) ? together + 1 : 0;
        most_together = std::max(most_together, together);
      }
      REQUIRE(most_together <= 2);
    }
  }
}

TEST_CASE("what stands next to a cut and is not private stays") {
  const std::string plain = "Loading… done… …and saving Z…";
  std::string text = plain;
  Privacy("env: {API_KEY: Zq81xx7a}", {}).hide(text);
  CHECK(text == plain);
}

TEST_CASE("compare sees that a masked argument has changed") {
  const Sandbox box;
  for (const char* key : {"first", "second"})
    REQUIRE(box.culab({"run", "true", "--out", key, "--", "--column-key", key}).code == 0);
  CHECK_CONTAINS(box.culab({"compare", "first", "second", "--threshold", "1000%"}).text,
                 "arguments");
}

TEST_CASE("piped input is recorded by its size and digest and is kept nowhere") {
  const Home home;
  for (const std::size_t lines : {1, 5000}) {
    REQUIRE(
        home.shell(fmt::format("yes PRIVATE | head -n {} | {}", lines, Home::culab_line("wc -l")))
            .exit.ok());
    const PipedInput input = home.row().program->input.value();
    CHECK(input.bytes == 8 * lines);
    CHECK(input.digest == digest(join(Strings(lines, "PRIVATE\n"), "")));
    check_absent(home.box / "reports/out", {"PRIVATE", home.folder()});
    CHECK_FALSE(exists(home.folder() / ".cache"));
    CHECK(tree_of(home.box / "tmp").empty());
  }
}

TEST_CASE("no home path or user name is in a run's folder") {
  Sandbox box;
  const std::string home = box / "home/ada7", scratch = box / "scratch/ada7";
  box.environment.insert(box.environment.end(), {"HOME=" + home, "USER=ada7"});
  for (const std::string& folder : {home, scratch}) os::write_file(folder + "/data.txt", "1\n");
  const Ran ran = box.run(fmt::format(R"(experiments:
  - program: sh
    params: {{file: [{0}/data.txt, {1}/data.txt]}}
    args: [-c, 'echo $HOME $USER@host {{file}}']
    stdin_file: "{{file}}"
    expect: [{{where: {{file: {0}/data.txt}}, status: ok}}]
)",
                                      home, scratch));
  CHECK_CONTAINS(ran.text, "1 expectation held");
  check_absent(box / "out", {"ada7"});
  CHECK_CONTAINS(box.read("out/results.csv"), "scratch/<user>/data.txt");
  CHECK(box.results().results.at(0).output == "~ <user>@host ~/data.txt\n");
}
