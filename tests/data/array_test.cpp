// Files that NumPy wrote, read directly and through a plugin.

#include "base/error.hpp"
#include "data/array_file.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

namespace {

const NumberType floats{'f', 4, 1, "float32"};

std::string fixture(const std::string& name) {
  return os::read_file(source_folder / "tests/fixtures/arrays" / (name + ".npy"));
}

/// 24 floats, from 0 up.
std::string counting(float step = 1) {
  std::string bytes;
  for (int i = 0; i < 24; ++i) {
    const float value = step * static_cast<float>(i);
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  return bytes;
}

std::string refusal(const std::string& contents, const std::string& name = "a.npy") {
  try {
    parse_array(name, contents, floats);
    return "";
  } catch (const UsageError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("every version and order that NumPy writes gives the same array") {
  for (const char* name : {"version1", "version2", "version3", "fortran", "big_endian_fortran"}) {
    INFO(name);
    const ArrayData array = parse_array("a.npy", fixture(name), floats);
    CHECK(array.bytes == counting());
    CHECK(array.shape == std::vector<std::uint64_t>{2, 3, 4});
  }
  CHECK(parse_array("a.npy", fixture("complex"), {'f', 4, 2}).bytes == counting());
  CHECK(parse_array("a.npy", fixture("scalar"), floats).bytes.size() == 4);
  CHECK(parse_array("a.npy", fixture("empty"), floats).bytes.empty());
  CHECK(parse_array("a.bin", counting(), floats).shape == std::vector<std::uint64_t>{24});
}

TEST_CASE("a file that cannot be read rightly is refused with the cause") {
  CHECK_CONTAINS(refusal(fixture("float64")), "it holds float64, and the plugin reads float32");
  CHECK_CONTAINS(refusal(fixture("objects")), "pickled");
  CHECK_CONTAINS(refusal(fixture("records")), "records with fields");
  CHECK_CONTAINS(refusal(fixture("text")), "is not numeric");
  CHECK_CONTAINS(refusal(fixture("version1") + "more"), "4 bytes more than its shape");
  CHECK_CONTAINS(refusal("\x80\x04..", "a.pkl"), "a pickle");
  CHECK_CONTAINS(refusal("PK\x03\x04", "a.npz"), "neither a .npy file nor raw");
  CHECK_CONTAINS(refusal("abcde", "a.bin"), "not a whole number of elements");
  CHECK_CONTAINS(refusal("1.0 2.0\n", "a.dat"), "numbers as text");
  const std::string whole = fixture("version2");
  for (std::size_t size = 6; size < whole.size(); ++size)
    CHECK_CONTAINS(refusal(whole.substr(0, size)), "cut short");
}

TEST_CASE("only a file that is plainly raw is read as raw numbers") {
  for (const char* name : {"a.bin", "A.RAW", "a.dat", "a.f32", "a.float32", "v1.2/weights"})
    CHECK(refusal(counting(), name).empty());
  for (const char* name : {"a.tsv", "a.CSV", "a.json", "a.mtx", "a.hdf5", "a.parquet", "a.png",
                           "a.bin.zst", "a.mp3"}) {
    CHECK_CONTAINS(refusal(counting(), name), "neither a .npy file nor raw numbers");
    CHECK_CONTAINS(refusal(counting(), name), "rename it to end in .bin");
  }
  CHECK_CONTAINS(refusal("PK\x03\x04" + counting(), "pytorch_model.bin"), "a ZIP archive");
  CHECK_CONTAINS(refusal("\x89PNG" + counting(), "image"), "a PNG image");

  const std::string table = "time\tspeed\theight\n1\t20\t300\n2\t40\t600\n";
  CHECK_CONTAINS(refusal(table, "a.dat"), "it holds text");
  CHECK(parse_array("corpus", table, {'u', 1, 1, "uint8"}).bytes == table);

  const std::string pointer =
      "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 9\n";
  for (const char* name : {"a.bin", "a.npy"})
    CHECK_CONTAINS(refusal(pointer, name), "git lfs pull");
}

TEST_CASE("a plugin loads its input and reference from paths that start at the config") {
  const Sandbox box;
  box.write("sub/in é.npy", fixture("fortran"));
  box.write("sub/out.raw", counting(2));
  box.write("sub/c.yaml",
            experiment("loads", "params: {values: in é.npy, doubled: out.raw, remark: '1,000'}"));
  REQUIRE(box.culab({"run", "sub/c.yaml", "--out", "out"}).code == 0);
  CHECK(box.results().results.at(0).verified);
  CHECK(box.results().results.at(0).notes == Strings{"1,000, in 3 dimensions"});

  CHECK_CONTAINS(box.run("experiments:\n  - plugin: loads\n    params: {values: gone.npy}").text,
                 "config.yaml:3: there is no file");
  CHECK_CONTAINS(box.run(experiment("loads", "name: a")).text, "The plugin needs a file");
  box.write("wide.npy", fixture("float64"));
  CHECK_CONTAINS(box.run(experiment("loads", "params: {values: wide.npy}")).text,
                 "wide.npy cannot be used: it holds float64");
}

TEST_CASE("other data in a file is noticed by compare and merge and resume") {
  const Sandbox box;
  box.write("c.yaml", experiment("loads", "params: {values: in.raw}"));
  for (const int step : {1, 2}) {
    box.write("in.raw", counting(static_cast<float>(step)));
    REQUIRE(box.culab({"run", "c.yaml", "--out", std::to_string(step)}).code == 0);
  }
  CHECK_CONTAINS(box.culab({"compare", "1", "2"}).text, "The data in in.raw differ.");
  CHECK_CONTAINS(box.culab({"merge", "1", "2", "--out", "both"}).text, "in.raw held other data");
  CHECK_CONTAINS(box.culab({"run", "c.yaml", "--out", "1", "--resume"}).text, "in.raw has changed");
}

TEST_CASE("a copy of the sources holds the data that --set names, and no earlier data") {
  const Sandbox box;
  box.write("a.raw", counting());
  box.write("b.raw", counting());
  const std::string config = experiment("loads", "params: {values: a.raw}");
  REQUIRE(box.run(config, {"--with-source"}).code == 0);
  REQUIRE(box.run(config, {"--with-source", "--set", "values=" + (box / "b.raw").string()}).code ==
          0);
  CHECK_CONTAINS(box.read("out/report.md"), "culab run sources/config.yaml --set=values=./b.raw");
  CHECK(exists(box / "out/sources/b.raw"));
  CHECK_FALSE(exists(box / "out/sources/a.raw"));
}
