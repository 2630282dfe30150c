#include "trace/actions.hpp"

namespace culab {

std::string_view plain_function_name(std::string_view name) {
  if (name.starts_with("__cudaLaunchKernel")) name.remove_prefix(2);  // What <<< >>> may call.
  return name.substr(0, name.find('_', name.find_first_not_of('_')));
}

event::Action action_of(std::string_view function) {
  using enum event::Action;
  if (!function.starts_with("cu")) return other;
  const std::string_view name = function.substr(function.starts_with("cuda") ? 4 : 2);
  const auto is = [&](auto... names) { return ((name == names) || ...); };
  const auto starts = [&](auto... names) { return (name.starts_with(names) || ...); };

  if (starts("LaunchKernel", "LaunchCooperativeKernel") || is("GraphLaunch")) return launch;
  if (starts("Memcpy")) return name.ends_with("Async") ? copy : blocking_copy;
  if (starts("Memset")) return fill;
  if (name.ends_with("Synchronize")) return wait;
  if (is("StreamQuery", "EventQuery")) return query;
  if (is("Malloc", "MallocAsync", "MallocFromPoolAsync", "MallocPitch", "MemAlloc", "MemAllocAsync",
         "MemAllocFromPoolAsync", "MemAllocPitch"))
    return allocate;
  if (is("MallocManaged", "MemAllocManaged")) return allocate_managed;
  if (is("MallocHost", "HostAlloc", "MemAllocHost", "MemHostAlloc")) return allocate_pinned;
  if (is("HostRegister", "MemHostRegister")) return pin;
  if (is("Free", "FreeAsync", "FreeHost", "MemFree", "MemFreeAsync", "MemFreeHost")) return free;
  if (is("DeviceReset", "ThreadExit", "CtxDestroy", "DevicePrimaryCtxReset")) return reset;
  if (starts("ModuleLoad", "LibraryLoad", "CtxCreate") || is("DevicePrimaryCtxRetain")) return load;
  if (is("GetLastError", "PeekAtLastError")) return read_error;
  if (starts("EventRecord")) return record_event;
  if (is("EventElapsedTime")) return time_events;
  if (starts("StreamBeginCapture")) return begin_capture;
  return is("StreamEndCapture") ? end_capture : other;
}

bool gives_work(event::Action action) {
  using enum event::Action;
  return action == launch || action == copy || action == blocking_copy || action == fill;
}

bool allocates(event::Action action) {
  using enum event::Action;
  return action == allocate || action == allocate_managed || action == allocate_pinned;
}

bool waits_for_gpu(event::Action action) {
  using enum event::Action;
  return action == wait || action == query || action == blocking_copy || action == free ||
         action == reset;
}

bool waits_for_gpu(const event::Call& call) {
  return waits_for_gpu(call.action) && !call.never_waits;
}

bool never_waits(std::string_view function) {
  return function.ends_with("Async") || function.ends_with("DtoD") || function.ends_with("Peer");
}

}  // namespace culab
