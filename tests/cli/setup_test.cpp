// Getting started on machines that are described by their files and programs.

#include "base/system.hpp"
#include "cli/wsl.hpp"
#include "support/test.hpp"

using namespace culab;
using namespace culab::test;

TEST_CASE("doctor knows the usual troubles of WSL") {
  const Sandbox box;
  const auto troubles = [&](const char* folder = "/home/u") {
    std::string text;
    for (const cli::Trouble& trouble : cli::find_wsl_troubles(box / "", folder))
      text += (trouble.fatal ? "FAIL " : "note ") + trouble.text + "\n";
    return text;
  };
  box.write("proc/sys/kernel/osrelease", "6.1.0-18-amd64\n");
  CHECK(troubles().empty());
  box.write("proc/sys/kernel/osrelease", "4.4.0-19041-Microsoft\n");
  CHECK_CONTAINS(troubles(), "FAIL This is WSL 1");
  box.write("proc/sys/kernel/osrelease", "5.15.153.1-microsoft-standard-WSL2\n");
  CHECK_CONTAINS(troubles(), "FAIL Windows gives it no GPU");
  box.write("dev/dxg", "");
  CHECK_CONTAINS(troubles(), "FAIL Install NVIDIA's driver in Windows");
  box.write("usr/lib/wsl/lib/libcuda.so.1", "");
  CHECK(troubles().starts_with("note Windows ends a kernel"));
  CHECK_CONTAINS(troubles("/mnt/c/Users/u"), "Windows drive");
  box.write("usr/lib/x86_64-linux-gnu/libcuda.so.1", "");
  CHECK_CONTAINS(troubles(), "A Linux driver is installed too");
}

TEST_CASE("lab says in a line what to install") {
  Sandbox box;
  box.write("lab", os::read_file(source_folder / "lab"));
  // Only what lab needs to look around, so that it finds no conda and can install nothing.
  for (const char* name :
       {"bash", "dirname", "readlink", "mkdir", "sed", "sort", "head", "tail", "paste", "find"}) {
    create_directories(box / "bin");
    create_symlink(os::find_program(name).value(), box / "bin" / name);
  }
  box.write("cuda/include/cupti_activity.h", "");
  box.environment = {"PATH=" + (box / "bin").string(), "CUDA_HOME=" + (box / "cuda").string(),
                     "CXX=g++"};
  const auto complaint = [&](const std::string& cuda, const std::string& card) {
    box.write_program("cuda/bin/nvcc", "case $1 in --version) echo 'release " + cuda +
                                           ", V' ;; *) echo compute_75 ;; esac");
    box.write_program("bin/nvidia-smi", "echo " + card);
    const Ran ran = box.execute({"bash", "lab", "list"});
    CHECK((ran.code == 2 && split(ran.text, '\n').size() == 1));
    return ran.text;
  };
  CHECK_CONTAINS(complaint("12.0", "8.6"), "is CUDA 12.0, and culab needs 12.1 or later. Install");
  CHECK_CONTAINS(complaint("13.0", "6.1"),
                 "no longer compiles for this GPU (sm_61). Install the CUDA Toolkit 12.9");
  CHECK_CONTAINS(complaint("13.0", "12.0"), "packages for g++ cmake");
  box.write_program("bin/cmake", "echo cmake version 3.16.3");
  CHECK_CONTAINS(complaint("12.1", "8.6"), "needs at least CMake 3.22");
}
