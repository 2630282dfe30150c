#include "cli/wsl.hpp"

#include "base/text.hpp"

namespace culab::cli {

std::vector<Trouble> find_wsl_troubles(const os::Path& root, const os::Path& folder) {
  const os::Path release_file = root / "proc/sys/kernel/osrelease";
  const std::string release = exists(release_file) ? os::read_file(release_file) : "";
  if (contains(release, "Microsoft"))
    return {
        {true,
         "This is WSL 1, which has no GPU. In PowerShell, run: wsl --set-version DISTRIBUTION 2"}};
  if (!contains(release, "microsoft")) return {};

  std::vector<Trouble> troubles;
  const bool has_windows_driver = exists(root / "usr/lib/wsl/lib/libcuda.so.1");
  if (!exists(root / "dev/dxg")) {
    troubles.push_back({true,
                        "Windows gives it no GPU. In PowerShell, run: wsl --update. In a "
                        "container, pass the GPU in."});
  } else if (!has_windows_driver) {
    troubles.push_back({true,
                        "Install NVIDIA's driver in Windows, and never in Linux. Then run wsl "
                        "--shutdown in PowerShell."});
  }
  if (has_windows_driver && exists(root / "usr/lib/x86_64-linux-gnu/libcuda.so.1")) {
    troubles.push_back(
        {false,
         "A Linux driver is installed too, and can hide that of Windows. Remove its packages, "
         "such as nvidia-driver-* and libnvidia-compute-*."});
  }
  const Strings parts = split(folder.string(), '/');
  if (parts.size() > 2 && parts[1] == "mnt" && parts[2].size() == 1)
    troubles.push_back(
        {false,
         "This folder is on a Windows drive, where building is slow. Work under ~ instead."});
  troubles.push_back(
      {false,
       "Windows ends a kernel after about 2 s, and draws its desktop on the same GPU, which culab "
       "cannot detect. "
       "compute-sanitizer needs EnableDebuggerInterface.bat, from the Windows toolkit, run as "
       "administrator."});
  return troubles;
}

}  // namespace culab::cli
