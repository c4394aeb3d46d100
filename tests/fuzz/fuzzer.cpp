// The libFuzzer entry point. The environment variable GRAFT_READER chooses the reader.
#include <cstdlib>
#include "target.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const reader = std::getenv("GRAFT_READER");  // NOLINT(concurrency-mt-unsafe)
  graft::test::read_and_infer(reader != nullptr ? reader : "onnx", {reinterpret_cast<const char*>(data), size});
  return 0;
}
