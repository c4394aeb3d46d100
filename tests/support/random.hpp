#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace graft::test {

/// How many cases the longest property tests draw.
inline constexpr std::size_t many_rounds = 1500;

/// Seeded choices that are the same with every standard library.
class dice {
 public:
  explicit dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  /// A number from `least` to `most`, both included.
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(bits() % static_cast<std::uint64_t>(most - least + 1));
  }
  std::size_t below(std::size_t count) { return bits() % count; }
  bool coin() { return below(2) == 0; }
  template <class T> T pick(const std::vector<T>& options) { return options[below(options.size())]; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace graft::test
