// The parts of a config that change no measurement: its title, description, questions and charts.

#include "config/keys.hpp"
#include "config/stored.hpp"

namespace culab::config {
namespace {

/// A stored config without what changes no measurement. Nothing if the text is no config.
std::optional<std::string> measured_part_of(const std::string& stored) {
  Mistakes mistakes("");
  Node root;
  if (!mistakes.attempt([&] { root = *load_yaml(stored, mistakes); })) return std::nullopt;
  const Entry* experiments = find_named(root.entries, "experiments");
  if (experiments == nullptr) return std::nullopt;

  std::string measured;
  const Node& list = *experiments->value;
  for (const NodePointer& item :
       list.kind == Node::list ? list.items : std::vector{experiments->value}) {
    Node experiment = *item;
    std::erase_if(experiment.entries, [](const Entry& entry) {
      return entry.name == "question" || entry.name == "charts";
    });
    experiment.flow = true;
    measured += emit_yaml(experiment);
  }
  return measured;
}

/// --only may have left some out. Otherwise each is known by its place.
void take_wording_of_experiments(const Node& list, Run& run, Mistakes& mistakes) {
  const std::vector<const Node*> items = read_list(list, "experiments");
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Entry *name = find_named(items[i]->entries, "name"),
                *question = find_named(items[i]->entries, "question"),
                *charts = find_named(items[i]->entries, "charts");
    const bool all_ran = items.size() == run.experiments.size();
    if (!all_ran && name == nullptr)
      throw Mistake(items[i]->line,
                    "these results are of only some experiments, and this one has no "
                    "'name' to be known by; run the config again");
    Experiment* experiment =
        all_ran ? &run.experiments[i] : find_named(run.experiments, printable(name->value->text));
    if (experiment == nullptr) continue;
    experiment->question = question != nullptr ? read_prose(*question->value, "question") : "";
    experiment->charts.clear();
    if (charts != nullptr)
      experiment->charts = read_charts(*charts->value, experiment->subject, mistakes);
  }
}

}  // namespace

void take_wording_from(const Source& source, Run& run) {
  Mistakes mistakes(source.file);
  mistakes.attempt([&] {
    const Node root = load_top_level(source.bytes, mistakes);
    const Section section(root, "a config", top_keys, mistakes);
    const Node* list = section.find("experiments");
    if (list == nullptr || measured_part_of(emit_yaml(root)) != measured_part_of(run.config))
      throw Mistake(
          root.line,
          "this is not the config of these results, in which only the title, description, "
          "questions and charts may change; the end of their report has that config");
    run.config = emit_yaml(root);
    run.description.clear();
    section.read("title", run.title, read_prose);
    section.read("description", run.description, read_prose);
    take_wording_of_experiments(*list, run, mistakes);
  });
  mistakes.throw_if_any();
}

bool ask_the_same(const Run& left, const Run& right) {
  if (left.options != right.options) return false;
  if (left.config == right.config) return true;
  const auto measured = measured_part_of(left.config);
  return measured && measured == measured_part_of(right.config);
}

}  // namespace culab::config
