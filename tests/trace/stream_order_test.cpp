#include "trace/stream_order.hpp"

#include "support/test.hpp"

using culab::StreamOrder;

TEST_CASE("an event orders only the work that came before it was recorded") {
  StreamOrder order;
  const auto before = order.give_work(1);
  order.record(7, 1);
  const auto after = order.give_work(1);
  order.stream_waits(2, 7);
  order.give_work(2);
  CHECK(order.is_before(before, 2));
  CHECK_FALSE(order.is_before(after, 2));
  order.host_waits_for_stream(2);
  CHECK(order.host_has_waited(before));
  CHECK_FALSE(order.host_has_waited(after));
}

TEST_CASE("the default stream orders blocking streams, and no others") {
  StreamOrder order;
  order.make_blocking(1);
  const auto cleared = order.give_work(0);
  const auto blocking = order.give_work(1), free_running = order.give_work(2);
  order.give_work(0);
  CHECK(order.is_before(cleared, 1));
  CHECK_FALSE(order.is_before(cleared, 2));
  CHECK(order.is_before(blocking, 0));
  CHECK_FALSE(order.is_before(free_running, 0));
}
