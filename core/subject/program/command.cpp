// A program's command line, environment and input, with one case's values in them.

#include "build/nvcc.hpp"
#include "subject/program/events.hpp"
#include "subject/program/task.hpp"

namespace culab {

os::Command command_for(const ProgramTask& task, const Executable& executable) {
  const Program& program = task.program;
  os::Command command{executable.command, task.station.environment, program.folder};
  for (const std::string& argument : program.arguments)
    command.arguments.push_back(fill_in(program, argument, task.params));
  // Or a crash or a timeout would lose the output of a row, which only the report shows.
  if (!task.step.foreground && !executable.command.empty() &&
      executable.command.back().ends_with(".py"))
    set_variable(command, "PYTHONUNBUFFERED", "1");
  for (const std::string& entry : program.environment) {
    const std::size_t sign = entry.find('=');
    set_variable(command, entry.substr(0, sign),
                 fill_in(program, entry.substr(sign + 1), task.params));
  }
  return command;
}

StandardInput input_for(const ProgramTask& task) {
  const Program& program = task.program;
  if (task.step.foreground) return StandardInput::from_culabs_own();
  if (!program.input.empty())
    return StandardInput::from_text(fill_in(program, program.input, task.params));
  if (program.input_file.empty()) return StandardInput::from_file("/dev/null");
  return StandardInput::from_file(os::Path(program.folder) /
                                  with_home(fill_in(program, program.input_file, task.params)));
}

}  // namespace culab
