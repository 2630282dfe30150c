#include "model/upgrade.hpp"

#include "model/run.hpp"

namespace culab {
namespace {

/// Removes the field, and gives what it held or else `otherwise`.
Json take(Json& object, const char* name, const Json& otherwise) {
  Json value = object.value(name, otherwise);
  object.erase(name);
  return value;
}

void add_gap(Json& result, const Gap& gap) {
  result["not_checked"].push_back(
      {{"check", gap.check}, {"what", gap.what}, {"why", gap.why}, {"optional", gap.optional}});
}

Json& add_warning(Json& result, const std::string& kind, const std::string& message,
                  const char* origin) {
  return result["findings"].emplace_back(Json{{"kind", kind},
                                              {"severity", "warning"},
                                              {"message", message},
                                              {"remedy", ""},
                                              {"origin", origin}});
}

/// They were sentences beside the findings, some of which they repeated.
void take_warnings(Json& result) {
  Strings told;
  for (const Json& finding : result.value("findings", Json::array()))
    told.push_back(finding.value("message", "") + " " + finding.value("remedy", ""));
  for (const Json& warning : take(result, "warnings", Json::array())) {
    const auto text = warning.get<std::string>();
    if (has(told, text)) continue;
    Json& finding = add_warning(result, "unsteady_time", text, "timing");
    if (text.starts_with("The interval did not narrow")) finding["severity"] = "note";
  }
}

/// Release 1 had no findings, and gave a complaint no kind.
void take_complaint(Json& result, SanitizerTool tool, Json& complaint) {
  const std::string kind(words("gpu_fault", "leak", "race", "uninitialised", "gpu_fault")
                             .at(static_cast<std::size_t>(tool)));
  complaint["kind"] = kind;
  const SourceLine place = line_of({.location = complaint.value("location", "")});
  Json& finding = add_warning(result, kind, complaint.value("what", "") + ".", "sanitizer");
  finding.update({{"file", place.file}, {"line", place.line}});
}

void take_diagnoses(Json& result) {
  Json diagnoses = take(result, "diagnoses", Json::array());
  for (Json& diagnosis : diagnoses) {
    const std::string name = diagnosis.value("pass", "");
    const SanitizerTool tool = from_name<SanitizerTool>(name).value_or(SanitizerTool{});
    if (const auto why = take(diagnosis, "problem", "").get<std::string>(); !why.empty())
      add_gap(result, {name, what_it_finds(tool), why});
    for (Json& complaint : diagnosis.at("findings")) {
      if (!complaint.contains("kind")) take_complaint(result, tool, complaint);
    }
  }
  result["diagnoses"] = diagnoses;
}

void take_program(Json& result) {
  Json program = take(result, "program", {});
  result["ranges"] = take(program, "ranges", Json::array());
  if (take(program, "poison_matters", false).get<bool>())
    result["incidents"].push_back({{"symptom", "poison_matters"}});
  for (const Json& sentence : take(program, "not_looked_for", Json::array())) {
    const auto text = sentence.get<std::string>();
    const std::size_t colon = std::min(text.find(": "), text.size());
    add_gap(result, {"program", text.substr(0, colon),
                     text.substr(std::min(colon + 2, text.size())), true});
  }
  result["program"] = program;
}

void upgrade_result_of_format_1(Json& result) {
  result["rules"] = 1;
  take_warnings(result);
  take_diagnoses(result);
  if (result.contains("program")) take_program(result);
  if (const auto why = take(result, "unexplained", "").get<std::string>(); !why.empty())
    add_gap(result, {"counters", counters_gap(why).what, counters_gap(why).why, true});
  if (result.contains("timing")) {
    if (const auto why = take(result["timing"], "fallback", "").get<std::string>(); !why.empty())
      add_gap(result, {"census", "Kernel records", why + ". It was timed with events.", true});
  }
  // A journal held no conclusions about a time.
  if (result.contains("seconds") && !result.at("metrics").contains(metric::time))
    add_gap(result, {"timing", "Whether its time can be trusted",
                     "an earlier release was stopped before it had judged that."});
}

}  // namespace

void upgrade_run(Json& run, int format) {
  if (format == format_version) return;
  run["format"] = format_version;
  run["upgraded_from"] = format;
  for (Json& experiment : run.at("experiments")) {
    Json& subject = experiment.at("plugin");
    subject["kind"] = take(subject, "program", false).get<bool>() ? "program" : "plugin";
  }
}

void upgrade_result(Json& result, int format) {
  if (format == 1) upgrade_result_of_format_1(result);
}

}  // namespace culab
