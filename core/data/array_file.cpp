#include "data/array_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "data/raw_file.hpp"

namespace culab {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t most_dimensions = 64;
constexpr std::uint64_t most_bytes = std::uint64_t{1} << 50;

struct Header {
  char order = '<', kind = 'f';
  std::uint64_t item_bytes = 0;
  bool fortran_order = false;
  std::vector<std::uint64_t> shape;
  std::size_t length = 0;  // Of all that stands before the data.
};

[[noreturn]] void refuse_damaged(std::string_view what) {
  throw UsageError(fmt::format("its {} is damaged; save it again with numpy.save", what));
}

std::uint64_t read_number(std::string_view text, std::string_view what) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) refuse_damaged(what);
  return number;
}

/// The header is a Python dictionary. This gives it from the key's value on.
std::string value_of(const std::string& dictionary, const std::string& key) {
  const std::size_t colon = dictionary.find(':', dictionary.find("'" + key + "'"));
  if (colon == std::string::npos) refuse_damaged("header");
  return trimmed(dictionary.substr(colon + 1));
}

void read_type(const std::string& value, Header& header) {
  if (value.starts_with('['))
    throw UsageError("it holds records with fields; save each field as an array of its own");
  const std::string type = value.substr(0, value.find('\'', 1));
  if (type.size() < 3 || type[0] != '\'' || !contains("<>|=", type.substr(1, 1)))
    refuse_damaged("type");
  header.order = type[1];
  header.kind = type[2];
  if (header.kind == 'O')
    throw UsageError("it holds pickled Python objects, which could run code; save plain numbers");
  if (!contains("fiucbV", type.substr(2, 1)))
    throw UsageError(fmt::format("its dtype, {}', is not numeric; save plain numbers",
                                 printable(type.substr(0, 20))));
  header.item_bytes = read_number(type.substr(3), "type");
}

void read_shape(const std::string& value, Header& header) {
  const std::size_t end = value.find(')');
  if (!value.starts_with('(') || end == std::string::npos) refuse_damaged("shape");
  for (const std::string& piece : split(value.substr(1, end - 1), ',')) {
    std::string extent = trimmed(piece);
    if (extent.ends_with('L')) extent.pop_back();  // As Python 2 wrote it.
    if (!extent.empty()) header.shape.push_back(read_number(extent, "shape"));
  }
  if (header.shape.size() > most_dimensions) refuse_damaged("shape");
}

Header read_header(std::string_view contents) {
  const auto byte = [&](std::size_t at) -> std::size_t {
    if (at >= contents.size()) throw UsageError("it is cut short in its header; copy it again");
    return static_cast<unsigned char>(contents[at]);
  };
  const std::size_t version = byte(magic.size());
  if (version < 1 || version > 3)
    throw UsageError(
        fmt::format("it has version {} of the format, and culab reads 1 to 3", version));
  const std::size_t field = magic.size() + 2, start = field + (version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t at = start; at-- > field;) length = length << 8 | byte(at);
  byte(start + length - 1);

  std::string dictionary(contents.substr(start, length));
  std::ranges::replace(dictionary, '"', '\'');
  Header header{.length = start + length};
  read_type(value_of(dictionary, "descr"), header);
  read_shape(value_of(dictionary, "shape"), header);
  const std::string order = value_of(dictionary, "fortran_order");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) refuse_damaged("header");
  return header;
}

std::string name_type(const Header& header) {
  const std::uint64_t bits = 8 * header.item_bytes;
  switch (header.kind) {
    case 'f': return fmt::format("float{}", bits);
    case 'i': return fmt::format("int{}", bits);
    case 'u': return fmt::format("uint{}", bits);
    case 'c': return fmt::format("complex{}", bits);
    case 'b': return "bool";
    default: return fmt::format("an unnamed type of {} bits", bits);
  }
}

void require_type(const Header& header, const NumberType& wanted) {
  const bool same = header.kind == wanted.kind && header.item_bytes == wanted.bytes;
  const bool flags =
      header.kind == 'b' && header.item_bytes == 1 && wanted.kind == 'u' && wanted.bytes == 1;
  const bool pairs = header.kind == 'c' && wanted.kind == 'f' && wanted.lanes == 2 &&
                     header.item_bytes == 2 * wanted.bytes;
  if (same || flags || pairs) return;
  throw UsageError(fmt::format("it holds {}, and the plugin reads {}; convert it with astype",
                               name_type(header), wanted.name));
}

void require_size(const Header& header, std::size_t present) {
  std::uint64_t bytes = std::ranges::count(header.shape, 0) > 0 ? 0 : header.item_bytes;
  for (const std::uint64_t extent : header.shape) {
    if (bytes > 0 && extent > most_bytes / bytes) refuse_damaged("shape");
    bytes *= extent;
  }
  if (present < bytes)
    throw UsageError(
        fmt::format("it is cut short, at {} of {} bytes of data; copy it again", present, bytes));
  if (present > bytes)
    throw UsageError(fmt::format(
        "it has {} bytes more than its shape needs; save one array to a file", present - bytes));
}

std::string from_fortran_order(const std::string& data, const Header& header) {
  std::vector<std::uint64_t> index(header.shape.size()), strides;
  std::uint64_t stride = header.item_bytes, from = 0;
  for (const std::uint64_t extent : header.shape) {
    strides.push_back(stride);
    stride *= extent;
  }
  std::string turned;
  turned.reserve(data.size());
  while (turned.size() < data.size()) {
    turned.append(data, from, header.item_bytes);
    for (std::size_t axis = index.size(); axis-- > 0;) {
      from += strides[axis];
      if (++index[axis] < header.shape[axis]) break;
      from -= strides[axis] * index[axis];
      index[axis] = 0;
    }
  }
  return turned;
}

ArrayData parse_npy(std::string contents, const NumberType& wanted) {
  const Header header = read_header(contents);
  require_type(header, wanted);
  contents.erase(0, header.length);
  require_size(header, contents.size());
  if (header.fortran_order) contents = from_fortran_order(contents, header);
  if (header.order == '>') {
    for (std::size_t at = 0; at < contents.size(); at += wanted.bytes)
      std::reverse(&contents[at], &contents[at] + wanted.bytes);
  }
  return {std::move(contents), header.shape};
}

}  // namespace

std::optional<NumberType> type_of_npy(std::string_view contents) {
  if (!contents.starts_with(magic)) return std::nullopt;
  const Header header = read_header(contents);
  if (header.kind == 'c') return NumberType{'f', header.item_bytes / 2, 2, name_type(header)};
  return NumberType{header.kind, header.item_bytes, 1, name_type(header)};
}

ArrayData parse_array(std::string_view name, std::string contents, const NumberType& wanted) {
  const std::size_t element = wanted.bytes * wanted.lanes;
  ArrayData array;
  if (contents.starts_with(magic)) {
    array = parse_npy(std::move(contents), wanted);
  } else {
    require_raw(name, contents, wanted.bytes);
    array = {.shape = {contents.size() / element}};
    array.bytes = std::move(contents);
  }
  if (array.bytes.size() % element == 0) return array;
  throw UsageError(
      fmt::format("its {} bytes are not a whole number of elements of {} bytes; check its type",
                  array.bytes.size(), element));
}

}  // namespace culab
