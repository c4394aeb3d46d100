#pragma once

#include <graft/formats/air.hpp>
#include <graft/formats/detail/model_def.hpp>

namespace graft {

GRAFT_INLINE result<model> read_air(const blob& file, const std::shared_ptr<const tensor_source>& source) {
  return detail::catch_faults<model>([&] {
    model out = detail::read_model_def(detail::wire_reader(file));
    detail::for_each_ge_node(out, [&](node& op) { detail::attach_weight_file(op, source); });
    return out;
  });
}

namespace detail {
[[nodiscard]] inline wire_writer encoded_air(const model& source) {
  if (source.dialect != dialect::ge)
    throw failure(error_kind::file, {"an ONNX model cannot be stored as GE; lower it first"});
  wire_writer out;
  out.text_if_any(air_field::name, source.name);
  out.raw(source.rest);
  write_ge_graph(out, air_field::graph, source.main);
  for (const graph& part : source.subgraphs) write_ge_graph(out, air_field::graph, part);
  write_attribute_map(out, air_field::attributes, source.attributes);
  return out;
}
}  // namespace detail

GRAFT_INLINE result<std::string> write_air(const model& source) {
  return detail::catch_faults<std::string>([&] { return detail::encoded_air(source).finish(); });
}

GRAFT_INLINE result<std::vector<blob>> write_air_parts(const model& source) {
  return detail::catch_faults<std::vector<blob>>([&] { return detail::encoded_air(source).parts(); });
}

}  // namespace graft
