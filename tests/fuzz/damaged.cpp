// Every verb on graphs that can be read, but are wrong in some way. Any answer will do, as long as there is one.
#include <doctest/doctest.h>
#include "fuzz/damage.hpp"
#include "fuzz/target.hpp"

using namespace graft;
using namespace graft::test;

TEST_CASE("no verb crashes on a damaged graph") {
  constexpr std::size_t rounds = 400;
  std::size_t inferred = 0;
  for (std::size_t round = 0; round < rounds; ++round) {
    CAPTURE(round);
    dice d(round);
    model damaged = sound_model(d);
    for (std::size_t times = 1 + d.below(2); times > 0; --times) damage(d, damaged.main);
    const result<analysis> known = infer(damaged, driver::builtin_rules());
    if (!known) continue;
    ++inferred;
    for (const verb_call& call : verb_calls(*known, d.below(256))) call.run();
  }
  CHECK(inferred > rounds / 4);
  CHECK(inferred < rounds);
}
