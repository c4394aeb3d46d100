// The libFuzzer entry point. GRAFT_READER, set while compiling, chooses the reader.
#include "target.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  graft::test::read_and_infer(GRAFT_READER, {reinterpret_cast<const char*>(data), size});
  return 0;
}
