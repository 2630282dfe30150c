#include "model/json.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>
#include <utility>

#include "base/error.hpp"
#include "model/fields.hpp"
#include "model/upgrade.hpp"

namespace culab {
namespace {

constexpr int deepest = 32;
constexpr std::size_t piece_bytes = std::size_t{1} << 16;

template <class T>
concept Optional = requires(T value) { value.has_value(); };
template <class T>
concept Map = requires { typename T::mapped_type; };
template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;

template <class T>
Json write(const T& value);
template <class T>
void read(const Json& json, T& value);

struct Writer {
  Json object = Json::object();

  void always(const char* name, const auto& value) { object[name] = write(value); }

  template <class T>
  void maybe(const char* name, const T& value) {
    if constexpr (Optional<T>) {
      if (value) always(name, *value);
    } else if constexpr (requires { value.empty(); }) {
      if (!value.empty()) always(name, value);
    } else if constexpr (std::is_scalar_v<T>) {
      if (value != T{}) always(name, value);
    } else if (Json json = write(value); !json.empty()) {
      object[name] = std::move(json);
    }
  }
};

struct Reader {
  const Json& object;

  void always(const char* name, auto& value) const { read(object.at(name), value); }

  template <class T>
  void maybe(const char* name, T& value) const {
    if (!object.contains(name)) return;
    if constexpr (Optional<T>) {
      always(name, value.emplace(typename T::value_type{}));
    } else {
      always(name, value);
    }
  }
};

template <class T>
Json write(const T& value) {
  if constexpr (Named<T>) {
    return std::string(name_of(value));
  } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
    return value;
  } else if constexpr (std::same_as<T, Value>) {
    return std::visit([](const auto& held) { return Json(held); }, value);
  } else if constexpr (std::same_as<T, Params> || Map<T>) {
    Json object = Json::object();
    for (const auto& [name, item] : value) object[name] = write(item);
    return object;
  } else if constexpr (List<T>) {
    Json array = Json::array();
    for (const auto& item : value) array.push_back(write(item));
    return array;
  } else {
    Writer writer;
    fields(writer, const_cast<T&>(value));  // One list serves both ways; a Writer only reads.
    return std::move(writer.object);
  }
}

template <class T>
T read_integer(const Json& json) {
  const bool fits = json.is_number_unsigned()
                        ? std::in_range<T>(json.get<std::uint64_t>())
                        : json.is_number_integer() && std::in_range<T>(json.get<std::int64_t>());
  if (!fits) throw UsageError("a count is not a whole number in range");
  return json.get<T>();
}

Value read_value(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_float()) return json.get<double>();
  if (json.is_number()) return read_integer<std::int64_t>(json);
  return json.get<std::string>();
}

template <class T>
void read(const Json& json, T& value) {
  if constexpr (Named<T>) {
    // A later release may have more words, such as kinds of finding. That is no damage.
    auto known = from_name<T>(json.get<std::string>());
    if (!known) known = from_name<T>("unknown");
    if (!known) throw UsageError(fmt::format("'{}' is not a known word", json.get<std::string>()));
    value = *known;
  } else if constexpr (std::same_as<T, double>) {
    value = json.is_null() ? NAN : json.get<double>();
  } else if constexpr (std::same_as<T, bool> || std::same_as<T, std::string>) {
    value = json.get<T>();
  } else if constexpr (std::is_integral_v<T>) {
    value = read_integer<T>(json);
  } else if constexpr (std::same_as<T, Value>) {
    value = read_value(json);
  } else if constexpr (std::same_as<T, Params>) {
    value.reserve(json.size());
    for (const auto& [name, item] : json.get_ref<const Json::object_t&>()) {
      value.push_back({name, read_value(item)});
    }
  } else if constexpr (Map<T>) {
    for (const auto& [name, item] : json.get_ref<const Json::object_t&>()) read(item, value[name]);
  } else if constexpr (List<T>) {
    for (const Json& item : json.get_ref<const Json::array_t&>()) read(item, value.emplace_back());
  } else {
    if (!json.is_object()) throw UsageError("an object was expected");
    const Reader reader{json};
    fields(reader, value);
  }
}

std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// Copying a deeply nested value would overflow the stack, so such text is refused unparsed.
void check_depth(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\')
      ++i;
    else if (text[i] == '"')
      quoted = !quoted;
    else if (!quoted && (text[i] == ']' || text[i] == '}'))
      --depth;
    else if (!quoted && (text[i] == '[' || text[i] == '{') && ++depth > deepest) {
      throw UsageError("it is nested too deeply");
    }
  }
}

/// Turns the library's complaints into ours.
auto in_our_words(const auto& parse) {
  try {
    return parse();
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw UsageError(std::string(what.substr(what.find(' ') + 1)));
  }
}

/// Leaves the list of results empty.
struct HeadWriter : Writer {
  using Writer::always;
  void always(const char* name, const std::vector<Result>& /*results*/) {
    object[name] = Json::array();
  }
};

Json without_results(const Run& run) {
  HeadWriter writer;
  fields(writer, const_cast<Run&>(run));
  return std::move(writer.object);
}

/// As `write_results` lays them out; 0 for any other layout. It leaves the stream at its start.
std::size_t count_result_lines(std::istream& stream) {
  std::size_t count = 0;
  for (std::string line; std::getline(stream, line);) count += line.starts_with("  {\"") ? 1 : 0;
  stream.clear();
  stream.seekg(0);
  return count;
}

int checked_format(int format) {
  if (format < 1) throw UsageError("its format number is not valid");
  if (format > format_version) {
    throw UsageError(fmt::format("it has format {}, and this culab reads up to {}: upgrade culab",
                                 format, format_version));
  }
  return format;
}

}  // namespace

template <class T>
std::string to_json_line(const T& value) {
  return dump(write(value)) + '\n';
}

template <class T>
T from_json_text(std::string_view text) {
  check_depth(text);
  return in_our_words([&] {
    T value;
    read(Json::parse(text), value);
    return value;
  });
}

void write_results(const Run& run, const TakeText& take) {
  std::string text = dump(without_results(run), 1);
  text.erase(text.rfind(']'));
  for (const Result& result : run.results) {
    text += (&result == run.results.data() ? "\n  " : ",\n  ") + dump(write(result));
    if (text.size() > piece_bytes) take(std::exchange(text, {}));
  }
  take(text + "\n ]\n}\n");
}

std::string format_results(const Run& run) {
  std::string text;
  write_results(run, [&](std::string_view piece) { text += piece; });
  return text;
}

void write_journal(const Run& run, const TakeText& take) {
  std::string text = dump(without_results(run)) + '\n';
  for (const Result& result : run.results) {
    text += to_json_line(JournalEntry{.result = result});
    if (text.size() > piece_bytes) take(std::exchange(text, {}));
  }
  take(text);
}

std::string format_comparison(const ComparisonJson& comparison) {
  return dump(write(comparison), 1) + '\n';
}

std::string format_trace_events(const Run& run) {
  Strings events;
  for (std::size_t row = 1; row <= run.results.size(); ++row) {
    const Result& result = run.results[row - 1];
    if (!result.program || !result.program->trace) continue;
    const Timeline& timeline = result.program->trace->timeline;
    const auto give_name = [&](const char* what, std::size_t lane, const std::string& name) {
      events.push_back(dump({{"ph", "M"},
                             {"name", what},
                             {"pid", row},
                             {"tid", lane + 1},
                             {"args", {{"name", name}}}}));
    };
    const SubjectInfo& programs = find_named(run.experiments, result.experiment)->subject;
    give_name("process_name", 0,
              trimmed(result.variant + " " + describe_params(programs, result.params)));
    for (std::size_t lane = 0; lane < timeline.lanes.size(); ++lane)
      give_name("thread_name", lane, timeline.lanes[lane]);

    const auto microseconds = [](double seconds) { return std::round(seconds * 1e9) / 1e3; };
    for (const TimelineSpan& span : timeline.spans) {
      Json event{{"ph", "X"},
                 {"name", timeline.names[span.name]},
                 {"cat", name_of(span.use)},
                 {"pid", row},
                 {"tid", span.lane + 1},
                 {"ts", microseconds(span.start)},
                 {"dur", microseconds(span.end - span.start)}};
      if (span.count > 1) event["args"]["joined"] = span.count;
      events.push_back(dump(event));
    }
  }
  return events.empty() ? "" : "{\"traceEvents\":[\n" + join(events, ",\n") + "\n]}\n";
}

Run read_results(std::istream& stream, const std::function<void(Result&)>& on_result) {
  std::vector<Result> results;
  results.reserve(count_result_lines(stream));  // Growing would hold the list twice.
  std::string key;                              // The last at the top level.
  int format = format_version;
  const auto on_event = [&](int depth, Json::parse_event_t event, Json& json) {
    if (depth > deepest) throw UsageError("it is nested too deeply");
    if (depth == 1 && event == Json::parse_event_t::key) key = json.get<std::string>();
    if (depth == 1 && event == Json::parse_event_t::value && key == "format")
      format = checked_format(read_integer<int>(json));
    if (depth != 2 || event != Json::parse_event_t::object_end || key != "results") return true;
    upgrade_result(json, format);
    read(json, results.emplace_back());
    if (on_result) on_result(results.back());
    return false;
  };
  return in_our_words([&] {
    Run run;
    Json head = Json::parse(stream, on_event);
    upgrade_run(head, format);
    read(head, run);
    run.results = std::move(results);
    check_consistency(run);
    run.partial |= lacks_results(run);
    return run;
  });
}

Run parse_results(std::string_view text) {
  std::istringstream stream{std::string(text)};
  return read_results(stream);
}

JournalEntry parse_journal_entry(std::string_view line, int format) {
  check_depth(line);
  return in_our_words([&] {
    Json json = Json::parse(line);
    if (json.contains("result")) upgrade_result(json["result"], format);
    JournalEntry entry;
    read(json, entry);
    return entry;
  });
}

template std::string to_json_line(const std::string&);
template std::string to_json_line(const Run&);
template std::string to_json_line(const Job&);
template std::string to_json_line(const Message&);
template std::string to_json_line(const JournalEntry&);
template std::vector<CompileCommand> from_json_text(std::string_view);
template Job from_json_text(std::string_view);
template Message from_json_text(std::string_view);

}  // namespace culab
