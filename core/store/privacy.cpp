#include "store/privacy.hpp"

#include "base/system.hpp"

namespace culab {

void remove_home(std::string& text) {
  static const std::string home = (os::Path(os::environment("HOME")) / "").string();
  if (home.size() < 2) return;
  for (std::size_t at = 0; (at = text.find(home, at)) != std::string::npos; at += 2)
    text.replace(at, home.size(), "~/");
}

void remove_home(Result& result) {
  remove_home(result.message);
  remove_home(result.output);
  remove_home(result.unexplained);
  for (std::string& note : result.notes) remove_home(note);
  for (Finding& finding : result.findings) {
    remove_home(finding.message);
    remove_home(finding.remedy);
    remove_home(finding.source);
  }
  for (Diagnosis& diagnosis : result.diagnoses) {
    remove_home(diagnosis.problem);
    for (Complaint& complaint : diagnosis.complaints) remove_home(complaint.source);
  }
  if (result.program) {
    remove_home(result.program->errors);
    for (std::string& gap : result.program->not_looked_for) remove_home(gap);
  }
  for (Table& table : result.tables) {
    for (Strings& row : table.rows) {
      for (std::string& cell : row) remove_home(cell);
    }
  }
}

}  // namespace culab
