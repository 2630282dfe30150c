#include "data/raw_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "base/names.hpp"
#include "base/text.hpp"

namespace culab {
namespace {

constexpr std::size_t least_bytes_of_text = 32;  // A few numbers can look like letters by chance.

/// As .f32, .bf16 and .uint8 do.
bool names_number_type(const std::string& ending) {
  const std::size_t bits = std::min(ending.find_first_of("0123456789"), ending.size());
  return has({".f", ".fp", ".float", ".bf", ".bfloat", ".i", ".int", ".u", ".uint"},
             ending.substr(0, bits)) &&
         has({"8", "16", "32", "64"}, ending.substr(bits));
}

void require_raw_name(std::string_view name) {
  std::string ending = std::filesystem::path(name).extension();
  std::ranges::transform(ending, ending.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  if (has({"", ".bin", ".raw", ".dat"}, ending) || names_number_type(ending)) return;
  if (ending == ".npy")
    throw UsageError("it does not start as a .npy file does; write it with numpy.save");
  if (has({".pkl", ".pickle", ".pt", ".pth"}, ending))
    throw UsageError("it is a pickle, which could run code; write the array with numpy.save");
  throw UsageError(fmt::format(
      "by its extension, {}, it is neither a .npy file nor raw numbers; write the array with "
      "numpy.save or, if the file does hold nothing but raw numbers, rename it to end in .bin",
      ending));
}

/// PyTorch's checkpoints, for one, are ZIP archives that often end in .bin.
void refuse_known_formats(std::string_view contents) {
  for (const auto& [start, format] :
       {words("PK\x03\x04", "a ZIP archive"), words("\x1F\x8B\x08", "compressed with gzip"),
        words("\x89HDF", "an HDF5 file"), words("\x89PNG", "a PNG image"),
        words("PAR1", "a Parquet file"), words("GGUF", "a GGUF file")}) {
    if (contents.starts_with(start))
      throw UsageError(
          fmt::format("it is {}, and not raw numbers; write the array with numpy.save", format));
  }
}

void refuse_text(std::string_view contents) {
  if (!contents.empty() && contents.find_first_not_of("0123456789+-.eE,; \t\r\n") == contents.npos)
    throw UsageError("it holds numbers as text; read them with numpy.loadtxt, and use numpy.save");
  const auto is_letter = [](unsigned char byte) {
    return std::isprint(byte) != 0 || std::isspace(byte) != 0;
  };
  if (contents.size() >= least_bytes_of_text && std::ranges::all_of(contents, is_letter) &&
      contents.find_first_of(",\n") != contents.npos)
    throw UsageError("it holds text, and not raw numbers; write the array with numpy.save");
}

}  // namespace

void require_raw(std::string_view name, std::string_view contents, std::size_t number_bytes) {
  if (contents.starts_with("version https://git-lfs"))
    throw UsageError("it is a Git LFS pointer, and not the data; fetch that with 'git lfs pull'");
  require_raw_name(name);
  refuse_known_formats(contents);
  if (number_bytes > 1) refuse_text(contents);  // A plugin that reads bytes may want text.
}

}  // namespace culab
