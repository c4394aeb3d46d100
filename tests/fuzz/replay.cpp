#include <doctest/doctest.h>
#include <graft/formats/file.hpp>
#include "fuzz/target.hpp"
#include "support/random.hpp"

using namespace graft;
using namespace graft::test;

TEST_CASE("the inputs that fuzzing found are refused, but for those named as accepted") {
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(GRAFT_SOURCE "/tests/fuzz/found")) {
    INFO(entry.path().native());
    CHECK(read_and_infer(entry.path().extension().native().substr(1), map_file(entry.path())->view()) ==
          entry.path().stem().native().ends_with("accepted"));
    ++count;
  }
  CHECK(count > 0);
}

TEST_CASE("damaged copies of stored files are refused or inferred, and never crash") {
  dice d(3);
  for (const char* reader : {"onnx", "air", "json"}) {
    const std::string whole_file(map_file(concat({GRAFT_SOURCE "/tests/formats/stored/0.1.", reader}))->view());
    REQUIRE(read_and_infer(reader, whole_file));
    std::size_t refused = 0;
    for (int round = 0; round < 300; ++round) {
      std::string damaged = whole_file;
      damaged[d.below(damaged.size())] = static_cast<char>(d.bits());
      refused += read_and_infer(reader, damaged) ? 0U : 1U;
    }
    CHECK(refused > 50);
  }
}
