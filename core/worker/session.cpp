#include "worker/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace culab {

Session::Session(Bench& bench, const Job& job) : bench(bench), job(job) {
  for (const std::string& variant : job.variants) {
    Contender contender{.result = {.variant = variant},
                        .side = on_device(bench.library.info, variant) ? Side::device : Side::host};
    if (job.census.contains(variant) && contender.side == Side::device)
      contender.census = job.census.at(variant);
    all_.push_back(contender);
  }
  for_side(Side::device, [&] { bench.gpu(); });
}

void Session::finish() {
  if (!executed) fail({Status::error, "The plugin returned without calling measure or observe."});
  for (const Contender* contender : contenders()) bench.channel.send({.result = contender->result});
  bench.watch_for_sharing();
  end_.traced = bench.traced;
  end_.ruined = bench.ruined;
  bench.channel.send({.end = end_});
}

std::vector<Contender*> Session::contenders() {
  std::vector<Contender*> in;
  for (Contender& contender : all_) {
    if (!contender.out && !bench.ruined) in.push_back(&contender);
  }
  return in;
}

bool Session::runs_on(Side side) {
  return std::ranges::count(contenders(), side, &Contender::side) > 0;
}

void Session::knock_out(Contender& contender, const Failure& failure) {
  contender.out = true;
  contender.result.seconds.reset();
  contender.result.timing.reset();
  bench.blame(failure, contender.result);
  bench.channel.send({.result = contender.result});
}

bool Session::attempt(Contender& contender, const std::function<void()>& work) {
  if (contender.out || bench.ruined) return false;
  current = &contender;
  try {
    work();
  } catch (const Failure& failure) {
    knock_out(contender, failure);
  }
  current = nullptr;
  return !contender.out;
}

void Session::throw_reported() {
  if (const auto failure = std::exchange(reported_, {})) throw *failure;
}

void Session::run_body(const Contender& contender, cudaStream_t stream) {
  contender.body.run(contender.body.data, stream);
  throw_reported();
}

void Session::run_check(const Contender& contender) {
  contender.body.check(contender.body.data);
  throw_reported();
}

void Session::fail(const Failure& failure) {
  if (current == nullptr) {
    for (Contender* contender : contenders()) knock_out(*contender, failure);
  } else if (!reported_) {
    reported_ = failure;
  }
}

void Session::for_side(Side side, const std::function<void()>& work) {
  if (!runs_on(side)) return;
  try {
    work();
  } catch (const Failure& failure) {
    for (Contender* contender : contenders()) {
      if (contender->side == side) knock_out(*contender, failure);
    }
  }
}

void Session::defer(Contender& contender) {
  contender.out = true;
  end_.census[contender.result.variant] = contender.census.value_or(Census{});
}

void Session::reserve_host_memory(std::size_t bytes) {
  const double total = reserved_ + static_cast<double>(bytes);
  if (total > 0x1p24 && !available_) available_ = os::available_memory();
  if (available_ && total > 0.9 * *available_) {
    throw Failure(Status::skipped,
                  fmt::format("Not enough host memory: it needs {}, and {} is free.",
                              format_quantity(total, Unit::bytes),
                              format_quantity(*available_, Unit::bytes)));
  }
  reserved_ = total;
}

}  // namespace culab
