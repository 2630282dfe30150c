#include "trace/counter_names.hpp"

namespace culab {
namespace {

constexpr double percent = 0.01, per_sector = 1.0 / 32;

#define OF_PEAK(counter) counter ".avg.pct_of_peak_sustained_elapsed"

constexpr CounterName hardware[]{
    {"gpu__time_duration.sum", &Counters::seconds, 1e-9},
    {"sm__cycles_elapsed.sum", &Counters::cycles},
    {"dram__bytes.sum", &Counters::memory_bytes, 1, true},
    {OF_PEAK("dram__throughput"), &Counters::memory, percent, true},
    {OF_PEAK("lts__t_sectors"), &Counters::l2, percent},
    {OF_PEAK("l1tex__data_pipe_lsu_wavefronts"), &Counters::l1, percent},
    {OF_PEAK("sm__issue_active"), &Counters::issue, percent},
    {OF_PEAK("sm__pipe_fma_cycles_active"), &Counters::fp32, percent},
    {OF_PEAK("sm__pipe_fp64_cycles_active"), &Counters::fp64, percent},
    {OF_PEAK("sm__pipe_tensor_cycles_active"), &Counters::tensor, percent, false,
     OF_PEAK("sm__pipe_tensor_cycles_active_v2")},
    {OF_PEAK("sm__pipe_alu_cycles_active"), &Counters::integer, percent},
    {OF_PEAK("sm__inst_executed_pipe_xu"), &Counters::special, percent},
    {"lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed",
     &Counters::busiest_atomics, percent},
    {OF_PEAK("lts__d_atomic_input_cycles_active"), &Counters::mean_atomics, percent},
    {OF_PEAK("sm__cycles_active"), &Counters::active, percent},
    {"sm__warps_active.avg.pct_of_peak_sustained_active", &Counters::occupancy, percent},
    {"smsp__inst_executed.sum", &Counters::instructions},
    {"smsp__thread_inst_executed_per_inst_executed.ratio", &Counters::threads_per_instruction},
    {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", &Counters::loads},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", &Counters::load_sectors},
    {"l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", &Counters::stores},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", &Counters::store_sectors},
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum", &Counters::shared_wavefronts},
    {"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom.sum", &Counters::shared_atomic_wavefronts},
    {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", &Counters::bank_conflicts},
    {"l1tex__t_requests_pipe_lsu_mem_local_op_ld.sum", &Counters::local_accesses},
    {"l1tex__t_requests_pipe_lsu_mem_local_op_st.sum", &Counters::local_accesses},
};

#undef OF_PEAK

constexpr CounterName patched[]{
    {"smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.ratio",
     &Counters::used_of_load_sectors, per_sector},
    {"smsp__sass_average_data_bytes_per_sector_mem_global_op_st.ratio",
     &Counters::used_of_store_sectors, per_sector},
    {"sm__sass_thread_inst_executed_op_fadd_pred_on.sum", &Counters::fp32_operations},
    {"sm__sass_thread_inst_executed_op_fmul_pred_on.sum", &Counters::fp32_operations},
    {"sm__sass_thread_inst_executed_op_ffma_pred_on.sum", &Counters::fp32_operations, 2},
    {"sm__sass_thread_inst_executed_op_dadd_pred_on.sum", &Counters::fp64_operations},
    {"sm__sass_thread_inst_executed_op_dmul_pred_on.sum", &Counters::fp64_operations},
    {"sm__sass_thread_inst_executed_op_dfma_pred_on.sum", &Counters::fp64_operations, 2},
};

}  // namespace

CounterNames hardware_counters() {
  return hardware;
}

CounterNames patched_counters() {
  return patched;
}

}  // namespace culab
