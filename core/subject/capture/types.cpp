#include "subject/capture/types.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "capture/pointers.hpp"
#include "capture/symbols.hpp"
#include "subject/capture/parameters.hpp"

namespace culab {
namespace {

constexpr std::size_t most_followed = 4096, most_name_bytes = 60;

class BlockDescriber {
 public:
  BlockDescriber(capture::Launch& launch, os::Path folder)
      : blocks_(launch.blocks), folder_(std::move(folder)) {}

  /// Gives each pointer in the bytes of a value the type that the value's own says.
  void follow(std::string_view bytes, const DataType* type, const std::string& name) {
    capture::for_each_pointer(
        bytes, blocks_, [&](std::size_t at, std::uint64_t address, std::size_t block) {
          const auto [pointee, path] =
              find_pointer(type, type != nullptr && type->bytes > 0 ? at % type->bytes : at);
          reach(block, address, pointee, name + path);
        });
  }

  void reach(std::size_t block, std::uint64_t address, const DataType* type,
             const std::string& name) {
    types_[block].insert(type != nullptr && !type->number.empty() ? type->number
                                                                  : capture::unknown_type);
    if (blocks_[block].name.empty()) blocks_[block].name = name;
    if (blocks_[block].holds_pointers && seen_.insert({block, type}).second)
      unread_.push_back({block, address, type});
  }

  void finish() {
    while (!unread_.empty()) {
      const auto [block, address, type] = unread_.front();
      unread_.pop_front();
      follow(read_from(block, address, type), type, blocks_[block].name);
    }
    std::map<std::string, int> taken;
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      capture::Block& block = blocks_[index];
      if (types_[index].size() == 1) block.type = *types_[index].begin();
      if (block.name.empty() || block.name.size() > most_name_bytes) block.name = "memory";
      if (const int count = ++taken[block.name]; count > 1) block.name += fmt::format("_{}", count);
    }
  }

 private:
  /// What the pointer at that offset points to, and the members on the way to it.
  static std::pair<const DataType*, std::string> find_pointer(const DataType* type,
                                                              std::size_t offset) {
    if (type == nullptr) return {};
    if (type->pointee != nullptr && offset == 0) return {type->pointee, ""};
    for (const Member& member : type->members) {
      if (offset < member.offset || offset >= member.offset + member.type->bytes) continue;
      const auto [pointee, path] = find_pointer(member.type, offset - member.offset);
      return {pointee, (member.name.empty() ? "" : "." + member.name) + path};
    }
    return {};
  }

  [[nodiscard]] std::string read_from(std::size_t block, std::uint64_t address,
                                      const DataType* type) const {
    const std::uint64_t offset = address - blocks_[block].address;
    const std::size_t element =
        std::max<std::size_t>(sizeof address, type != nullptr ? type->bytes : 0);
    std::string bytes(
        std::min<std::uint64_t>(blocks_[block].bytes - offset, most_followed * element), '\0');
    std::ifstream(folder_ / capture::before_file(block), std::ios::binary)
        .seekg(static_cast<std::streamoff>(offset))
        .read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    return bytes;
  }

  struct Unread {
    std::size_t block;
    std::uint64_t address;
    const DataType* type;
  };

  std::vector<capture::Block>& blocks_;
  os::Path folder_;
  std::map<std::size_t, std::set<std::string>> types_;
  std::set<std::pair<std::size_t, const DataType*>> seen_;
  std::deque<Unread> unread_;
};

}  // namespace

void describe_blocks(capture::Launch& launch, const os::Path& folder, const os::Path& executable) {
  const Signature described = read_signature(executable, launch.symbol, launch.arguments.size());
  const Signature demangled = demangle_signature(launch.symbol);
  const std::vector<Member>& parameters =
      described.parameters.empty() ? demangled.parameters : described.parameters;
  BlockDescriber describer(launch, folder);
  for (std::size_t index = 0; index < launch.blocks.size(); ++index) {
    const capture::Block& block = launch.blocks[index];
    if (block.variable.empty()) continue;
    const std::string plain = capture::plain_name(block.variable),
                      name = plain.substr(plain.rfind(':') + 1);
    const auto known = described.variables.find(name);
    const bool fits = known != described.variables.end() && known->second->bytes == block.bytes;
    describer.reach(index, block.address, fits ? known->second : nullptr, name);
  }
  for (std::size_t index = 0; index < launch.arguments.size(); ++index) {
    const Member parameter =
        parameters.size() == launch.arguments.size() ? parameters[index] : Member{};
    describer.follow(
        launch.arguments[index], parameter.type,
        parameter.name.empty() ? fmt::format("argument{}", index + 1) : parameter.name);
  }
  describer.finish();
}

}  // namespace culab
