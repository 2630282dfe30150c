// The JSON name of every field of the model. A reader or a writer is passed as `f`.
//
// `f.always` fields must be in the text. The others may be absent, and are left out when empty, so
// a field can be added without a new format version.
#pragma once

#include "model/comparison.hpp"
#include "model/compile_commands.hpp"
#include "model/protocol.hpp"

namespace culab {

#define CULAB_FIELDS(Type) \
  template <class F>       \
  void fields(F& f, Type& value)  // NOLINT(bugprone-macro-parentheses)
#define ALWAYS(name) f.always(#name, value.name)
#define MAYBE(name) f.maybe(#name, value.name)

// clang-format off
CULAB_FIELDS(ParamInfo) {
  ALWAYS(name); MAYBE(help); ALWAYS(value); ALWAYS(min); ALWAYS(max); MAYBE(choices); MAYBE(unit);
  MAYBE(text); MAYBE(multiple_of); MAYBE(sweep);
}
CULAB_FIELDS(VariantInfo) { ALWAYS(name); MAYBE(help); ALWAYS(side); MAYBE(on_request); }
CULAB_FIELDS(MetricInfo) { ALWAYS(name); MAYBE(help); MAYBE(unit); }
CULAB_FIELDS(BuildInfo) {
  MAYBE(compiler); MAYBE(architectures); MAYBE(flags); MAYBE(digest); MAYBE(debug);
  MAYBE(source_digest); MAYBE(commit); MAYBE(edited); MAYBE(executable_digest);
}
CULAB_FIELDS(KernelFile) { ALWAYS(file); ALWAYS(expression); MAYBE(macros); }
CULAB_FIELDS(SubjectInfo) {
  ALWAYS(name); MAYBE(summary); MAYBE(params); MAYBE(variants); MAYBE(metrics); MAYBE(build);
  MAYBE(fresh_process); MAYBE(seeded); MAYBE(aligned_buffers); MAYBE(kernels); MAYBE(python);
  ALWAYS(kind);
}
CULAB_FIELDS(Interval) { ALWAYS(estimate); ALWAYS(low); ALWAYS(high); }
CULAB_FIELDS(Kernel) {
  ALWAYS(name); MAYBE(grid); MAYBE(block); MAYBE(registers); MAYBE(shared_bytes); MAYBE(blocks);
  MAYBE(threads); MAYBE(local_bytes); MAYBE(seconds);
}
CULAB_FIELDS(Census) {
  ALWAYS(launches); MAYBE(copies); MAYBE(bus_copies); MAYBE(bus_bytes); MAYBE(pageable);
  MAYBE(graph); MAYBE(waits); MAYBE(kernels); MAYBE(unordered); MAYBE(unjoined); MAYBE(gpu_seconds);
  MAYBE(host_seconds); MAYBE(allocation_seconds); MAYBE(unrecorded_seconds);
  MAYBE(first_run_seconds); MAYBE(first_run_launched_more); MAYBE(first_run_copied_more);
}
CULAB_FIELDS(Timing) {
  ALWAYS(timer); ALWAYS(cache); ALWAYS(method); ALWAYS(samples); MAYBE(outliers); MAYBE(throttled);
  ALWAYS(processes); ALWAYS(converged); MAYBE(escaped); MAYBE(resolution); MAYBE(launch_floor);
  MAYBE(sm_clock); MAYBE(traced); MAYBE(neighbour); MAYBE(census); MAYBE(call_seconds);
}
CULAB_FIELDS(Work) {
  MAYBE(bytes); MAYBE(flops); MAYBE(footprint); MAYBE(inputs); MAYBE(narrowest); MAYBE(arithmetic);
}
CULAB_FIELDS(Check) {
  ALWAYS(buffer); MAYBE(absolute); MAYBE(relative); MAYBE(largest_error); MAYBE(largest_share);
  MAYBE(reference);
}
CULAB_FIELDS(Excerpt) { ALWAYS(first_line); ALWAYS(lines); }
CULAB_FIELDS(Finding) {
  ALWAYS(kind); ALWAYS(severity); MAYBE(file); MAYBE(line); MAYBE(source); ALWAYS(message);
  ALWAYS(remedy); ALWAYS(origin); MAYBE(accepted); MAYBE(command); MAYBE(gain); MAYBE(excerpt);
}
CULAB_FIELDS(Table) { MAYBE(title); ALWAYS(rows); }
CULAB_FIELDS(Series) {
  MAYBE(title); MAYBE(x_label); MAYBE(y_label); MAYBE(name); ALWAYS(x); ALWAYS(y);
}
CULAB_FIELDS(Complaint) {
  ALWAYS(what); MAYBE(kernel); MAYBE(thread); MAYBE(location); ALWAYS(count); ALWAYS(kind);
  MAYBE(doubtful); MAYBE(source); MAYBE(foreign); MAYBE(by_host); MAYBE(far);
  MAYBE(offset); MAYBE(bytes); MAYBE(excerpt);
}
CULAB_FIELDS(Diagnosis) { f.always("pass", value.tool); f.always("findings", value.complaints); }
CULAB_FIELDS(SourceLine) { MAYBE(file); MAYBE(line); MAYBE(source); MAYBE(excerpt); }
CULAB_FIELDS(Operation) { MAYBE(place); MAYBE(what); MAYBE(by); }
CULAB_FIELDS(Hazard) {
  ALWAYS(kind); MAYBE(first); MAYBE(second); MAYBE(kernel); MAYBE(ignored_index); MAYBE(difference);
}
CULAB_FIELDS(KernelSite) {
  MAYBE(place); ALWAYS(kernel); MAYBE(own); ALWAYS(launches); MAYBE(host_seconds);
  MAYBE(gpu_seconds); MAYBE(operation); MAYBE(escaped);
}
CULAB_FIELDS(CopySite) {
  MAYBE(place); MAYBE(own); ALWAYS(direction); MAYBE(pageable); ALWAYS(count); ALWAYS(bytes);
  MAYBE(seconds); MAYBE(block_bytes); MAYBE(after_launch);
}
CULAB_FIELDS(WideMemset) { MAYBE(place); ALWAYS(value); }
CULAB_FIELDS(TimeTotal) { ALWAYS(name); MAYBE(count); ALWAYS(seconds); }
CULAB_FIELDS(MemorySite) {
  MAYBE(place); MAYBE(own); MAYBE(unfreed); MAYBE(most_unfreed); MAYBE(unfreed_bytes);
  MAYBE(round_trips); MAYBE(moved_bytes); MAYBE(renewals); MAYBE(allocating_seconds);
  MAYBE(freeing_seconds);
}
CULAB_FIELDS(FailedCall) {
  MAYBE(place); ALWAYS(function); ALWAYS(error); MAYBE(explanation); MAYBE(reason); ALWAYS(count);
  MAYBE(own); MAYBE(dropped); MAYBE(seen); MAYBE(last); MAYBE(freed_before); MAYBE(bytes);
  MAYBE(kernel); MAYBE(bad_shape); MAYBE(recovered);
}
CULAB_FIELDS(TimedStretch) {
  MAYBE(place); MAYBE(start_line); ALWAYS(count); ALWAYS(seconds);
  MAYBE(start_up_seconds); MAYBE(works); MAYBE(unfinished); MAYBE(late_seconds); MAYBE(truly_timed);
  MAYBE(longest_work);
}
CULAB_FIELDS(GpuFault) {
  ALWAYS(error); MAYBE(explanation); MAYBE(place); MAYBE(assertion); MAYBE(noticed);
}
CULAB_FIELDS(Launch) { MAYBE(place); ALWAYS(kernel); MAYBE(host_argument); }
CULAB_FIELDS(TimelineSpan) {
  MAYBE(lane); MAYBE(name); ALWAYS(use); ALWAYS(start); ALWAYS(end); ALWAYS(count);
}
CULAB_FIELDS(Timeline) { MAYBE(lanes); MAYBE(names); MAYBE(spans); }
CULAB_FIELDS(Shares) {
  MAYBE(kernels); MAYBE(copies); MAYBE(start_up); MAYBE(launching); MAYBE(other_calls); MAYBE(host);
  MAYBE(imports);
}
CULAB_FIELDS(ProgramTrace) {
  MAYBE(shares); MAYBE(launches); MAYBE(kernel_seconds); MAYBE(copy_seconds); MAYBE(kernels);
  MAYBE(copies); MAYBE(memory); MAYBE(failures); MAYBE(timers); MAYBE(fault); MAYBE(unfinished);
  MAYBE(kernel_runs); MAYBE(waiting); MAYBE(lost_output); MAYBE(device_memory_touched);
  MAYBE(partial); MAYBE(timeline); MAYBE(largest_block); MAYBE(calls); MAYBE(ranges);
  MAYBE(wide_memsets); MAYBE(lacks_lines);
}
CULAB_FIELDS(CompilerWarning) { ALWAYS(place); ALWAYS(text); }
CULAB_FIELDS(PipedInput) { ALWAYS(bytes); ALWAYS(digest); }
CULAB_FIELDS(Observed) {
  MAYBE(ending); MAYBE(killed); MAYBE(timed_out); MAYBE(stopped_at); MAYBE(errors); MAYBE(trace);
  MAYBE(input); MAYBE(output_files); MAYBE(compiler_warnings);
}
CULAB_FIELDS(Counters) {
  MAYBE(seconds); MAYBE(cycles); MAYBE(memory_bytes); MAYBE(memory); MAYBE(l2); MAYBE(l1);
  MAYBE(issue); MAYBE(fp32); MAYBE(fp64); MAYBE(tensor); MAYBE(integer); MAYBE(special);
  MAYBE(busiest_atomics); MAYBE(mean_atomics); MAYBE(active); MAYBE(occupancy); MAYBE(instructions);
  MAYBE(threads_per_instruction); MAYBE(loads); MAYBE(load_sectors); MAYBE(stores);
  MAYBE(store_sectors); MAYBE(shared_wavefronts); MAYBE(shared_atomic_wavefronts);
  MAYBE(bank_conflicts); MAYBE(local_accesses); MAYBE(used_of_load_sectors);
  MAYBE(used_of_store_sectors); MAYBE(fp32_operations); MAYBE(fp64_operations);
}
CULAB_FIELDS(KernelChoice) { MAYBE(kernel); MAYBE(launch); }
CULAB_FIELDS(Mix) { MAYBE(shares); MAYBE(marks); }
CULAB_FIELDS(HotLine) { ALWAYS(place); ALWAYS(share); MAYBE(stall); MAYBE(mix); }
CULAB_FIELDS(Profile) {
  ALWAYS(kernel); MAYBE(launched_at); ALWAYS(counters); MAYBE(lines); MAYBE(stall); MAYBE(mix);
}
CULAB_FIELDS(Tune) {
  ALWAYS(variant); ALWAYS(over); MAYBE(where); ALWAYS(tries); MAYBE(seconds); MAYBE(seed);
}
CULAB_FIELDS(Trial) { ALWAYS(values); ALWAYS(end); MAYBE(seconds); MAYBE(message); MAYBE(at); }
CULAB_FIELDS(Finalist) { ALWAYS(values); ALWAYS(seconds); }
CULAB_FIELDS(Tuning) { MAYBE(candidates); MAYBE(finalists); MAYBE(untuned);
  MAYBE(no_gain); ALWAYS(trials); }
CULAB_FIELDS(OpenTrial) { ALWAYS(experiment); f.always("case", value.case_index); ALWAYS(trial); }
CULAB_FIELDS(Incident) {
  ALWAYS(symptom); MAYBE(text); MAYBE(advice); MAYBE(occasion); MAYBE(place);
}
CULAB_FIELDS(Gap) { ALWAYS(check); ALWAYS(what); ALWAYS(why); MAYBE(optional); }
CULAB_FIELDS(MetricRange) { ALWAYS(name); ALWAYS(least); ALWAYS(most); }
CULAB_FIELDS(Inputs) { MAYBE(seed); MAYBE(buffer); MAYBE(pattern); MAYBE(misaligned); }
CULAB_FIELDS(SizeRule) { MAYBE(trait); MAYBE(bound); }
CULAB_FIELDS(Trigger) {
  MAYBE(sizes); MAYBE(inputs); MAYBE(param); MAYBE(rule); MAYBE(elements); MAYBE(incident);
  MAYBE(complaint); ALWAYS(command);
}
CULAB_FIELDS(SizeRange) { ALWAYS(name); ALWAYS(least); ALWAYS(most); }
CULAB_FIELDS(Probing) {
  MAYBE(sizes); MAYBE(ranges); MAYBE(seeds); MAYBE(patterns); MAYBE(misaligned);
  MAYBE(reads_inputs); MAYBE(tools); MAYBE(sanitized); MAYBE(watched_for_races); MAYBE(triggers);
}
CULAB_FIELDS(CheckedBuffer) {
  MAYBE(name); MAYBE(elements); MAYBE(input); MAYBE(floating); MAYBE(drawn); MAYBE(weight);
}
CULAB_FIELDS(OutputElement) { ALWAYS(buffer); ALWAYS(index); }
CULAB_FIELDS(Miss) {
  ALWAYS(element); ALWAYS(error); ALWAYS(expected); ALWAYS(allowed); MAYBE(text); MAYBE(doubtful);
}
CULAB_FIELDS(Accuracy) {
  MAYBE(name); MAYBE(elements); MAYBE(largest_error); MAYBE(typical); MAYBE(epsilon);
  MAYBE(tiniest); MAYBE(miss); MAYBE(calibrated);
}
CULAB_FIELDS(Glimpse) {
  MAYBE(buffers); MAYBE(too_large); MAYBE(infinities); MAYBE(outputs); MAYBE(digest);
  MAYBE(watched);
}
CULAB_FIELDS(CompileCommand) { ALWAYS(directory); ALWAYS(file); MAYBE(command); MAYBE(arguments); }
CULAB_FIELDS(KernelTime) { ALWAYS(name); ALWAYS(seconds); }
CULAB_FIELDS(GpuTimes) { ALWAYS(runs); ALWAYS(total); MAYBE(kernels); }
CULAB_FIELDS(Match) {
  ALWAYS(reference); ALWAYS(binding); MAYBE(outputs); ALWAYS(compared); ALWAYS(differing);
  MAYBE(first); MAYBE(largest); MAYBE(left_out); MAYBE(reference_times); MAYBE(tolerated);
  MAYBE(unsure);
}
CULAB_FIELDS(Evidence) {
  ALWAYS(variant); MAYBE(not_checked); MAYBE(seconds); ALWAYS(metrics); MAYBE(ranges);
  MAYBE(incidents); MAYBE(postponed); MAYBE(output_checked); MAYBE(reference); MAYBE(checked_runs);
  MAYBE(checks); MAYBE(suspicion); MAYBE(timing); MAYBE(work); MAYBE(notes); MAYBE(tables);
  MAYBE(series); MAYBE(output); MAYBE(program); MAYBE(diagnoses); MAYBE(profiles); MAYBE(tuned);
  MAYBE(tuning); MAYBE(probing); MAYBE(glimpse); MAYBE(hazards); MAYBE(tried);
  MAYBE(match); MAYBE(gpu_times); MAYBE(output_digests);
}
CULAB_FIELDS(Result) {
  ALWAYS(experiment); f.always("case", value.case_index); MAYBE(label); ALWAYS(params);
  ALWAYS(variant); ALWAYS(status); ALWAYS(verified); ALWAYS(message); MAYBE(findings); MAYBE(gpu);
  MAYBE(card); MAYBE(memory_fault); MAYBE(expected); MAYBE(cause); MAYBE(limit); ALWAYS(rules);
  fields(f, static_cast<Evidence&>(value));
}
CULAB_FIELDS(Measure) {
  ALWAYS(precision); ALWAYS(max_time); ALWAYS(timer); ALWAYS(cache); ALWAYS(repeats);
}
CULAB_FIELDS(Expectation) {
  MAYBE(variant); MAYBE(where); MAYBE(status); MAYBE(metric); MAYBE(at_least); MAYBE(at_most);
  MAYBE(equals); MAYBE(finding); MAYBE(label); ALWAYS(rows);
}
CULAB_FIELDS(ChartSpec) {
  ALWAYS(kind); MAYBE(title); MAYBE(x); MAYBE(y); MAYBE(metric); MAYBE(lines); MAYBE(panels);
  MAYBE(x_scale); MAYBE(y_scale);
}
CULAB_FIELDS(Acceptance) { ALWAYS(finding); MAYBE(variant); MAYBE(line); ALWAYS(why); }
CULAB_FIELDS(Experiment) {
  ALWAYS(name); MAYBE(question); f.always("plugin", value.subject); ALWAYS(variants);
  MAYBE(baseline); ALWAYS(measure); MAYBE(inputs);
  ALWAYS(timeout); MAYBE(sanitize); MAYBE(thorough); MAYBE(explain); MAYBE(explained);
  MAYBE(tune); MAYBE(expect);
  MAYBE(quick); MAYBE(accept); MAYBE(charts); MAYBE(files); ALWAYS(cases);
}
CULAB_FIELDS(Judgement) { ALWAYS(experiment); ALWAYS(verdict); MAYBE(claim); MAYBE(evidence); }
CULAB_FIELDS(Multiprocessor) {
  ALWAYS(threads); ALWAYS(blocks); ALWAYS(registers); ALWAYS(shared_bytes);
  MAYBE(reserved_shared_bytes);
}
CULAB_FIELDS(Card) {
  ALWAYS(id); ALWAYS(name); MAYBE(architecture); MAYBE(driver); MAYBE(cuda); MAYBE(multiprocessors);
  MAYBE(memory); MAYBE(l2_cache); MAYBE(peak_bandwidth); MAYBE(peak_clock); MAYBE(shared);
  MAYBE(integrated); MAYBE(link_bandwidth); MAYBE(draws); MAYBE(unwatched); MAYBE(fp64_slowdown);
  MAYBE(multiprocessor);
}
CULAB_FIELDS(Machine) { ALWAYS(gpu); MAYBE(cards); MAYBE(cpu); MAYBE(system); }
CULAB_FIELDS(Shard) { ALWAYS(index); ALWAYS(count); }
CULAB_FIELDS(Run) {
  ALWAYS(format); ALWAYS(title); MAYBE(description); MAYBE(version); MAYBE(started); ALWAYS(config);
  MAYBE(options); MAYBE(upgraded_from); ALWAYS(shard); ALWAYS(partial); MAYBE(missing_shards);
  MAYBE(concurrent); MAYBE(dealing); ALWAYS(machine); ALWAYS(experiments); ALWAYS(expectations);
  MAYBE(source); MAYBE(open_trials); ALWAYS(results);
}

CULAB_FIELDS(ChangedRow) {
  ALWAYS(experiment); ALWAYS(variant); MAYBE(label); ALWAYS(params); ALWAYS(change);
  MAYBE(old_seconds); MAYBE(new_seconds); MAYBE(ratio); MAYBE(message);
}
CULAB_FIELDS(ComparisonJson) {
  ALWAYS(format); ALWAYS(conclusion); ALWAYS(threshold); ALWAYS(counts); ALWAYS(warnings);
  ALWAYS(rows);
}

CULAB_FIELDS(BuiltKernel) {
  MAYBE(file); MAYBE(symbol); MAYBE(params); MAYBE(problem); MAYBE(skipped);
}
CULAB_FIELDS(Nudge) { ALWAYS(share); ALWAYS(way); ALWAYS(watched); ALWAYS(terms); }
CULAB_FIELDS(Job) {
  MAYBE(params); MAYBE(variants); ALWAYS(measure); ALWAYS(mode); MAYBE(census); MAYBE(kernels);
  MAYBE(files); MAYBE(trial); MAYBE(inputs); MAYBE(most_elements); MAYBE(nudge);
  MAYBE(usual_infinities); MAYBE(made_up); MAYBE(usual_tolerances); MAYBE(explained);
  MAYBE(long_runs); MAYBE(nvdisasm);
}
CULAB_FIELDS(Activity) { MAYBE(variant); MAYBE(first_run); }
CULAB_FIELDS(Probe) { MAYBE(cards); MAYBE(problem); }
CULAB_FIELDS(Message::End) {
  MAYBE(traced); MAYBE(ruined); MAYBE(unblamed); MAYBE(leaked); MAYBE(census);
}
CULAB_FIELDS(Message) {
  MAYBE(plugin); MAYBE(refusal); MAYBE(probe); MAYBE(card); MAYBE(activity); MAYBE(row);
  MAYBE(end); MAYBE(explanation); MAYBE(sources);
}
CULAB_FIELDS(JournalEntry) { MAYBE(card); MAYBE(result); MAYBE(trial); }
// clang-format on

#undef CULAB_FIELDS
#undef ALWAYS
#undef MAYBE

}  // namespace culab
