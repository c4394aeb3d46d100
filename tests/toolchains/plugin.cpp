// Compiled twice, into two shared libraries with hidden visibility. PLUGIN names the function that each exports.
#include <graft/infer/infer.hpp>
#include <graft/ops/onnx/movement.hpp>

extern "C" [[gnu::visibility("default")]] const graft::inference_table* PLUGIN(const graft::model& source,
                                                                               std::string& shape) {
  const graft::inference_table& rules =
      graft::table_of<graft::inference_entry, graft::registry<graft::onnx::movement_family>>;
  const graft::analysis known = *graft::infer(source, rules);
  shape = to_string(known[source.main.outputs[0].value]);
  return &rules;
}
