#include "subject/capture/parameters.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "capture/symbols.hpp"

namespace culab {
namespace {

std::string name_in(Dwarf_Die& entry, unsigned attribute = DW_AT_name) {
  Dwarf_Attribute found{};
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, attribute, &found));
  return text != nullptr ? text : "";
}

Dwarf_Word number_in(Dwarf_Die& entry, unsigned attribute) {
  Dwarf_Attribute found{};
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr_integrate(&entry, attribute, &found), &number);
  return number;
}

std::vector<Dwarf_Die> children_of(Dwarf_Die entry) {
  std::vector<Dwarf_Die> children;
  for (bool more = dwarf_child(&entry, &entry) == 0; more;
       more = dwarf_siblingof(&entry, &entry) == 0)
    children.push_back(entry);
  return children;
}

std::string number_of_base_type(Dwarf_Die& type, std::size_t bytes) {
  const Dwarf_Word encoding = number_in(type, DW_AT_encoding);
  if (encoding == DW_ATE_float) return fmt::format("float{}", 8 * bytes);
  if (bytes == 1 && name_in(type) == "char") return "";  // It may stand for any memory.
  return fmt::format(
      "{}int{}", encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ? "" : "u", 8 * bytes);
}

class TypeReader {
 public:
  explicit TypeReader(Signature& signature) : signature_(signature) {}

  /// Of a parameter, a member, a pointer or an array.
  const DataType* type_of(Dwarf_Die entry) {
    Dwarf_Attribute attribute{};
    Dwarf_Die type{};
    if (dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &type) == nullptr ||
        dwarf_peel_type(&type, &type) != 0)
      return &signature_.types.emplace_back();
    const auto [known, is_new] = known_.try_emplace(dwarf_dieoffset(&type));
    if (!is_new) return known->second;
    DataType& made = signature_.types.emplace_back();
    known->second = &made;
    fill(made, type);
    return &made;
  }

 private:
  void fill(DataType& made, Dwarf_Die& type) {
    constexpr std::size_t most_listed_elements = 64;
    Dwarf_Word bytes = 0;
    dwarf_aggregate_size(&type, &bytes);
    made.bytes = bytes;
    const int tag = dwarf_tag(&type);
    if (tag == DW_TAG_base_type) made.number = number_of_base_type(type, bytes);
    if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type) made.pointee = type_of(type);
    if (tag == DW_TAG_array_type) {
      const DataType* element = type_of(type);
      made.number = element->number;
      const std::size_t count =
          element->number.empty() && element->bytes > 0 ? bytes / element->bytes : 0;
      for (std::size_t index = 0; index < std::min(count, most_listed_elements); ++index)
        made.members.push_back({std::to_string(index), index * element->bytes, element});
    }
    if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) fill_struct(made, type);
  }

  void fill_struct(DataType& made, Dwarf_Die& type) {
    const std::string name = name_in(type);
    if (has({"__half", "__half2"}, name)) made.number = "float16";
    if (has({"__nv_bfloat16", "__nv_bfloat162"}, name)) made.number = "bfloat16";
    if (!made.number.empty()) return;
    std::size_t covered = 0;
    for (Dwarf_Die& child : children_of(type)) {
      const bool holds_data =
          dwarf_tag(&child) == DW_TAG_member || dwarf_tag(&child) == DW_TAG_inheritance;
      if (!holds_data || dwarf_hasattr(&child, DW_AT_declaration) != 0) continue;
      made.members.push_back(
          {name_in(child), number_in(child, DW_AT_data_member_location), type_of(child)});
      if (made.members.back().type->number == made.members[0].type->number)
        covered += made.members.back().type->bytes;
    }
    if (covered > 0 && covered == made.bytes) made.number = made.members[0].type->number;
  }

  Signature& signature_;
  std::map<Dwarf_Off, const DataType*> known_;
};

struct Search {
  std::string symbol;
  std::size_t parameter_count = 0;
  std::vector<std::vector<Dwarf_Die>> exact, by_name;  // The parameters of each function.
  std::vector<Dwarf_Die> variables;

  void look_in(Dwarf_Die scope) {
    for (Dwarf_Die& entry : children_of(scope)) {
      if (dwarf_tag(&entry) == DW_TAG_namespace) look_in(entry);
      if (dwarf_tag(&entry) == DW_TAG_variable) variables.push_back(entry);
      if (dwarf_tag(&entry) != DW_TAG_subprogram) continue;
      const std::string linkage = name_in(entry, DW_AT_linkage_name), name = name_in(entry);
      // A private function has no linkage name.
      if (linkage.empty() ? name.empty() || !contains(symbol, name.substr(0, name.find('<'))) ||
                                !capture::is_named(symbol, name)
                          : linkage != symbol)
        continue;
      std::vector<Dwarf_Die> parameters = children_of(entry);
      std::erase_if(parameters,
                    [](Dwarf_Die& child) { return dwarf_tag(&child) != DW_TAG_formal_parameter; });
      if (parameters.size() == parameter_count)
        (linkage.empty() ? by_name : exact).push_back(parameters);
    }
  }
};

/// "float32" for "float const*" and "float4*". Empty for all else.
std::string number_of_pointer(const std::string& parameter) {
  static const std::map<std::string, std::string> numbers{{"float", "float32"},
                                                          {"double", "float64"},
                                                          {"__half", "float16"},
                                                          {"__nv_bfloat16", "bfloat16"},
                                                          {"__nv_bfloat162", "bfloat16"},
                                                          {"int", "int32"},
                                                          {"unsigned int", "uint32"},
                                                          {"long", "int64"},
                                                          {"unsigned long", "uint64"},
                                                          {"long long", "int64"},
                                                          {"unsigned long long", "uint64"}};
  if (!parameter.ends_with('*') || parameter.ends_with("**")) return "";
  std::string type = parameter.substr(
      0, std::min({parameter.find(" const"), parameter.find(" volatile"), parameter.find('*')}));
  if (!numbers.contains(type) &&
      (type.ends_with('2') || type.ends_with('3') || type.ends_with('4')))
    type.pop_back();
  return numbers.contains(type) && parameter.find('*') + 1 == parameter.size() ? numbers.at(type)
                                                                               : "";
}

}  // namespace

Signature read_signature(const os::Path& executable, const std::string& symbol,
                         std::size_t parameter_count) {
  Signature signature;
  const os::Descriptor file = os::open_to_read(executable);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin(file.number(), DWARF_C_READ),
                                                      dwarf_end);
  if (!dwarf) return signature;
  Search search{symbol, parameter_count};
  Dwarf_Die root{};
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0;)
    search.look_in(root);

  TypeReader reader(signature);
  for (Dwarf_Die& variable : search.variables) {
    const DataType* type = reader.type_of(variable);
    const auto [known, is_new] = signature.variables.try_emplace(name_in(variable), type);
    if (!is_new && known->second != type) known->second = &signature.types.emplace_back();
  }
  // Private overloads cannot be told apart. One function may be described twice, though.
  const auto read_parameters = [&](std::vector<Dwarf_Die>& entries) {
    std::vector<Member> parameters;
    parameters.reserve(entries.size());
    for (Dwarf_Die& entry : entries) {
      const std::string name = name_in(entry);  // nvcc renames most, to __cuda_0 and so on.
      parameters.push_back({name.starts_with("__cuda_") ? "" : name, 0, reader.type_of(entry)});
    }
    return parameters;
  };
  auto& functions = search.exact.empty() ? search.by_name : search.exact;
  if (functions.empty()) return signature;
  const std::vector<Member> first = read_parameters(functions[0]);
  const auto agrees = [&](std::vector<Dwarf_Die>& other) {
    return std::ranges::equal(first, read_parameters(other), {}, &Member::type, &Member::type);
  };
  if (!search.exact.empty() || std::ranges::all_of(functions, agrees)) signature.parameters = first;
  return signature;
}

Signature demangle_signature(const std::string& symbol) {
  Signature signature;
  for (const std::string& type : capture::parameter_types_in(capture::plain_name(symbol))) {
    const DataType& pointee = signature.types.emplace_back(DataType{number_of_pointer(type)});
    signature.parameters.push_back(
        {"", 0, &signature.types.emplace_back(DataType{.pointee = &pointee})});
  }
  return signature;
}

}  // namespace culab
