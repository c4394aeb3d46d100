// The libFuzzer entry points. The environment variable GRAFT_FUZZ names a reader or a verb.
#include <cstdlib>
#include "fuzz/damage.hpp"
#include "fuzz/target.hpp"

using namespace graft;
using namespace graft::test;

namespace {

std::string_view subject() {
  static const char* const name = std::getenv("GRAFT_FUZZ");  // NOLINT(concurrency-mt-unsafe)
  return name != nullptr ? name : "onnx";
}

bool is_reader() { return std::ranges::find(reader_names, subject()) != reader_names.end(); }

std::string_view text_of(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// Few changed bytes still make a model, so a verb mostly gets changes to the graph.
result<std::string> changed_model(dice& d, std::string_view bytes) {
  result<model> source = read_onnx(blob(nullptr, bytes));
  if (!source || d.below(8) == 0) return write_onnx(sound_model(d));
  if (d.below(4) == 0)
    chain(source->main, sound_model(d).main);
  else
    damage(d, source->main);
  return write_onnx(*source);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  dice d(seed);
  if (is_reader() || d.below(4) == 0) return LLVMFuzzerMutate(data, size, most);
  const result<std::string> changed = changed_model(d, text_of(data, size));
  if (!changed || changed->size() > most) return LLVMFuzzerMutate(data, size, most);
  std::ranges::copy(*changed, data);
  return changed->size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (is_reader())
    read_and_infer(subject(), text_of(data, size));
  else
    read_and_infer("onnx", text_of(data, size), subject());
  return 0;
}
// NOLINTEND(readability-identifier-naming)
